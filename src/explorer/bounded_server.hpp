// cpp-httplib's server, with a bound on what it reads before any handler sees the request. Only
// server.cpp includes this.
#pragma once

#include <array>
#include <chrono>

#include <httplib.h>
#include <poll.h>

#include "explorer/limits.hpp"

namespace chaosweep::explorer {

#ifdef CPPHTTPLIB_HEADER_MAX_COUNT

/// These versions bound the headers themselves.
using BoundedServer = httplib::Server;

#else

#ifdef __clang__
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#endif

/// A connection that can no longer be read after so many bytes, or so much time.
class BoundedStream final : public httplib::Stream {
 public:
  /// `listener` becomes negative when the server stops.
  BoundedStream(int connection, const std::atomic<int>& listener)
      : connection_(connection), listener_(listener) {}

  ssize_t read(char* bytes, std::size_t size) override {
    if (held_.empty()) {
      const ssize_t count =
          wait_readable() ? recv(connection_, block_.data(), block_.size(), 0) : -1;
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

  /// The library has given the socket its timeout for writing.
  ssize_t write(const char* bytes, std::size_t size) override {
    return send(connection_, bytes, size, MSG_NOSIGNAL);
  }

  bool is_readable() const override { return !held_.empty() || wait_readable(); }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  int socket() const override { return connection_; }

  // Only some versions declare these four.
  bool is_writable() const { return true; }  // NOLINT(modernize-use-override)
  bool wait_readable() const {
    constexpr int glance_ms = 50;
    pollfd watched{connection_, POLLIN, 0};
    while (listener_ >= 0 && received_ < (most_read_kib << 10U) &&
           std::chrono::steady_clock::now() < deadline_) {
      if (poll(&watched, 1, glance_ms) > 0) {
        return true;
      }
    }
    return false;
  }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }

 private:
  int connection_;
  const std::atomic<int>& listener_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + read_time_limit;
  std::size_t received_ = 0;
  std::array<char, 4096> block_{};
  std::string_view held_;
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
    BoundedStream stream(connection, svr_sock_);
    const bool answered = answer_one(*this, stream);
    shutdown(connection, SHUT_RDWR);
    close(connection);
    return answered;
  }
};

#endif

}  // namespace chaosweep::explorer
