// Where a model's bodies are, for drawing its mechanism.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "input/reader.hpp"
#include "model/scope.hpp"

namespace chaosweep {

struct Body {
  std::string name;
  std::vector<Expr> position;  ///< Two or three coordinates, the last one upwards.
  std::vector<Expr> anchor;    ///< The other end of its rod.
  std::string shape;           ///< "bob" or "rigid".
  int spring_to = -1;          ///< Another body, or -1.
};

/// Reads [[bodies]], which may be absent. A position with an index gives a body for each value of
/// it.
std::vector<Body> read_bodies(const Value* tables, Scope& scope,
                              const std::function<Expr(const Value&)>& coordinate);

std::span<const Key> body_keys();

}  // namespace chaosweep
