// One routine of a Program as C++: straight-line code, or a loop over a table of its instructions.
// Both do the same operations in the same order, and so give the same bits.
#pragma once

#include <string>

#include "codegen/program.hpp"

namespace chaosweep {

/// How straight-line code reaches an array's element {0}, and puts the value {1} there.
struct Access {
  std::string_view load = "{0}";
  std::string_view store = "{0} = {1}";
  /// The compiler knows `k`, and so can drop the terms of a series that nothing reads.
  bool knows_order = false;
};

/// The body of a function.
std::string print_straight(const Routine& routine, const Access& access = {});

/// The same as a loop, whose time to compile hardly grows with the routine's length. It keeps its
/// values in the model's `scratch`, and raises `scratch_size` to the number that it needs.
std::string print_loop(const Routine& routine, int& scratch_size);

}  // namespace chaosweep
