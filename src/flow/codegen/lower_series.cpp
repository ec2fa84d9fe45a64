#include "flow/codegen/lower_series.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "expression/derivative.hpp"
#include "flow/codegen/emitter.hpp"
#include "flow/codegen/fuse.hpp"

namespace chaosweep {
namespace {

/// A step takes a sinusoid of time through at most this many radians, so that it cannot end at
/// the next zero of a flat pulse such as sin(t)^20 without having seen it.
constexpr double longest_swing = 2.5;
/// Far out, exp and tanh are flat to rounding. A step may move their argument by half its
/// distance from 0, plus this.
constexpr double flat_margin = 4;
/// Stands for a coefficient that is zero because its series is constant.
constexpr int zero = -1;

/// A term of y' = sum of factor * operand'.
struct Link {
  Expr operand;
  Expr factor;
  bool negative;
};

bool is_frozen(Expr node) {
  return !node.varies();
}

/// For sin or cos of w t + c: w. Else null.
Expr frequency_of(Expr node) {
  if ((node.op() != Op::sin && node.op() != Op::cos) || node.uses(Op::state)) {
    return {};
  }
  const Expr rate = derivative(node.operand(0), node.graph().leaf(Op::time));
  return rate.varies() ? Expr() : rate;
}

std::vector<Link> links_of(Expr node) {
  const Op op = node.op();
  const bool function = (op > Op::sqrt && op < Op::abs) || op == Op::pow || op == Op::atan2;
  std::vector<Link> links;
  for (int i = 0; function && !frequency_of(node) && i < arity(op); ++i) {
    if (node.operand(i).varies()) {
      const Expr factor =
          op == Op::pow ? node.operand(1) * (node / node.operand(0)) : partial(node, i);
      const bool negative = factor.op() == Op::negate;
      links.push_back({node.operand(i), negative ? factor.operand(0) : factor, negative});
    }
  }
  return links;
}

class SeriesLowering {
 public:
  SeriesLowering(const System& system, Program& program)
      : system_(system),
        program_(program),
        order_(program.settings.order),
        open_(system, program, program.open) {
    const std::vector<Expr> functions = fuse(system.functions(), true);
    for (int i = 0; i < system.states(); ++i) {
      const Expr state = system.graph().leaf(Op::state, i);
      program.state_slots.push_back(slot(state));
      demand(state, order_);
    }
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const bool rate = i < system.rates.size();
      (rate ? program.rate_slots : program.event_slots).push_back(slot(functions[i]));
      demand(functions[i], rate ? order_ - 1 : order_);
    }
    arrange();
  }

  void run() {
    emit_order(program_.raise, 1);
    emit_order(program_.close, order_);
    emit_limit();
    for (const Expr node : kept_) {
      open_.emit({Code::store, open_.value(node), slots_.at(node)});
    }
  }

 private:
  /// Notes that a node's series is needed up to the order `last`, and so those it is made from.
  void demand(Expr root, int root_last) {
    std::vector<std::pair<Expr, int>> pending{{root, root_last}};
    while (!pending.empty()) {
      const auto [node, last] = pending.back();
      pending.pop_back();
      if (is_frozen(node) || last <= last_[node]) {
        continue;
      }
      if (last_[node] == 0) {
        needed_.push_back(node);
      }
      last_[node] = last;
      for (int i = 0; !frequency_of(node) && i < arity(node.op()); ++i) {
        pending.emplace_back(node.operand(i), last);
      }
      for (const Link& link : links_of(node)) {
        pending.emplace_back(link.factor, std::max(last - 1, 1));
      }
    }
  }

  /// Puts the nodes in order, and gives a place to each series that another reads whole.
  void arrange() {
    nodes_ = walk(needed_, [](Expr node) { return is_frozen(node) || frequency_of(node); });
    std::erase_if(nodes_, is_frozen);
    for (const Expr node : nodes_) {
      const Op op = node.op();
      const Expr a = node.operand(0);
      const Expr b = node.operand(1);
      const bool convolution = (op == Op::multiply || op == Op::fma) && a.varies() && b.varies();
      if (convolution || op == Op::square || op == Op::exp || op == Op::tanh) {
        slot(a);
      }
      if (convolution || (op == Op::divide && b.varies())) {
        slot(b);
      }
      if ((op == Op::divide && b.varies()) || op == Op::sqrt || frequency_of(node)) {
        slot(node);
      }
      for (const Link& link : links_of(node)) {
        slot(link.factor);
        if (link.operand.op() != Op::state && !rate_slots_.contains(link.operand)) {
          rate_slots_[link.operand] = allocate(order_);
        }
      }
    }
  }

  int allocate(int length) { return std::exchange(program_.slots, program_.slots + length); }

  int slot(Expr node) {
    if (!slots_.contains(node)) {
      slots_[node] = allocate(order_ + 1);
      kept_.push_back(node);
    }
    return slots_.at(node);
  }

  /// A value that stays the same over a step, in a routine other than `open`.
  int held(Emitter& out, Expr node) {
    if (node.is_constant()) {
      return out.value(node);
    }
    if (!held_.contains(node)) {
      held_[node] = allocate(1);
      open_.emit({Code::store, open_.value(node), held_.at(node)});
    }
    return out.emit({Code::load, held_.at(node)});
  }

  void emit_order(Routine& routine, int least_last) {
    Emitter out(system_, program_, routine);
    terms_.clear();
    for (const Expr node : nodes_) {
      const int last = last_.at(node);
      if (last < least_last) {
        continue;
      }
      int term = emit_term(out, node);
      term = terms_[node] = term == zero ? out.literal(0) : term;
      if (slots_.contains(node)) {
        out.emit({Code::store_term, term, slots_.at(node), last});
      }
      if (rate_slots_.contains(node)) {
        out.emit({Code::store_term, out.emit({Code::times, term}), rate_slots_.at(node) - 1, last});
      }
    }
  }

  int term(Expr node) const { return is_frozen(node) ? zero : terms_.at(node); }

  static int add(Emitter& out, int a, int b, bool subtract) {
    if (a == zero || b == zero) {
      return b == zero ? a : (subtract ? out.compute(Op::negate, b) : b);
    }
    return out.compute(subtract ? Op::subtract : Op::add, a, b);
  }

  int multiply_add(Emitter& out, Expr a, Expr b, int c) {
    if (is_frozen(a) && is_frozen(b)) {
      return c;
    }
    if (a.varies() && b.varies()) {
      return add(out, out.emit({Code::product, slots_.at(a), slots_.at(b)}), c, false);
    }
    const int factor = held(out, a.varies() ? b : a);
    const int series = term(a.varies() ? a : b);
    return c == zero ? out.compute(Op::multiply, factor, series)
                     : out.compute(Op::fma, factor, series, c);
  }

  int emit_term(Emitter& out, Expr node) {
    const Expr a = node.operand(0);
    const Expr b = node.operand(1);
    switch (node.op()) {
      case Op::state:
        return out.emit(
            {Code::over, out.emit({Code::load_term, program_.rate_slots[node.index()] - 1})});
      case Op::time:
        return out.emit({Code::time_term});
      case Op::negate:
        return add(out, zero, term(a), true);
      case Op::add:
      case Op::subtract:
        return add(out, term(a), term(b), node.op() == Op::subtract);
      case Op::multiply:
      case Op::fma:
        return multiply_add(out, a, b, node.op() == Op::fma ? term(node.operand(2)) : zero);
      case Op::square:
        return out.emit({Code::square, slots_.at(a)});
      case Op::divide: {
        const int known =
            b.varies() ? out.emit({Code::quotient_terms, slots_.at(b), slots_.at(node)}) : zero;
        const int rest = add(out, term(a), known, true);
        return out.compute(Op::multiply, rest, held(out, 1 / b));
      }
      case Op::sqrt: {
        const int rest = add(out, term(a), out.emit({Code::root_terms, slots_.at(node)}), true);
        return out.compute(Op::multiply, rest, held(out, 0.5 / node));
      }
      default:
        return emit_function(out, node);
    }
  }

  int emit_function(Emitter& out, Expr node) {
    if (const Expr frequency = frequency_of(node)) {
      const int slope = held(out, partial(node, 0) * frequency);
      return out.emit(
          {Code::harmonic, slots_.at(node), slope, held(out, call(Op::square, frequency))});
    }
    int sum = zero;
    for (const Link& link : links_of(node)) {
      const int rate = link.operand.op() == Op::state ? program_.rate_slots[link.operand.index()]
                                                      : rate_slots_.at(link.operand);
      sum = add(out, sum, out.emit({Code::chain, rate, slots_.at(link.factor)}), link.negative);
    }
    return out.emit({Code::over, sum});
  }

  void emit_limit() {
    Emitter out(system_, program_, program_.limit);
    int step = out.emit({Code::argument});
    std::set<Expr> seen;
    for (const Expr node : nodes_) {
      const Expr frequency = frequency_of(node);
      if (frequency && seen.insert(frequency).second) {
        step = out.compute(Op::min, held(out, longest_swing / call(Op::abs, frequency)), step);
      } else if (node.op() == Op::exp || node.op() == Op::tanh) {
        program_.limit_slots.push_back(slots_.at(node.operand(0)));
        const auto size = [&](int k) {
          return out.compute(Op::abs, out.emit({Code::load, slots_.at(node.operand(0)) + k}));
        };
        const int value = size(0);
        const int half = out.literal(0.5);
        const int room = out.compute(Op::fma, value, half, out.literal(flat_margin));
        step = out.compute(Op::min, out.compute(Op::divide, room, size(1)), step);
        step = out.compute(Op::min, out.compute(Op::sqrt, out.compute(Op::divide, room, size(2))),
                           step);
      }
    }
    out.emit({Code::output, step, 0});
  }

  const System& system_;
  Program& program_;
  int order_;
  Emitter open_;
  std::vector<Expr> needed_;
  std::vector<Expr> nodes_;  ///< Those that vary, each after its operands.
  std::vector<Expr> kept_;
  std::map<Expr, int> last_;
  std::map<Expr, int> slots_;
  std::map<Expr, int> rate_slots_;  ///< The series of a node's time derivative.
  std::map<Expr, int> held_;
  std::map<Expr, int> terms_;
};

}  // namespace

void lower_series(const System& system, Program& program) {
  SeriesLowering(system, program).run();
}

}  // namespace chaosweep
