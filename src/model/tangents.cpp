#include "model/tangents.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "expression/derivative.hpp"
#include "expression/logic.hpp"
#include "model/continuity.hpp"
#include "model/holds.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

using Exprs = std::vector<Expr>;

bool may_collapse(const System& system) {
  return system.is_map || system.tangents.meets_jumps;
}

/// A vector's growth so far is fraction * 2^exponent, which cannot overflow. The third discrete
/// variable, if it may collapse, counts how often it has.
int growth_of(const System& system, int vector) {
  return system.tangents.first_growth + (may_collapse(system) ? 3 : 2) * vector;
}

Exprs vector_of(const System& system, int vector) {
  Exprs components;
  for (int i = 0; i < system.own_states(); ++i) {
    components.push_back(system.graph().leaf(Op::state, (vector + 1) * system.own_states() + i));
  }
  return components;
}

Exprs changes_along(std::span<const Expr> functions, const Exprs& vector) {
  return differentiate(
      functions, [&](Expr leaf) { return leaf.op() == Op::state ? vector[leaf.index()] : Expr(); });
}

/// The products and quotients of two varying factors, each of which costs a convolution.
std::ptrdiff_t convolutions_in(const Exprs& functions) {
  return std::ranges::count_if(walk(functions), [](Expr node) {
    return (node.op() == Op::multiply || node.op() == Op::divide) && node.operand(0).varies() &&
           node.operand(1).varies();
  });
}

Exprs times_jacobian(const std::vector<Gradient>& jacobian, const Exprs& vector) {
  Exprs product;
  for (const Gradient& row : jacobian) {
    Expr& sum = product.emplace_back(vector[0].graph().number(0));
    for (const auto& [state, slope] : row) {
      sum = sum + slope * vector[state];
    }
  }
  return product;
}

/// Each vector is carried through the equations' own operations or, if that is cheaper, multiplied
/// by a Jacobian that all share.
void derive_rates(System& system) {
  // A larger Jacobian may be dense, and slow even to write out.
  constexpr int most_states = 16;
  const Exprs own(system.rates.begin(), system.rates.begin() + system.own_states());
  const bool small = system.own_states() <= most_states;
  const std::vector<Gradient> jacobian =
      small ? gradients(own, Op::state) : std::vector<Gradient>();
  Exprs carried = own;
  Exprs multiplied = own;
  for (int v = 0; v < system.tangents.count; ++v) {
    const Exprs vector = vector_of(system, v);
    std::ranges::copy(changes_along(own, vector), std::back_inserter(carried));
    std::ranges::copy(times_jacobian(jacobian, vector), std::back_inserter(multiplied));
  }
  std::ranges::copy(
      small && convolutions_in(multiplied) < convolutions_in(carried) ? multiplied : carried,
      system.rates.begin());
}

/// A neighbour meets the event later by tau = -(grad g . v) / g'. For the reset R and the fields f-
/// and f+ on its two sides, v becomes R' v + (R' f- + dR/dt - f+) tau.
void add_saltation(System& system, Event& event) {
  Graph& graph = system.graph();
  const Exprs own(system.rates.begin(), system.rates.begin() + system.own_states());
  std::map<Expr, Expr> assigned;
  for (const auto& [target, value] : event.assignments) {
    assigned[target] = value;
  }
  Exprs states;
  for (int i = 0; i < std::ssize(own); ++i) {
    states.push_back(replace(graph.leaf(Op::state, i), assigned));
  }
  const Exprs after = replace(own, assigned);
  const Expr rate = time_derivative(event.guard, own);
  for (int v = 0; v < system.tangents.count; ++v) {
    const Exprs vector = vector_of(system, v);
    Expr delay = call(Op::when, rate * rate, -derivative_along(event.guard, vector) / rate);
    if (!delay.is(0) ||
        (event.guard.uses(Op::discrete) && event.cause != Event::Cause::jump && !event.every)) {
      // An event that another one sets off is delayed as that one is.
      delay = choose(system.event_argument(kernel::jumped), system.tangents.delays[v], delay);
    }
    event.assignments.push_back({system.tangents.delays[v], delay});
    const Exprs mapped = changes_along(states, vector);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (const Expr value = mapped[i] + (time_derivative(states[i], own) - after[i]) * delay;
          value != vector[i]) {
        event.assignments.push_back({vector[i], value});
      }
    }
  }
}

/// Takes out of a vector what leads off the surfaces that hold the orbit.
Exprs held(const System& system, Exprs vector) {
  for (const Hold& hold : system.holds) {
    for (const auto& [function, direction] : hold.constraints) {
      const Expr miss = derivative_along(function, vector);
      for (const auto& [state, component] : direction) {
        vector[state.index()] =
            vector[state.index()] - call(Op::when, hold.active, miss * component);
      }
    }
  }
  return vector;
}

/// Modified Gram-Schmidt. Components after the first `size` are carried along, and have no length.
class Basis {
 public:
  explicit Basis(std::size_t size) : size_(size) {}

  Expr dot(const Exprs& a, const Exprs& b) const {
    Expr sum = a[0] * b[0];
    for (std::size_t i = 1; i < size_; ++i) {
      sum = sum + a[i] * b[i];
    }
    return sum;
  }

  /// Adds the parts that it takes out to `taken`, if that is given.
  Exprs new_part(Exprs vector, Exprs* taken = nullptr) const {
    for (const Exprs& unit : units_) {
      const Expr along = dot(vector, unit);
      if (taken != nullptr) {
        taken->push_back(along);
      }
      for (std::size_t i = 0; i < std::min(vector.size(), unit.size()); ++i) {
        vector[i] = vector[i] - along * unit[i];
      }
    }
    return vector;
  }

  /// Takes a `new_part`, and returns its length.
  Expr extend(Exprs vector) {
    const Expr length = call(Op::sqrt, dot(vector, vector));
    for (Expr& component : vector) {
      component = component * (1 / length);
    }
    units_.push_back(std::move(vector));
    return length;
  }

  const Exprs& last() const { return units_.back(); }

 private:
  std::size_t size_;
  std::vector<Exprs> units_;
};

/// The directions across the constraints, with each state in its scale.
Basis normals_of(std::span<const Expr> constraints, const Exprs& scales) {
  Basis basis(scales.size());
  for (const Expr constraint : constraints) {
    Exprs gradient;
    for (int i = 0; i < std::ssize(scales); ++i) {
      gradient.push_back(scales[i] * derivative(constraint, constraint.graph().leaf(Op::state, i)));
    }
    basis.extend(basis.new_part(gradient));
  }
  return basis;
}

/// Vectors in general position: an axis may span an invariant subspace that hides an exponent.
double general_component(int vector, int state, Random& random) {
  return (state == vector ? 1 : 0) + random.between(0.2, 0.7);
}

/// 1 if what is new in a vector is only rounding error. A flow's vector had the length 1 a step
/// ago, and cannot shrink so far in one.
Expr has_collapsed(const System& system, Expr whole_square, Expr new_square, double rounding) {
  const double part = system.is_map ? 16 * rounding : std::min(1e5 * rounding, 1e-4);
  const double least = system.is_map ? (rounding > 1e-10 ? 1e-36 : 1e-300) : part * part;
  return call(Op::when, (least + part * part * whole_square) - new_square,
              system.graph().number(1));
}

void grow(System& system, int vector, Expr length) {
  const auto discrete = [&](int k) {
    return system.graph().leaf(Op::discrete, growth_of(system, vector) + k);
  };
  const Expr growth = discrete(0) * length;
  system.post_step.push_back({discrete(0), call(Op::binary_fraction, growth)});
  system.post_step.push_back({discrete(1), discrete(1) + call(Op::binary_exponent, growth)});
}

/// A vector that has become 0 stays so.
void normalise_each(System& system) {
  const Tangents& tangents = system.tangents;
  for (int v = 0; v < tangents.count; ++v) {
    Exprs targets = vector_of(system, v);
    Exprs values = held(system, targets);
    Expr square = system.graph().number(0);
    for (std::size_t i = 0; i < values.size(); ++i) {
      square = square + call(Op::square, values[i] * (1 / tangents.scales[i]));
    }
    const Expr length = choose(square, call(Op::sqrt, square), system.graph().number(1));
    if (!tangents.delays.empty()) {
      values.push_back(targets.emplace_back(tangents.delays[v]));
    }
    grow(system, v, length);
    for (std::size_t i = 0; i < values.size(); ++i) {
      system.post_step.push_back({targets[i], values[i] * (1 / length)});
    }
  }
}

/// The index comes first, and then the triangle's columns from the second on.
int place_in_triangle(const System& system, int row, int column) {
  return system.tangents.first_alignment + column * (column + 1) / 2 + row;
}

/// Column v of `step` holds vector v in the new orthonormal vectors up to v.
void update_alignment(System& system, const std::vector<Exprs>& step) {
  Graph& graph = system.graph();
  const int count = system.tangents.count;
  const auto entry = [&](int row, int column) {
    return graph.leaf(Op::discrete, place_in_triangle(system, row, column));
  };
  Expr index = graph.number(1);
  for (int column = 1; column < count; ++column) {
    Exprs product(column + 1, graph.number(0));
    Expr square = graph.number(0);
    for (int row = 0; row <= column; ++row) {
      for (int k = row; k <= column; ++k) {
        product[row] = product[row] + step[k][row] * entry(k, column);
      }
      square = square + call(Op::square, product[row]);
    }
    const Expr inverse = call(Op::when, square, 1 / call(Op::sqrt, square));
    for (int row = 0; row <= column; ++row) {
      system.post_step.push_back({entry(row, column), product[row] = product[row] * inverse});
    }
    index = index * product[column];
    if (count == 2) {
      // For unit vectors at the angle a, the lesser of |u + v| and |u - v| is this times sin a.
      index = index * call(Op::sqrt, 2 / (1 + call(Op::abs, product[0])));
    }
  }
  system.post_step.push_back({entry(0, 0), index});
}

}  // namespace

System with_tangents(System system, int count, std::span<const Expr> constraints,
                     std::span<const Expr> scales, bool meets_jumps) {
  Graph& graph = system.graph();
  system.tangents = {count,
                     {constraints.begin(), constraints.end()},
                     {scales.begin(), scales.end()},
                     static_cast<int>(system.discrete.size()),
                     meets_jumps};
  Random random(1);
  for (int v = 0; v < count; ++v) {
    for (int i = 0; i < std::ssize(scales); ++i) {
      system.add_state(general_component(v, i, random) * scales[i], scales[i]);
    }
    while (std::ssize(system.discrete) < growth_of(system, v + 1)) {
      system.add_discrete(
          graph.number(std::ssize(system.discrete) == growth_of(system, v) ? 1 : 0));
    }
  }
  derive_rates(system);
  return system;
}

System with_plain_tangent(System system, std::span<const Expr> scales, bool meets_jumps) {
  system.tangents = {.count = 1, .meets_jumps = meets_jumps, .renewal = Tangents::Renewal::none};
  for (const Expr scale : scales) {
    system.add_state(system.graph().number(0), scale);
  }
  derive_rates(system);
  return system;
}

System with_separate_tangents(System system, std::span<const Expr> constraints,
                              std::span<const Expr> scales, bool meets_jumps) {
  const auto count = static_cast<int>(scales.size());
  system = with_tangents(std::move(system), count, {}, scales, meets_jumps);
  system.tangents.renewal = Tangents::Renewal::normalised;
  Graph& graph = system.graph();
  const Basis normals = normals_of(constraints, Exprs(count, graph.number(1)));
  for (int v = 0; v < count; ++v) {
    Exprs axis(count, graph.number(0));
    axis[v] = graph.number(1);
    std::ranges::copy(normals.new_part(axis),
                      system.initial_states.begin() + (v + 1) * std::ssize(axis));
  }
  return system;
}

Expr add_alignment_index(System& system) {
  system.tangents.first_alignment = static_cast<int>(system.discrete.size());
  while (std::ssize(system.discrete) < place_in_triangle(system, 0, system.tangents.count)) {
    system.add_discrete(system.graph().number(1));
  }
  return system.graph().leaf(Op::discrete, system.tangents.first_alignment);
}

void reset_alignment(const System& system, double* variables) {
  double* discrete = variables + system.first_discrete();
  for (int column = 0; column < system.tangents.count; ++column) {
    for (int row = 0; row <= column; ++row) {
      discrete[place_in_triangle(system, row, column)] = row == column ? 1 : 0;
    }
  }
  discrete[system.tangents.first_alignment] = system.tangents.count == 2 ? std::numbers::sqrt2 : 1;
}

bool meets_jumps(const Problem& problem) {
  const Model& model = problem.model;
  return !model.is_map() && (!model.resets.empty() || !first_state_jump(problem).empty());
}

System with_finished_tangents(System system, double rounding) {
  Graph& graph = system.graph();
  Tangents& tangents = system.tangents;
  const Exprs& scales = tangents.scales;
  if (tangents.count > 0 && !system.holds.empty()) {
    derive_rates(system);
  }
  for (int v = 0; v < tangents.count && tangents.meets_jumps; ++v) {
    tangents.delays.push_back(system.add_discrete(graph.number(0)));
  }
  for (Event& event : system.events) {
    if (!tangents.delays.empty() && event.cause != Event::Cause::kink) {
      add_saltation(system, event);
    }
  }
  if (tangents.renewal == Tangents::Renewal::normalised) {
    normalise_each(system);
    return system;
  }
  if (tangents.renewal == Tangents::Renewal::none) {
    const Exprs vector = vector_of(system, 0);
    const Exprs kept = held(system, vector);
    for (std::size_t i = 0; i < vector.size() && !system.holds.empty(); ++i) {
      system.post_step.push_back({vector[i], kept[i]});
    }
    return system;
  }
  Basis basis = normals_of(tangents.constraints, scales);
  Random random(2);
  std::vector<Exprs> step(tangents.count);
  for (int v = 0; v < tangents.count; ++v) {
    Exprs targets = vector_of(system, v);
    Exprs scaled = held(system, targets);
    Exprs fresh;
    for (int i = 0; i < std::ssize(scales); ++i) {
      scaled[i] = scaled[i] * (1 / scales[i]);
      fresh.push_back(graph.number(general_component(v, i, random)));
    }
    if (!tangents.delays.empty()) {
      scaled.push_back(targets.emplace_back(tangents.delays[v]));
      fresh.push_back(graph.number(0));
    }
    Exprs part = basis.new_part(scaled, &step[v]);
    step[v].erase(step[v].begin(), step[v].end() - v);
    Expr collapsed = graph.number(0);
    if (may_collapse(system)) {
      collapsed = has_collapsed(system, basis.dot(scaled, scaled), basis.dot(part, part), rounding);
      std::ranges::transform(basis.new_part(fresh), part, part.begin(),
                             [&](Expr a, Expr b) { return choose(collapsed, a, b); });
      // The count wraps while a float still holds it.
      const Expr collapses = graph.leaf(Op::discrete, growth_of(system, v) + 2);
      const Expr count = collapses + collapsed;
      system.post_step.push_back({collapses, call(Op::when, 0x1p23 - count, count)});
    }
    const Expr length = basis.extend(part);
    grow(system, v, length);
    step[v].push_back((1 - collapsed) * length);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      system.post_step.push_back(
          {targets[i], i < scales.size() ? scales[i] * basis.last()[i] : basis.last()[i]});
    }
  }
  if (tangents.first_alignment >= 0) {
    update_alignment(system, step);
  }
  return system;
}

double scaled_jacobian(const System& system, const double* variables,
                       std::vector<double>& jacobian) {
  jacobian.assign(variables + system.own_states(), variables + system.states());
  const auto each_entry = [&](const auto& visit) {
    for (int v = 0; v < system.tangents.count; ++v) {
      const double* growth = variables + system.first_discrete() + growth_of(system, v);
      for (int i = 0; i < system.own_states(); ++i) {
        visit(jacobian[v * system.own_states() + i], growth[0], growth[1]);
      }
    }
  };
  double largest = -HUGE_VAL;
  each_entry([&](double& entry, double fraction, double exponent) {
    entry *= fraction;
    largest = std::max(largest, exponent + std::logb(entry) + 1);
  });
  each_entry([&](double& entry, double /*fraction*/, double exponent) {
    entry = std::scalbn(entry, static_cast<int>(std::clamp(exponent - largest, -4e3, 4e3)));
  });
  return largest;
}

double log_growth(const System& system, int vector, const double* before, const double* after) {
  const int fraction = system.first_discrete() + growth_of(system, vector);
  if (may_collapse(system) && after[fraction + 2] != before[fraction + 2]) {
    return -HUGE_VAL;
  }
  return compute(Op::log, after[fraction] / before[fraction]) +
         std::numbers::ln2 * (after[fraction + 1] - before[fraction + 1]);
}

}  // namespace chaosweep
