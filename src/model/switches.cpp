#include "model/switches.hpp"

#include <algorithm>
#include <map>
#include <numbers>

namespace chaosweep {
namespace {

bool jumps(Op op) {
  return op == Op::sign || op == Op::floor || op == Op::mod || op == Op::atan2;
}

bool switches(Expr node) {
  const Op op = node.op();
  return node.varies() && (jumps(op) || op == Op::abs || op == Op::min || op == Op::max);
}

template <class Predicate>
std::string first_name(std::span<const Expr> expressions, Predicate wanted) {
  const std::vector<Expr> nodes = walk(expressions);
  const auto found = std::ranges::find_if(nodes, wanted);
  return found == nodes.end() ? "" : std::string(name_of(found->op()));
}

/// The range of every node of a system, whatever the state and the time.
class Ranges {
 public:
  explicit Ranges(const System& system) {
    const std::vector<Expr> nodes = walk(system.functions());
    const std::vector<Interval> anything(system.variables());
    const std::vector<Interval> values = Formula(nodes)(Inputs<Interval>{
        system.parameters.data(), anything.data(), {}, anything.data(), anything.data()});
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      ranges_[nodes[i]] = values[i];
    }
  }

  Interval of(Expr node) const { return ranges_.at(node); }

  bool reaches_branch_point(Expr node) const {
    if (arity(node.op()) == 0 || !node.varies()) {
      return false;
    }
    const Interval argument = of(node.operand(0));
    const auto holds_zero = [](Interval range) { return range.low <= 0 && range.high >= 0; };
    switch (node.op()) {
      case Op::sqrt:
      case Op::pow:
        return argument.low <= 0;
      case Op::asin:
      case Op::acos:
        return argument.low <= -1 || argument.high >= 1;
      case Op::atan2:
        return holds_zero(argument) && holds_zero(of(node.operand(1)));
      default:
        return false;
    }
  }

 private:
  std::map<Expr, Interval> ranges_;
};

class Freezer {
 public:
  Freezer(System& system, bool fail_at_branch_points)
      : system_(system), ranges_(system), fail_at_branch_points_(fail_at_branch_points) {}

  /// `frozen` has discrete variables for its branches. `original` gives their initial values.
  Expr operator()(Expr original, Expr frozen) {
    if (switches(original) && frozen.op() == original.op()) {
      frozen = freeze(original, frozen);
    } else if (ranges_.reaches_branch_point(original) && frozen.op() == original.op()) {
      frozen = keep_in_domain(original, frozen);
    }
    return frozen;
  }

 private:
  Expr positive_side() { return system_.add_discrete(system_.graph().number(1)); }

  /// The discrete variable that holds the sign of an argument.
  Expr side(Expr original, Expr frozen) {
    const auto [place, added] = sides_.try_emplace(frozen);
    if (added) {
      const Expr held = place->second = system_.add_discrete(call(Op::sign, original));
      system_.events.push_back({.guard = frozen,
                                .side = held,
                                .outcome = Outcome::restart,
                                .assignments = {{held, system_.event_argument(kernel::new_side)}}});
    }
    return place->second;
  }

  /// The discrete variable that holds the floor of an argument.
  Expr level(Expr original, Expr frozen) {
    const auto [place, added] = levels_.try_emplace(frozen);
    if (added) {
      const Expr whole = place->second = system_.add_discrete(call(Op::floor, original));
      const Expr jump =
          call(Op::max, system_.event_argument(kernel::overshoot), system_.graph().number(0));
      const Expr levels = 1 + call(Op::floor, jump);
      // At the new level both guards are positive again, so their sides never change.
      for (const auto& [guard, next] : {std::pair{frozen - whole, whole - levels},
                                        std::pair{(1 + whole) - frozen, whole + levels}}) {
        system_.events.push_back({.guard = guard,
                                  .side = positive_side(),
                                  .outcome = Outcome::restart,
                                  .assignments = {{whole, next}}});
      }
    }
    return place->second;
  }

  Expr freeze(Expr original, Expr frozen) {
    const Expr a = frozen.operand(0);
    const Expr b = frozen.operand(1);
    switch (original.op()) {
      case Op::sign:
        return side(original.operand(0), a);
      case Op::abs:
        return side(original.operand(0), a) * a;
      case Op::floor:
        return level(original.operand(0), a);
      case Op::mod:
        return a - b * level(original.operand(0) / original.operand(1), a / b);
      case Op::atan2:
        return freeze_atan2(original, a, b);
      default: {
        // Weights of exactly 0 and 1 keep a huge operand out of the other's last bits.
        const Expr half = 0.5 * side(original.operand(0) - original.operand(1), a - b);
        const Expr lead = original.op() == Op::max ? half : -half;
        return (0.5 + lead) * a + (0.5 - lead) * b;
      }
    }
  }

  /// atan2(y, x) is smooth where x > 0. Where x < 0 it is s pi - atan2(y, -x), with s the sign of
  /// y. Neither form cancels. On the cut the upper side's value holds.
  Expr freeze_atan2(Expr original, Expr y, Expr x) {
    if (ranges_.of(original.operand(1)).low > 0) {
      return call(Op::atan2, y, x);
    }
    const auto sign_or_one = [&](int i, Expr frozen) {
      const Expr sign =
          frozen.varies() ? side(original.operand(i), frozen) : call(Op::sign, frozen);
      return 1 + (sign - call(Op::square, sign));
    };
    const Expr s = sign_or_one(0, y);
    const Expr q = sign_or_one(1, x);
    return q * call(Op::atan2, y, q * x) + std::numbers::pi / 2 * ((1 - q) * s);
  }

  Expr keep_in_domain(Expr original, Expr frozen) {
    const Op op = frozen.op();
    const Expr argument = frozen.operand(0);
    const bool root = op == Op::sqrt || op == Op::pow;
    if (fail_at_branch_points_) {
      // Past the branch point the series of a root goes on below zero.
      const Expr function = root ? frozen : call(Op::sqrt, 1 - call(Op::square, argument));
      system_.events.push_back({function, positive_side(), Outcome::fail});
      return frozen;
    }
    // A frozen branch runs past its switch, as in sqrt(max(x, 0)), and must stay in the domain.
    const bool kept_inside =
        root && argument.uses(Op::discrete) && ranges_.of(original.operand(0)).low >= 0;
    return kept_inside ? call(op, call(Op::abs, argument), frozen.operand(1)) : frozen;
  }

  System& system_;
  Ranges ranges_;
  bool fail_at_branch_points_;
  std::map<Expr, Expr> sides_;
  std::map<Expr, Expr> levels_;
};

}  // namespace

std::string first_switch(std::span<const Expr> expressions) {
  return first_name(expressions, switches);
}

std::string first_jump(Expr expression) {
  // atan2(y, x) with y >= 0 never meets its cut.
  const auto above_cut = [](Expr node) {
    return node.op() == Op::atan2 && node.operand(0).op() == Op::sqrt;
  };
  return first_name({&expression, 1}, [&](Expr node) {
    return jumps(node.op()) && node.varies() && !above_cut(node);
  });
}

std::string first_branch_point(const System& system) {
  const Ranges ranges(system);
  return first_name(system.functions(),
                    [&](Expr node) { return ranges.reaches_branch_point(node); });
}

System with_switches(System system, bool fail_at_branch_points) {
  const std::vector<Expr> functions = system.functions();
  Freezer freezer(system, fail_at_branch_points);
  system.set_functions(rewrite(functions, std::ref(freezer)));
  return system;
}

}  // namespace chaosweep
