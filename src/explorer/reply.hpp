// A reply is a stream of frames. Each is a line of JSON, and then the bytes of the arrays that its
// key `arrays` lists. An empty line is a heartbeat, sent while the work continues.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "analysis/bytes.hpp"
#include "analysis/variable.hpp"
#include "flow/flow.hpp"

namespace chaosweep::explorer {

struct Array {
  std::string name;
  Type type;
  Bytes bytes;
};

Array reals(std::string name, std::span<const double> values);

class Reply;

/// The work that answers a valid request.
struct Task {
  std::function<void(Reply&)> work;
  std::chrono::seconds time_limit;
};

/// A task that only sends one frame.
Task answer(Value frame);

class Reply {
 public:
  /// Returns false once the client has disconnected or the server is stopping.
  using Write = std::function<bool(std::string_view)>;

  /// Runs a task, and writes its frames as they come. If it fails, the last frame has the key
  /// `error`. The task is cancelled when a write fails, or when its time is up.
  static void stream(const Task& task, const Write& write);

  /// May be called from any thread.
  void send(Value header, std::span<const Array> arrays = {});

  Monitor monitor;

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string unsent_;
  bool ended_ = false;
};

}  // namespace chaosweep::explorer
