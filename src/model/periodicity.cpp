#include "model/periodicity.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "expression/formula.hpp"
#include "input/text.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

/// `magnitude` bounds the terms that the values were summed from.
bool differ(double a, double b, double magnitude) {
  constexpr double rounding = 1e-11;
  return std::isfinite(a) && std::isfinite(b) && std::abs(a - b) > rounding * magnitude;
}

bool is_periodic(Op op) {
  return op == Op::sin || op == Op::cos || op == Op::tan || op == Op::mod;
}

}  // namespace

Periodicity::Periodicity(const Model& model, const Grid& grid)
    : model_(model), grid_(grid), points_(grid.spanning_points()) {
  for (int i = 0; i < std::ssize(model.states); ++i) {
    add(model.is_map() ? model.next[i] : model.rates[i],
        model.is_map() && model.angle_index(i) >= 0, "the equation of " + quote(model.states[i]));
  }
  for (const Reset& reset : model.resets) {
    const std::string name = reset.name.empty() ? "an event" : "the event " + quote(reset.name);
    add(reset.every ? 2 * std::numbers::pi * model.scope.graph().leaf(Op::time) / reset.every
                    : reset.guard,
        !!reset.every, name);
    if (reset.condition) {
      add(reset.condition, false, name);
    }
    for (const auto& [state, value] : reset.values) {
      add(value, model.angle_index(state.index()) >= 0, name);
    }
  }
  find_readers();
}

Periodicity::Periodicity(const Model& model, const Grid& grid, Expr function)
    : model_(model), grid_(grid), points_(grid.spanning_points()) {
  add(function, false, "the function");
  find_readers();
}

void Periodicity::find_readers() {
  for (const Expr node : walk(functions_)) {
    for (int i = 0; i < arity(node.op()); ++i) {
      readers_[node.operand(i)].push_back(node);
    }
  }
}

void Periodicity::add(Expr function, bool is_angle, const std::string& name) {
  functions_.push_back(is_angle ? call(Op::sin, function) : function);
  names_.push_back(name);
}

std::string Periodicity::owner_of(Expr node) const {
  const auto holds = [&](Expr function) {
    return std::ranges::count(walk({&function, 1}), node) > 0;
  };
  return node ? names_[std::ranges::find_if(functions_, holds) - functions_.begin()] : "";
}

std::string Periodicity::first_not_repeating(Expr leaf, Expr shift) const {
  // The nodes that grow with the leaf, and the periodic functions that it first meets.
  std::set<Expr> growing{leaf};
  std::set<Expr> met;
  for (std::vector<Expr> pending{leaf}; !pending.empty();) {
    const auto own = readers_.find(pending.back());
    pending.pop_back();
    for (const Expr reader : own != readers_.end() ? own->second : std::vector<Expr>()) {
      if (is_periodic(reader.op())) {
        met.insert(reader);
      } else if (growing.insert(reader).second) {
        pending.push_back(reader);
      }
    }
  }
  const bool has_floor = std::ranges::count(growing, Op::floor, &Expr::op) > 0;
  for (std::size_t i = 0; i < functions_.size() && !has_floor; ++i) {
    if (growing.contains(functions_[i])) {
      return names_[i];
    }
  }
  // In a large network this spares the rest of the equations.
  if (!has_floor && !first_changing({met.begin(), met.end()}, leaf, shift)) {
    return "";
  }
  // Random trials rarely hit a narrow pulse, so the argument of each `sign` is compared too.
  std::vector<Expr> probes = functions_;
  std::vector<Expr> owners = functions_;
  for (const Expr node : walk(functions_)) {
    if (node.op() == Op::sign && !growing.contains(node)) {
      probes.push_back(call(Op::abs, node.operand(0)));
      owners.push_back(node);
    }
  }
  const Expr changing = first_changing(probes, leaf, shift);
  return changing ? owner_of(owners[std::ranges::find(probes, changing) - probes.begin()]) : "";
}

Expr Periodicity::first_changing(const std::vector<Expr>& nodes, Expr leaf, Expr shift) const {
  const Formula formula(nodes);
  const Formula length(shift);
  std::vector<Expr> read = walk(nodes);
  const bool swept =
      std::ranges::count(read, Op::parameter, &Expr::op) > 0 || shift.op() != Op::number;
  std::erase_if(read, [](Expr node) { return node.op() != Op::state; });
  std::ranges::sort(read, {}, &Expr::index);
  std::vector<double> parameters = model_.scope.values();
  std::vector<double> state(model_.states.size());
  Random random(1);
  const std::size_t trials =
      swept || read.size() < 16 ? std::max<std::size_t>(points_.size(), 64) : 8;
  for (std::size_t trial = 0; trial < trials && !nodes.empty(); ++trial) {
    if (swept) {
      grid_.fill(points_[trial % points_.size()], parameters.data());
    }
    const double step = length(Inputs<double>{parameters.data()})[0];
    const bool positive = random.below(2) == 0;
    for (const Expr each : read) {
      state[each.index()] = positive ? random.between(0, 1) : random.between(-3, 3);
    }
    Inputs<double> inputs{parameters.data(), state.data(), 0};
    double& moved = leaf.op() == Op::time ? inputs.time : state[leaf.index()];
    inputs.time = random.between(0, 3);
    moved = random.between(-2, 2) * step;
    const std::vector<double> before = formula(inputs);
    moved += step;
    const std::vector<double> after = formula(inputs);
    moved += step * random.between(0.1, 0.4);
    const std::vector<double> elsewhere = formula(inputs);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      // A high harmonic magnifies the rounding of its argument.
      const double swing = 1e2 * std::abs(elsewhere[i] - after[i]);
      if (differ(before[i], after[i],
                 1 + std::abs(before[i]) + (std::isfinite(swing) ? swing : 0))) {
        return nodes[i];
      }
    }
  }
  return {};
}

Observed observed(const Model& model, const Grid& grid, Expr unwrapped) {
  Graph& graph = model.scope.graph();
  std::map<Expr, Expr> no_turns;
  for (const Expr node : walk({&unwrapped, 1})) {
    if (node.op() == Op::turns) {
      no_turns[node] = graph.number(0);
    }
  }
  const Expr wrapped = replace(unwrapped, no_turns);
  if (wrapped.op() == Op::state) {
    return {unwrapped, true};
  }
  const Periodicity periodicity(model, grid, wrapped);
  const auto repeats = [&](Expr leaf, Expr shift) {
    return periodicity.first_not_repeating(leaf, shift).empty();
  };
  std::erase_if(no_turns, [&](const auto& entry) {
    return !repeats(graph.leaf(Op::state, model.angles[entry.first.index()]),
                    graph.number(2 * std::numbers::pi));
  });
  return {replace(unwrapped, no_turns),
          !wrapped.uses(Op::time) || (model.period && repeats(graph.leaf(Op::time), model.period))};
}

}  // namespace chaosweep
