#include "model/troughs.hpp"

#include <algorithm>
#include <utility>

namespace chaosweep {
namespace {

/// One flag a state.
using StateSet = std::vector<char>;

class Vanishing {
 public:
  explicit Vanishing(const System& system) : system_(system), nodes_(walk(system.functions())) {
    zero_.resize(std::ranges::max(nodes_, {}, &Expr::id).id() + 1);
  }

  /// The largest part of a set whose rates vanish with it.
  StateSet largest_within(StateSet set) {
    for (bool shrunk = true; shrunk;) {
      mark(set);
      shrunk = false;
      for (int i = 0; i < system_.states(); ++i) {
        const bool stays = set[i] != 0 && is_zero(system_.rates[i]);
        shrunk = shrunk || (set[i] != 0 && !stays);
        set[i] = stays ? 1 : 0;
      }
    }
    return set;
  }

  /// Whether a function such as log or sqrt would tell one tiny value of the set from another.
  bool is_magnified(const StateSet& set) {
    mark(set);
    return std::ranges::any_of(nodes_, [&](Expr node) {
      const Op op = node.op();
      return ((op == Op::log || op == Op::sqrt || op == Op::pow) && is_zero(node.operand(0))) ||
             (op == Op::divide && is_zero(node.operand(1)));
    });
  }

 private:
  bool is_zero(Expr node) const { return zero_[node.id()] != 0; }

  void mark(const StateSet& set) {
    for (const Expr node : nodes_) {
      zero_[node.id()] = vanishes(node, set) ? 1 : 0;
    }
  }

  bool vanishes(Expr node, const StateSet& set) const {
    const Expr a = node.operand(0);
    const Expr b = node.operand(1);
    // clang-format off
    switch (node.op()) {
      case Op::number: return node.is(0);
      case Op::state: return set[node.index()] != 0;
      case Op::add: case Op::subtract: case Op::min: case Op::max: return is_zero(a) && is_zero(b);
      case Op::multiply: return is_zero(a) || is_zero(b);
      case Op::negate: case Op::square: case Op::abs: case Op::divide: case Op::sqrt: case Op::pow:
      case Op::sin: case Op::tan: case Op::asin: case Op::atan: case Op::sinh: case Op::tanh: return is_zero(a);
      default: return false;
    }
    // clang-format on
  }

  const System& system_;
  std::vector<Expr> nodes_;
  std::vector<char> zero_;  ///< By the node's number.
};

bool is_empty(const StateSet& set) {
  return std::ranges::count(set, 1) == 0;
}

}  // namespace

std::vector<std::vector<int>> invariant_groups(const System& system) {
  Vanishing vanishing(system);
  StateSet left;
  for (int i = 0; i < system.states(); ++i) {
    left.push_back(system.scales[i] || !system.rates[i].varies() ? 0 : 1);
  }
  std::vector<std::vector<int>> groups;
  while (!is_empty(left = vanishing.largest_within(left))) {
    StateSet least = left;
    for (int i = 0; i < system.states(); ++i) {
      StateSet fewer = least;
      if (std::exchange(fewer[i], 0) != 0 && !is_empty(fewer = vanishing.largest_within(fewer))) {
        least = fewer;
      }
    }
    std::vector<int> group;
    for (int i = 0; i < system.states(); ++i) {
      if (least[i] != 0) {
        group.push_back(i);
        left[i] = 0;
      }
    }
    if (!vanishing.is_magnified(least)) {
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

System with_depths(System system) {
  system.groups = invariant_groups(system);
  system.first_depth = system.variables();
  for (std::size_t g = 0; g < system.groups.size(); ++g) {
    system.add_discrete(system.graph().number(0));
  }
  return system;
}

}  // namespace chaosweep
