// Where a model's bodies are, for drawing its mechanism.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "expression/graph.hpp"
#include "input/value.hpp"

namespace chaosweep {

struct Body {
  std::string name;
  std::vector<Expr> position;  ///< Two or three coordinates, the last one upwards.
  std::vector<Expr> anchor;    ///< The other end of its rod.
  std::string shape;           ///< "bob" or "rigid".
  int spring_to = -1;          ///< Another body, or -1.
};

/// Reads [[bodies]], which may be absent.
std::vector<Body> read_bodies(const Value* tables,
                              const std::function<Expr(const Value&)>& coordinate);

}  // namespace chaosweep
