#include "model/switches.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "expression/logic.hpp"
#include "model/continuity.hpp"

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
    for (const Expr node : nodes) {
      const Expr argument = node.operand(0);
      if ((node.op() == Op::sqrt || node.op() == Op::pow) && argument.op() == Op::state &&
          is_repelled(system, argument)) {
        repelled_.insert(argument);
      }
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
        return argument.low <= 0 && !repelled_.contains(node.operand(0));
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
  /// Whether a state cannot fall to 0, because its rate there is above 0 and no event sets it.
  static bool is_repelled(const System& system, Expr state) {
    const std::vector<Interval> anything(system.variables());
    const Formula rate(replace(system.rates[state.index()], {{state, system.graph().number(0)}}));
    return !system.is_map &&
           rate(Inputs<Interval>{
               system.parameters.data(), anything.data(), {}, anything.data(), anything.data()})[0]
                   .low > 0 &&
           std::ranges::none_of(system.events, [&](const Event& event) {
             return std::ranges::count(event.assignments, state, &Assignment::target) > 0;
           });
  }

  std::map<Expr, Interval> ranges_;
  std::set<Expr> repelled_;
};

/// For each node that counts only in some branch of an `if`: the conditions of the innermost ones.
std::map<Expr, std::set<Expr>> branches_of(std::span<const Expr> functions) {
  const std::vector<Expr> nodes = walk(functions);
  std::set<Expr> always(functions.begin(), functions.end());
  std::map<Expr, std::set<Expr>> branches;
  for (const Expr node : std::vector(nodes.rbegin(), nodes.rend())) {
    for (int i = 0; i < arity(node.op()); ++i) {
      const Expr operand = node.operand(i);
      if (node.op() == Op::when && i == 1 && is_condition(node.operand(0))) {
        branches[operand].insert(node.operand(0));
      } else if (always.contains(node)) {
        always.insert(operand);
      } else {
        branches[operand].insert(branches[node].begin(), branches[node].end());
      }
    }
  }
  std::erase_if(branches, [&](const auto& entry) { return always.contains(entry.first); });
  return branches;
}

/// An argument as a constant factor times a plain form, so that one surface gets one guard.
std::pair<Expr, Expr> plain_form(Expr argument) {
  Expr factor = argument.graph().number(1);
  for (;;) {
    const Op op = argument.op();
    const Expr a = argument.operand(0);
    const Expr b = argument.operand(1);
    if (op == Op::negate) {
      factor = -factor;
      argument = a;
    } else if ((op == Op::multiply || op == Op::divide) && b.is_constant()) {
      factor = factor * call(Op::sign, b);
      argument = a;
    } else if (op == Op::multiply && a.is_constant()) {
      factor = factor * call(Op::sign, a);
      argument = b;
    } else if (op == Op::subtract && b.varies() && (!a.varies() || b < a)) {
      return {-factor, b - a};
    } else {
      return {factor, argument};
    }
  }
}

class Freezer {
 public:
  Freezer(System& system, bool fail_at_branch_points)
      : system_(system),
        ranges_(system),
        branches_(branches_of(system.functions())),
        fail_at_branch_points_(fail_at_branch_points) {}

  /// `frozen` has discrete variables for its branches. `original` gives their initial values.
  Expr operator()(Expr original, Expr frozen) {
    if (switches(original) && frozen.op() == original.op() && frozen.varies()) {
      frozen = freeze(original, frozen);
    } else if (ranges_.reaches_branch_point(original) && frozen.op() == original.op()) {
      frozen = keep_in_domain(original, frozen);
    }
    return done_[original] = frozen;
  }

  /// A switch in a branch that is not taken has no guard, since that may be NaN there.
  void mask_guards() {
    for (const auto& [event, owners] : owners_) {
      if (std::ranges::all_of(owners, [&](Expr owner) { return branches_.contains(owner); })) {
        Expr taken = system_.graph().number(0);
        for (const Expr owner : owners) {
          for (const Expr condition : branches_.at(owner)) {
            taken = taken + done_.at(condition);
          }
        }
        Event& own = system_.events[event];
        own.guard = taken.uses(Op::discrete) && replace(taken, {{own.side, -own.side}}) != taken
                        ? own.guard
                        : call(Op::when, taken, own.guard);
      }
    }
  }

 private:
  Expr positive_side() { return system_.add_discrete(system_.graph().number(1)); }

  /// The discrete variable that holds the sign of an argument.
  Expr side(Expr frozen) {
    const auto [factor, guard] = plain_form(frozen);
    const auto [place, added] = sides_.try_emplace(guard, system_.events.size());
    if (added) {
      // The sign is 0 where the argument has no value.
      const Expr sign = call(Op::sign, system_.at_launch(guard));
      const Expr held = system_.add_discrete(call(Op::when, sign * sign, sign));
      system_.events.push_back({.guard = guard,
                                .side = held,
                                .outcome = Outcome::restart,
                                .assignments = {{held, system_.event_argument(kernel::new_side)}}});
    }
    Event& event = system_.events[place->second];
    if (jumps(owner_.op())) {
      event.cause = owner_.op() == Op::sign || event.cause == Event::Cause::sign
                        ? Event::Cause::sign
                        : Event::Cause::jump;
    }
    owners_[place->second].push_back(owner_);
    return factor * event.side;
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
                                  .assignments = {{whole, next}},
                                  .cause = Event::Cause::jump});
      }
    }
    return place->second;
  }

  Expr freeze(Expr original, Expr frozen) {
    const Expr a = frozen.operand(0);
    const Expr b = frozen.operand(1);
    owner_ = original;
    switch (original.op()) {
      case Op::sign:
        return side(a);
      case Op::abs:
        return side(a) * a;
      case Op::floor:
        return level(original.operand(0), a);
      case Op::mod:
        return a - b * level(original.operand(0) / original.operand(1), a / b);
      case Op::atan2:
        return freeze_atan2(original, a, b);
      default: {
        // Weights of exactly 0 and 1 keep a huge operand out of the other's last bits.
        const Expr half = 0.5 * side(a - b);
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
    const auto sign_or_one = [&](Expr frozen) {
      const Expr sign = frozen.varies() ? side(frozen) : call(Op::sign, frozen);
      return 1 + (sign - call(Op::square, sign));
    };
    const Expr s = sign_or_one(y);
    const Expr q = sign_or_one(x);
    return q * call(Op::atan2, y, q * x) + std::numbers::pi / 2 * ((1 - q) * s);
  }

  Expr keep_in_domain(Expr original, Expr frozen) {
    const Op op = frozen.op();
    const Expr argument = frozen.operand(0);
    const bool root = op == Op::sqrt || op == Op::pow;
    if (fail_at_branch_points_) {
      // Past the branch point the series of a root goes on below zero.
      const Expr function = root ? frozen : call(Op::sqrt, 1 - call(Op::square, argument));
      Expr taken = system_.graph().number(branches_.contains(original) ? 0 : 1);
      for (const Expr condition :
           branches_.contains(original) ? branches_.at(original) : std::set<Expr>()) {
        taken = taken + (done_.contains(condition) ? done_.at(condition) : taken.graph().number(1));
      }
      system_.events.push_back(
          {choose(taken, function, taken.graph().number(1)), positive_side(), Outcome::fail});
      return frozen;
    }
    // A frozen branch runs past its switch, as in sqrt(max(x, 0)), and must stay in the domain.
    const bool kept_inside =
        root && ((argument.uses(Op::discrete) && ranges_.of(original.operand(0)).low >= 0) ||
                 ends_its_branch(original));
    return kept_inside ? call(op, call(Op::abs, argument), frozen.operand(1)) : frozen;
  }

  /// Whether each branch that holds a root ends where its argument is 0, as in if(d > 0, d^1.5, 0).
  bool ends_its_branch(Expr root) const {
    const auto ends_there = [&](Expr node) {
      return node.op() == Op::sign && node.varies() &&
             on_surface(root.operand(0), node.operand(0)).is(0);
    };
    return branches_.contains(root) && std::ranges::all_of(branches_.at(root), [&](Expr condition) {
             return std::ranges::any_of(walk({&condition, 1}), ends_there);
           });
  }

  System& system_;
  Ranges ranges_;
  std::map<Expr, std::set<Expr>> branches_;
  bool fail_at_branch_points_;
  std::map<Expr, Expr> done_;
  Expr owner_;                                       ///< The node that is being frozen.
  std::map<std::size_t, std::vector<Expr>> owners_;  ///< Of each sign's event.
  std::map<Expr, std::size_t> sides_;                ///< The event of each guard.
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
  freezer.mask_guards();
  return system;
}

}  // namespace chaosweep
