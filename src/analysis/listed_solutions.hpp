// The solutions that a result lists in tables of their own, and not at the points of its sweep.
#pragma once

#include <map>
#include <string>
#include "dynamics/solutions/crossings.hpp"

namespace chaosweep {

enum class Verdict : std::uint8_t { agrees, differs, not_comparable };

class ListedSolutions {
 public:
  virtual ~ListedSolutions() = default;

  /// For `verify`: the numbers of about `count` of them, which include every kind.
  virtual std::vector<std::int64_t> sample(std::int64_t count, std::uint64_t seed) const = 0;
  virtual Verdict verify(const Integrator& reference, std::int64_t number) const = 0;

  /// For `replay`: the names that choose one, and the one that their values choose.
  virtual std::vector<std::string> keys() const = 0;
  virtual std::int64_t find(const std::map<std::string, double>& wanted) const = 0;

  virtual std::string describe(std::int64_t number) const = 0;
  virtual InitialCondition initial_condition(std::int64_t number) const = 0;
  virtual Path path(std::int64_t number) const = 0;
};

}  // namespace chaosweep
