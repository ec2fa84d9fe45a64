// The two kinds of error. A numerical outcome is never one: it is a point's status.
#pragma once

#include <stdexcept>

namespace chaosweep {

/// A job, file or argument is wrong. The message says where, what, and how to mend it.
class [[gnu::visibility("default")]] InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work could not be done: a full disk, a compiler that fails.
class [[gnu::visibility("default")]] RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace chaosweep
