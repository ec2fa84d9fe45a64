#include "dynamics/solutions/shooting.hpp"

#include <numeric>
#include "expression/derivative.hpp"
#include "model/tangents.hpp"
#include "model/troughs.hpp"

namespace chaosweep {
namespace {

/// Takes from a column of a block its parts along the normals. A residual gets their misses
/// instead.
void project_column(const Vector& normals, int size, double* column, int stride,
                    double miss_weight) {
  for (std::size_t first = 0; first < normals.size(); first += size + 1) {
    double along = -miss_weight * normals[first + size];
    for (int i = 0; i < size; ++i) {
      along += normals[first + i] * column[i * stride];
    }
    for (int i = 0; i < size; ++i) {
      column[i * stride] -= along * normals[first + i];
    }
  }
}

/// Turns the residuals at the varied parameters into difference quotients.
void take_differences(CyclicSystem& system, std::span<const Variation> variations) {
  for (std::size_t first = 0; first < system.blocks.size(); first += system.columns()) {
    double* row = &system.blocks[first + system.width];
    for (std::size_t v = 0; v < variations.size(); ++v) {
      row[v] = (row[v] - row[variations.size()]) / variations[v].size;
    }
  }
}

/// Moves what each column has along the flow into the last row, as a change of the time.
void shift_along_flow(double* block, int columns, const Vector& flow) {
  const double square = std::inner_product(flow.begin(), flow.end(), flow.begin(), 0.0);
  const auto size = static_cast<int>(flow.size());
  for (int c = 0; c < columns; ++c) {
    double along = 0;
    for (int i = 0; i < size; ++i) {
      along += flow[i] * block[i * columns + c] / square;
    }
    for (int i = 0; i < size; ++i) {
      block[i * columns + c] -= along * flow[i];
    }
    block[size * columns + c] = -along;
  }
}

}  // namespace

ShootingModel::ShootingModel(Problem& source, PoincareSection own_section)
    : problem(source),
      section(std::move(own_section)),
      projection(source, section.field()),
      system(source),
      keeps_sign(source.model.states.size()) {
  Model& model = source.model;
  Graph& graph = model.scope.graph();
  const StateSpace& space = section.space();
  for (const std::vector<int>& group :
       model.is_map() ? std::vector<std::vector<int>>() : invariant_groups(system)) {
    if (group.size() == 1 && !space.is_circular(group[0])) {
      keeps_sign[group[0]] = 1;
    }
  }
  const Expr count = system.add_discrete(graph.number(0));
  resets = count.index();
  for (Event& event : system.events) {
    if (event.cause == Event::Cause::reset) {
      event.assignments.push_back({count, 1 + count});
    }
  }
  std::vector<Expr> scale_leaves;
  Expr unselected = graph.number(1);  // It keeps the guard away from 0 while no state is selected.
  for (int i = 0; i < space.states(); ++i) {
    scales.push_back(scale_leaves.emplace_back(model.scope.add_parameter(1)).index());
    const Expr selector = model.scope.add_parameter(0);
    selectors.push_back(selector.index());
    unselected = unselected - selector;
    const Expr from =
        space.reference(i) < 0 ? graph.number(0) : graph.leaf(Op::state, space.reference(i));
    system.measured = system.measured + selector * (graph.leaf(Op::state, i) - from);
  }
  system.parameters = source.parameter_ranges();
  for (int i = 0; i < space.states(); ++i) {
    system.parameters[scales[i]] = system.parameters[selectors[i]] = {0, HUGE_VAL};
  }
  if (!model.is_map()) {
    Event& surface =
        system.add_surface(time_derivative(system.measured, system.rates) + unselected, 0);
    surface.moving = system.measured;
    surface.offset = unselected;
    // That saves computing the rates at each launch. If it is wrong, the node counts as an extreme.
    system.discrete[surface.side.index()] = graph.number(1);
    system.measured = model.unwrapped(system.measured);
  }
  system = with_plain_tangent(std::move(system), scale_leaves, meets_jumps(source));
}

Scales Shooting::state_scales(const Solution& solution, const Scales& floor) const {
  constexpr int most_points = 8;
  std::vector<const double*> points;
  for (int k = 0; k < solution.nodes(); k += (solution.nodes() - 1) / most_points + 1) {
    points.push_back(solution.node(k));
  }
  ScaleFinder::Local local = field().scales().at(solution.initial, points);
  // The only feedback on a state may pass through another that has died out.
  if (const double slowest = 1e-6 * std::ranges::max(local.rates);
      std::ranges::min(local.rates) < slowest) {
    local = field().scales().at(solution.initial, points, slowest);
  }
  Scales scales = std::move(local.scales);
  for (int i = 0; i < solution.states(); ++i) {
    for (int k = 0; k < solution.nodes() && !field().space().is_circular(i); ++k) {
      scales[i] = std::max(scales[i], std::abs(solution.node(k)[i]));
    }
    scales[i] =
        field().space().is_circular(i) && scales[i] > 0 ? scales[i] : std::max(scales[i], floor[i]);
  }
  return scales;
}

Vector Shooting::value_scales(const Solution& solution, const Scales& scales) const {
  Vector each(solution.values.size(), 1);
  for (int i = 0; i < solution.states(); ++i) {
    double least = HUGE_VAL;
    double most = 0;
    for (int k = 0; k < solution.nodes(); ++k) {
      least = std::min(least, solution.node(k)[i]);
      most = std::max(most, solution.node(k)[i]);
    }
    // One that is 0 within rounding has no troughs.
    const bool has_troughs = model_.keeps_sign[i] != 0 && least > 0 && most > 1e-6 * scales[i];
    for (int k = 0; k < solution.nodes(); ++k) {
      each[k * solution.width() + i] =
          scales[i] * (has_troughs ? std::min(1.0, 8 * solution.node(k)[i] / most) : 1);
    }
  }
  return each;
}

Limits Shooting::limits(const Solution& solution) const {
  const auto most = static_cast<double>(integrator_.limits().max_steps);
  return {HUGE_VAL, static_cast<std::int64_t>(std::min(most, 1e4 + 16 * solution.steps))};
}

double* Shooting::launch(const Solution& solution, int node, const double* scales, int selected) {
  solution.start_at(node, start_);
  for (int i = 0; scales != nullptr && i < solution.states(); ++i) {
    start_.parameters[model_.scales[i]] = scales[i];
  }
  if (selected >= 0) {
    start_.parameters[model_.selectors[selected]] = 1;
  }
  integrator_.tangent_flow->launch(orbits_, start_, limits(solution), 0);
  orbits_.plan(orbits_.size() - 1, one_sample(solution.length(node)));
  return orbits_.variables_of(orbits_.size() - 1) + solution.states();
}

/// The orbits of a variation have the first state's tangent, so that they take the same steps as
/// the orbit that they are compared with.
void Shooting::launch_all(const Request& request) {
  const auto launch_each = [&](const Solution& solution, int tangents) {
    for (int k = 0; k < solution.nodes(); ++k) {
      const double* scales = &request.scales[k * solution.width()];
      for (int j = 0; j < tangents; ++j) {
        launch(solution, k, scales)[j] = scales[j];
      }
    }
  };
  launch_each(request.solution, request.solution.states());
  for (const Variation& variation : request.variations) {
    Solution varied = request.solution;
    varied.initial = variation.initial;
    launch_each(varied, 1);
  }
}

std::vector<std::optional<Linearisation>> Shooting::linearise(std::span<const Request> requests) {
  orbits_.clear();
  std::vector<std::size_t> firsts;
  for (const Request& request : requests) {
    firsts.push_back(orbits_.size());
    if (request.solution.kind != Solution::Kind::rest) {
      launch_all(request);
    }
  }
  run();
  std::vector<std::optional<Linearisation>> found;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const bool rests = requests[i].solution.kind == Solution::Kind::rest;
    found.push_back(rests ? linearise_rest(requests[i]) : assemble(requests[i], firsts[i]));
    if (found[i] && !std::isfinite(largest_entry(found[i]->system.blocks))) {
      found[i].reset();
    }
  }
  if (integrator_.monitor.stop) {
    throw Cancelled();
  }
  return found;
}

std::optional<Linearisation> Shooting::assemble(const Request& request, std::size_t first) const {
  const Solution& solution = request.solution;
  const Vector& all_scales = request.scales;
  const std::span<const Variation> variations = request.variations;
  const Projection& projection = model_.projection;
  const int size = solution.states();
  const int nodes = solution.nodes();
  const auto varied = static_cast<int>(variations.size());
  for (int i = 0; i < nodes * (size + varied); ++i) {
    if (orbits_.status(first + i) != Status::ok || orbits_.recorded(first + i) != 1) {
      return std::nullopt;
    }
  }
  Linearisation result{.system = {nodes, solution.width(), varied},
                       .resets = std::vector<int>(nodes)};
  CyclicSystem& system = result.system;
  const int columns = system.columns();
  system.blocks.resize(static_cast<std::size_t>(nodes) * system.width * columns);
  Vector gap(size);
  const auto store = [&](int k, int column) {
    const double* scales = &all_scales[(k + 1) % nodes * system.width];
    for (int i = 0; i < size; ++i) {
      system.block(k)[i * columns + column] = gap[i] / scales[i];
    }
  };
  const auto end_of = [&](int orbit) { return orbits_.sample(first + orbit, 0).variables(); };
  Vector normals;
  // The last column, which is the residual itself, comes last.
  for (int v = 0; v <= varied; ++v) {
    const InitialCondition& initial = v < varied ? variations[v].initial : solution.initial;
    const Vector turns = projection.turns(initial);
    for (int k = 0; k < nodes; ++k) {
      projection.subtract(end_of(v < varied ? nodes * (size + v) + k : k * size),
                          solution.node(k + 1), turns, gap.data());
      store(k, system.width + v);
    }
    normals = projection.normals(initial, solution.node(0), all_scales.data());
    project_column(normals, size, system.block(nodes - 1) + system.width + v, columns, 1);
  }
  take_differences(system, variations);
  for (int k = 0; k < nodes; ++k) {
    for (int j = 0; j < size; ++j) {
      std::copy_n(end_of(k * size + j) + size, size, gap.begin());
      projection.remove_drift(gap.data());
      store(k, j);
      if (k + 1 == nodes) {
        project_column(normals, size, system.block(k) + j, columns, 0);
      }
    }
    if (solution.kind == Solution::Kind::undriven) {
      Vector flow = field().rates(solution.initial, end_of(k * size));
      projection.remove_drift(flow.data());
      result.flows.insert(result.flows.end(), flow.begin(), flow.end());
      const double time = solution.length(k).amount;
      std::transform(flow.begin(), flow.end(), &all_scales[(k + 1) % nodes * system.width],
                     flow.begin(), [&](double rate, double scale) { return time * rate / scale; });
      result.speeds.push_back(largest_entry(flow) / time);
      shift_along_flow(system.block(k), columns, flow);
    }
    result.resets[k] =
        static_cast<int>(end_of(k * size)[model_.system.first_discrete() + model_.resets]);
    result.steps += static_cast<double>(orbits_.records()[first + k * size].steps);
  }
  result.projected =
      projection.neutral() + static_cast<int>(normals.size()) / (size + 1) + system.width - size;
  return result;
}

/// The directions that are taken out get the eigenvalue -2, to the left of all others.
std::optional<Linearisation> Shooting::linearise_rest(const Request& request) const {
  const Solution& solution = request.solution;
  const Vector& scales = request.scales;
  const std::span<const Variation> variations = request.variations;
  const Projection& projection = model_.projection;
  const int size = solution.states();
  const auto varied = static_cast<int>(variations.size());
  const double* point = solution.node(0);
  if (!solution.initial.valid) {
    return std::nullopt;
  }
  Linearisation result{.system = {1, size, varied, false}, .resets = {0}};
  const int columns = result.system.columns();
  Vector& block = result.system.blocks = Vector(static_cast<std::size_t>(size) * columns);
  const auto store = [&](int column, Vector rates) {
    projection.remove_drift(rates.data());
    for (int i = 0; i < size; ++i) {
      block[i * columns + column] = rates[i] / scales[i];
    }
  };
  const Matrix jacobian = field().jacobian(solution.initial, point);
  for (int j = 0; j < size; ++j) {
    Vector column(size);
    for (int i = 0; i < size; ++i) {
      column[i] = jacobian[i * size + j] * scales[j];
    }
    store(j, std::move(column));
  }
  // The Jacobian alone would not do, since with one state it is 0 at a fold. In a normal form the
  // terms at the point are 0 too, so they are taken at the states' scales.
  Vector terms(size);
  std::transform(point, point + size, scales.begin(), terms.begin(),
                 [](double value, double scale) {
                   return std::copysign(std::max(std::abs(value), scale), value);
                 });
  terms = field().rate_sizes(solution.initial, terms.data());
  double bound = size * largest_entry(block);
  for (int i = 0; i < size; ++i) {
    bound = std::isfinite(terms[i]) ? std::max(bound, terms[i] / scales[i]) : bound;
  }
  result.rate = bound > 0 ? bound : 1;
  const auto initial_of = [&](int v) -> const InitialCondition& {
    return v < varied ? variations[v].initial : solution.initial;
  };
  for (int v = 0; v <= varied; ++v) {
    store(size + v, field().rates(initial_of(v), point));
  }
  std::ranges::transform(block, block.begin(), [&](double entry) { return entry / result.rate; });
  Vector normals;
  for (int v = 0; v <= varied; ++v) {
    normals = projection.normals(initial_of(v), point, scales.data());
    project_column(normals, size, &block[size + v], columns, 2);
  }
  take_differences(result.system, variations);
  for (int j = 0; j < size; ++j) {
    Vector pulls = normals;
    for (std::size_t first = 0; first < pulls.size(); first += size + 1) {
      pulls[first + size] = -pulls[first + j];
    }
    project_column(pulls, size, &block[j], columns, 2);
    block[j * columns + j] -= field().space().reference(j) == j ? 2 : 0;
  }
  result.projected = projection.neutral() + static_cast<int>(normals.size()) / (size + 1);
  return result;
}

std::optional<Vector> Shooting::states_between(const Solution& solution, int parts) {
  orbits_.clear();
  for (int k = 0; k < solution.nodes(); ++k) {
    launch(solution, k, nullptr);
    orbits_.plan(k, even_samples(solution.length(k) / parts, solution.length(k) / parts, parts));
  }
  run();
  Vector states;
  for (int k = 0; k < solution.nodes(); ++k) {
    if (orbits_.recorded(k) != parts) {
      return std::nullopt;
    }
    for (int part = 0; part < parts; ++part) {
      const double* state = orbits_.sample(k, part).variables();
      states.insert(states.end(), state, state + solution.states());
      model_.projection.remove_drift(&states[states.size() - solution.states()]);
    }
  }
  return states;
}

std::optional<Vector> Shooting::half_turn_gap(const Solution& solution, const Scales& scales) {
  const Solution half = halved(solution);
  orbits_.clear();
  launch(half, half.nodes() - 1, nullptr);
  run();
  if (orbits_.recorded(0) == 0) {
    return std::nullopt;
  }
  Vector gap(scales.size());
  model_.projection.subtract(orbits_.sample(0, 0).variables(), solution.node(0),
                             model_.projection.turns(solution.initial), gap.data());
  std::ranges::transform(gap, scales, gap.begin(), std::divides());
  return gap;
}

std::optional<StateRanges> Shooting::ranges(const Solution& solution) {
  const int size = solution.states();
  const Vector first(solution.node(0), solution.node(0) + size);
  StateRanges ranges{first, first, Vector(size)};
  if (solution.kind == Solution::Kind::rest) {
    return ranges;
  }
  orbits_.clear();
  std::vector<kernel::Extremes> extremes(static_cast<std::size_t>(solution.nodes()) * size,
                                         kernel::Extremes(0));
  const bool is_map = model_.problem.model.is_map();
  for (int lane = 0; lane < std::ssize(extremes); ++lane) {
    launch(solution, lane / size, nullptr, lane % size);
    if (!is_map) {
      orbits_.plan(lane, extremes_until(solution.length(lane / size), extremes[lane]));
    }
  }
  run();
  const std::vector<int>& angles = field().space().angles();
  for (int k = 0; k < solution.nodes(); ++k) {
    if (orbits_.recorded(k * size) != 1) {
      return std::nullopt;
    }
    const double* variables = orbits_.sample(k * size, 0).variables();
    Vector end(variables, variables + size);
    for (std::size_t a = 0; a < angles.size(); ++a) {
      end[angles[a]] += 2 * std::numbers::pi * variables[model_.system.states() + a];
    }
    model_.projection.remove_drift(end.data());
    for (int i = 0; i < size; ++i) {
      const kernel::Extremes& own = extremes[k * size + i];
      ranges.low[i] = std::min(ranges.low[i], ranges.advance[i] + std::min(own.low(), end[i]));
      ranges.high[i] = std::max(ranges.high[i], ranges.advance[i] + std::max(own.high(), end[i]));
      ranges.advance[i] += field().space().is_circular(i) ? end[i] - solution.node(k + 1)[i] : 0;
    }
  }
  return ranges;
}

Stability stability_of(const Solution& solution, const Linearisation& linearisation) {
  const CyclicSystem& system = linearisation.system;
  const int size = solution.states();
  std::vector<Matrix> factors;
  factors.reserve(system.nodes);
  for (int k = 0; k < system.nodes; ++k) {
    factors.push_back(system.jacobian(k, size));
  }
  Stability stability{
      !system.is_ring,
      (system.is_ring ? product_spectrum(factors, size) : spectrum_of(factors[0], size)).values};
  if (stability.at_rest) {
    std::ranges::stable_sort(stability.values, std::greater(),
                             [](std::complex<double> value) { return value.real(); });
    for (std::complex<double>& value : stability.values) {
      value *= linearisation.rate;
    }
  }
  stability.values.resize(std::max(size - linearisation.projected, 0));
  return stability;
}

}  // namespace chaosweep
