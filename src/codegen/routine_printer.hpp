// One routine of a Program as C++: straight-line code, or a loop over a table of its instructions.
// Both do the same operations in the same order, and so give the same bits.
#pragma once

#include <string>

#include "codegen/program.hpp"

namespace chaosweep {

/// The value of an instruction. That of an earlier one is called v and its number.
std::string print_value(const Instruction& in);

/// A member function of the model, whose packs are `pack` if that is given.
std::string print_straight(const std::string& signature, const Routine& routine,
                           const std::string& pack = "");

/// The same as a loop, whose time to compile hardly grows with the routine's length. It keeps its
/// values in the model's `scratch`, and raises `scratch_size` to the number that it needs.
std::string print_loop(const std::string& signature, const Routine& routine, int& scratch_size);

}  // namespace chaosweep
