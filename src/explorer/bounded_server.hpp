// Before cpp-httplib had CPPHTTPLIB_HEADER_MAX_COUNT, it read any number of headers, of any length,
// before it called a handler. Anyone who can reach the port could so fill the server's memory
// without the token. Those versions have no setting or public hook that runs before the headers are
// read, so their function that serves a connection is overridden here.
#pragma once

#include <array>
#include <chrono>

#include <httplib.h>
#include <unistd.h>

#include "explorer/limits.hpp"

namespace chaosweep::explorer {

#ifdef CPPHTTPLIB_HEADER_MAX_COUNT

using BoundedServer = httplib::Server;

#else

#ifdef __clang__
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#endif

/// A connection on which reading fails after `most_read_kib` or `read_time_limit`. The library has
/// already given the socket its timeouts for a single read or write.
class BoundedStream final : public httplib::Stream {
 public:
  explicit BoundedStream(int connection) : connection_(connection) {}

  ssize_t read(char* bytes, std::size_t size) override {
    if (held_.empty()) {
      const ssize_t count =
          is_readable() ? TEMP_FAILURE_RETRY(recv(connection_, block_.data(), block_.size(), 0))
                        : -1;
      if (count <= 0) {
        return count;
      }
      received_ += count;
      held_ = {block_.data(), static_cast<std::size_t>(count)};
    }
    const std::size_t count = held_.copy(bytes, size);
    held_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, std::size_t size) override {
    return send(connection_, bytes, size, MSG_NOSIGNAL);
  }

  bool is_readable() const override {
    return received_ < (most_read_kib << 10U) && std::chrono::steady_clock::now() < deadline_;
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  int socket() const override { return connection_; }

  // Only some versions declare these four.
  bool is_writable() const { return true; }  // NOLINT(modernize-use-override)
  bool wait_readable() const { return is_readable(); }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }

 private:
  int connection_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + read_time_limit;
  std::size_t received_ = 0;
  std::array<char, 4096> block_{};
  std::string_view held_;  ///< Received, and not yet read by the library.
};

class BoundedServer final : public httplib::Server {
  /// Later versions also take the addresses of both ends, which the explorer does not use.
  template <class Self>
  static bool answer_one(Self& self, httplib::Stream& stream) {
    bool closed = false;
    if constexpr (requires { self.process_request(stream, true, closed, nullptr); }) {
      return self.process_request(stream, true, closed, nullptr);
    } else {
      return self.process_request(stream, "", 0, "", 0, true, closed, nullptr);
    }
  }

  bool process_and_close_socket(int connection) override {
    BoundedStream stream(connection);
    const bool answered = answer_one(*this, stream);
    shutdown(connection, SHUT_RDWR);
    close(connection);
    return answered;
  }
};

#endif

}  // namespace chaosweep::explorer
