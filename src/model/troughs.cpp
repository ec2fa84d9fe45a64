#include "model/troughs.hpp"

#include <algorithm>
#include <utility>

namespace chaosweep {
namespace {

/// One flag a state.
using StateSet = std::vector<char>;

std::vector<Assignment> state_assignments(const System& system) {
  std::vector<Assignment> all;
  for (const Event& event : system.events) {
    std::ranges::copy_if(event.assignments, std::back_inserter(all),
                         [](const Assignment& each) { return each.target.op() == Op::state; });
  }
  return all;
}

std::vector<Expr> roots_of(const System& system) {
  std::vector<Expr> roots = system.functions();
  std::ranges::transform(state_assignments(system), std::back_inserter(roots), &Assignment::value);
  return roots;
}

class Vanishing {
 public:
  explicit Vanishing(const System& system) : nodes_(walk(roots_of(system))) {
    zero_.resize(system.graph().size());
    readers_.resize(zero_.size());
    owners_.resize(zero_.size());
    for (const Expr node : nodes_) {
      for (int i = 0; i < arity(node.op()); ++i) {
        readers_[node.operand(i).id()].push_back(node);
      }
      if (node.op() == Op::state) {
        leaves_[node.index()] = node;
      }
    }
    for (int i = 0; i < system.states(); ++i) {
      owners_[system.rates[i].id()].push_back(i);
    }
    for (const Assignment& assignment : state_assignments(system)) {
      owners_[assignment.value.id()].push_back(assignment.target.index());
    }
  }

  /// The largest part of a set whose rates, and values after a reset, vanish with it.
  StateSet largest_within(StateSet set) {
    mark(set);
    std::vector<Expr> pending;
    std::ranges::copy_if(nodes_, std::back_inserter(pending),
                         [&](Expr node) { return !is_zero(node); });
    spread(set, pending);
    return set;
  }

  /// The same for the set that was last found, without one state, unless nothing is left of it.
  void try_without(int state, StateSet& set) {
    StateSet fewer = set;
    std::vector<Expr> pending;
    drop(state, fewer, pending);
    spread(fewer, pending);
    if (std::ranges::count(fewer, 1) > 0) {
      set = std::move(fewer);
      return;
    }
    for (const Expr node : pending) {
      zero_[node.id()] = 1;
    }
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

  void drop(int state, StateSet& set, std::vector<Expr>& pending) {
    if (std::exchange(set[state], 0) != 0 && leaves_.contains(state)) {
      zero_[pending.emplace_back(leaves_.at(state)).id()] = 0;
    }
  }

  /// Follows the effects of nodes that do not vanish, and adds those that they reach.
  void spread(StateSet& set, std::vector<Expr>& pending) {
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const int id = pending[next].id();
      for (const int state : owners_[id]) {
        drop(state, set, pending);
      }
      for (const Expr reader : readers_[id]) {
        if (is_zero(reader) && !vanishes(reader, set)) {
          zero_[pending.emplace_back(reader).id()] = 0;
        }
      }
    }
  }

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
      case Op::when: return is_zero(b);
      case Op::expm1: case Op::log1p: case Op::asinh: case Op::erf:
      case Op::negate: case Op::square: case Op::abs: case Op::divide: case Op::sqrt: case Op::pow:
      case Op::sin: case Op::tan: case Op::asin: case Op::atan: case Op::sinh: case Op::tanh: return is_zero(a);
      default: return false;
    }
    // clang-format on
  }

  std::vector<Expr> nodes_;
  std::map<int, Expr> leaves_;  ///< Of the states.
  // These three are by the node's number.
  std::vector<char> zero_;
  std::vector<std::vector<Expr>> readers_;
  std::vector<std::vector<int>> owners_;  ///< The states whose rate or new value it is.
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
      if (least[i] != 0) {
        vanishing.try_without(i, least);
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
  if (system.holds.empty()) {
    system.groups = invariant_groups(system);
  }
  system.first_depth = system.variables();
  for (std::size_t g = 0; g < system.groups.size(); ++g) {
    system.add_discrete(system.graph().number(0));
  }
  return system;
}

}  // namespace chaosweep
