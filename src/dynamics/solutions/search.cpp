#include "dynamics/solutions/search.hpp"

#include "dynamics/returns.hpp"
#include "dynamics/solutions/mesh.hpp"

namespace chaosweep {
namespace {

/// Where the nodes of a guess lie along it, in the clock's ticks.
struct Spacing {
  int count;
  double first;
  double step;
};

/// A section point may lie at a reset, which no node may.
Spacing spacing_of(const ShootingModel& model, const Guess& guess) {
  const Clock& clock = guess.initial.clock;
  const bool is_map = model.problem.model.is_map();
  const double length = clock.driven() ? std::max(1.0, std::floor(clock.count(guess.length) + 0.5))
                                       : guess.length.amount;
  const int count = clock.driven() ? static_cast<int>(length) * (is_map ? 1 : 4) : 16;
  return {count, model.problem.model.resets.empty() ? 0 : length / count / 2, length / count};
}

/// Takes the nodes from the orbit of each guess. One whose orbit fails gets none.
std::vector<Solution> first_nodes(Shooting& shooting, std::span<const Guess> guesses) {
  constexpr double longest_in_periods = 4096;
  const Integrator& integrator = shooting.integrator();
  const Projection& projection = shooting.model().projection;
  std::vector<Solution> solutions;
  Orbits orbits;
  for (const Guess& guess : guesses) {
    const Solution& solution = solutions.emplace_back(Solution{.initial = guess.initial});
    const Clock& clock = guess.initial.clock;
    InitialCondition start = guess.initial;
    start.move_to(guess.state.data(), guess.origin);
    start.time += guess.delay;
    integrator.flow.launch(orbits, start, shooting.limits(solution), 0);
    if (start.valid && guess.length.amount > 0 &&
        (!clock.driven() || clock.count(guess.length) <= longest_in_periods)) {
      const auto [count, first, step] = spacing_of(shooting.model(), guess);
      orbits.plan(orbits.size() - 1, even_samples(clock.ticks(first), clock.ticks(step), count));
    }
  }
  integrator.run(orbits);
  for (std::size_t g = 0; g < guesses.size(); ++g) {
    const Guess& guess = guesses[g];
    const Clock& clock = guess.initial.clock;
    Solution& solution = solutions[g];
    const auto add_node = [&](const double* state) {
      // A clock that has run for long would move far with each change of its period.
      Vector node(solution.states());
      projection.subtract(state, node.data(), projection.turns(guess.initial), node.data());
      solution.values.insert(solution.values.end(), node.begin(), node.end());
    };
    if (guess.length.amount == 0) {
      add_node(guess.state.data());
    }
    if (orbits.recorded(g) == 0 || orbits.status(g) != Status::ok) {
      continue;
    }
    const auto [count, first, step] = spacing_of(shooting.model(), guess);
    solution.kind = clock.driven() ? Solution::Kind::driven : Solution::Kind::undriven;
    solution.periods = clock.driven() ? static_cast<int>(count * step) : 0;
    solution.steps = static_cast<double>(orbits.records()[g].steps);
    for (int k = 0; k < count; ++k) {
      add_node(guess.stays ? guess.state.data() : orbits.sample(g, k).variables());
      if (clock.driven()) {
        solution.phases.push_back(clock.count({guess.delay}) + first + k * step);
      } else {
        solution.values.push_back(compute(Op::log, step));
      }
    }
  }
  return solutions;
}

bool has_shrunk(const Shooting& shooting, const Solution& solution, const Scales& scales) {
  const Vector turns = shooting.model().projection.turns(solution.initial);
  Vector gap(turns.size());
  for (int k = 1; k < solution.nodes(); ++k) {
    shooting.model().projection.subtract(solution.node(k), solution.node(0), turns, gap.data());
    std::ranges::transform(gap, scales, gap.begin(), std::divides());
    if (largest_entry(gap) > 1e-5) {
      return false;
    }
  }
  return true;
}

class Search {
 public:
  Search(Shooting& shooting, Solution guess, const Scales& floor)
      : solution(std::move(guess)),
        running(!solution.values.empty()),
        shooting_(shooting),
        floor_(floor) {
    if (running) {
      rescale();
      if (!shooting.model().problem.model.resets.empty() && solution.kind != Solution::Kind::rest) {
        renew_nodes();
      }
    }
  }

  void iterate(const std::optional<Linearisation>& linearisation) {
    constexpr int most_iterations = 30;
    constexpr int most_meshes = 4;
    if (!linearisation || ++iterations_ > most_iterations) {
      running = false;
      return;
    }
    if (meshes_ < most_meshes && needs_new_nodes(shooting_, solution, *linearisation, 10)) {
      return renew_nodes();
    }
    const Vector step = Condensed(linearisation->system).damped_step();
    const double length = largest_entry(step);
    const double residual = linearisation->system.residual();
    for (std::size_t i = 0; i < step.size(); ++i) {
      solution.values[i] += step[i] * value_scales[i] / std::max(length, 1.0);
    }
    for (int k = 0; k < solution.nodes(); ++k) {
      shooting_.model().projection.remove_drift(&solution.values[k * solution.width()]);
    }
    const bool stalls = length > 0.5 * last_length_;
    last_length_ = length;
    setbacks_ += residual > 0.9 * least_residual_ ? 1 : 0;
    least_residual_ = std::min(least_residual_, residual);
    const bool shrunk =
        solution.kind == Solution::Kind::undriven && has_shrunk(shooting_, solution, scales_);
    const bool converged = residual < 1e-8 && length < (stalls ? 1e-6 : 1e-8);
    running = !converged && !shrunk && std::isfinite(length) && setbacks_ < 8;
    if (converged && !shrunk && is_admissible(shooting_.field(), solution)) {
      solution.steps = linearisation->steps;
      found = Found{{solution, *linearisation, stability_of(solution, *linearisation)}, scales_};
    } else if (running && length > 0.1) {
      rescale();
    }
  }

  Solution solution;
  Vector value_scales;
  bool running;
  std::optional<Found> found;

 private:
  void rescale() {
    scales_ = shooting_.state_scales(solution, floor_);
    value_scales = shooting_.value_scales(solution, scales_);
  }

  void renew_nodes() {
    ++meshes_;
    choose_nodes(shooting_, solution, scales_);
    rescale();
  }

  Shooting& shooting_;
  const Scales& floor_;
  Scales scales_;
  int iterations_ = 0;
  int meshes_ = 0;
  int setbacks_ = 0;  ///< Iterations that did not lower the least residual.
  double least_residual_ = HUGE_VAL;
  double last_length_ = HUGE_VAL;
};

}  // namespace

bool is_admissible(const VectorField& field, const Solution& solution) {
  return solution.kind != Solution::Kind::rest ||
         !(field.is_barred(solution.initial, solution.node(0)) ||
           field.is_held(solution.initial, solution.node(0)));
}

Guess guess_at(const VectorField& field, const InitialCondition& initial) {
  Scales floor =
      initial.valid ? field.scales().of_initial(initial) : Scales(initial.state.size(), 1);
  std::ranges::transform(floor, floor.begin(), [](double scale) { return 0.1 * scale; });
  return {
      .initial = initial, .state = initial.state, .origin = Origin::job, .floor = std::move(floor)};
}

Guess guess_between(const SectionPoints& points, std::size_t from, std::size_t to, Guess guess) {
  const Clock& clock = guess.initial.clock;
  guess.state.assign(points[from], points[from] + guess.initial.state.size());
  guess.origin = Origin::section;
  guess.length = {points.time(to) - points.time(from)};
  if (clock.driven()) {
    const double phase = clock.count({points.time(from)}) - clock.ticks_within({points.time(from)});
    guess.delay = phase > 1e-9 ? phase * clock.period() : 0;
  }
  return guess;
}

void measure_returns(Shooting& shooting, std::span<Guess> guesses, int returns, double cycles) {
  const PoincareSection& section = shooting.model().section;
  // A guess that needs more steps in so few cycles lies far from any solution.
  constexpr std::int64_t most_steps = 50000;
  Limits limits = shooting.integrator().limits();
  limits.max_steps =
      std::isfinite(cycles) ? std::min(limits.max_steps, most_steps) : limits.max_steps;
  std::vector<SectionOrbit> orbits;
  for (Guess& guess : guesses) {
    guess.length = guess.initial.clock.ticks(returns);
    if (section.kind() != PoincareSection::Kind::stroboscopic) {
      InitialCondition start = guess.initial;
      start.move_to(guess.state.data(), guess.origin);
      orbits.emplace_back(start, limits, SectionPoints(section.space())).duration = {
          cycles * shooting.model().problem.usual_cycle(start)};
    }
  }
  ReturnIterator iterator({section, shooting.integrator()}, std::move(orbits));
  const auto missing = [&](const SectionOrbit& orbit) {
    return static_cast<int>(returns + 1 - orbit.returns);
  };
  const auto has_enough = [&](std::size_t i, const double* /*point*/, bool /*on_section*/) {
    return missing(iterator.orbits[i]) == 0;
  };
  while (iterator.advance(missing, has_enough)) {
  }
  for (std::size_t i = 0; i < iterator.orbits.size(); ++i) {
    if (missing(iterator.orbits[i]) == 0) {
      guesses[i] = guess_between(iterator.orbits[i].points, 0, returns, guesses[i]);
    } else {
      guesses[i].initial.valid = false;
    }
  }
}

std::optional<Found> find_solution(Shooting& shooting, Solution guess, const Scales& floor) {
  Search search(shooting, std::move(guess), floor);
  while (search.running) {
    search.iterate(shooting.linearise({search.solution, search.value_scales}));
  }
  return std::move(search.found);
}

std::vector<std::optional<Found>> find_solutions(Shooting& shooting,
                                                 std::span<const Guess> guesses) {
  // So many fill the lanes, and stay in the cache.
  constexpr std::size_t most_together = 32;
  std::vector<std::optional<Found>> found;
  for (std::size_t first = 0; first < guesses.size(); first += most_together) {
    const std::span<const Guess> some =
        guesses.subspan(first, std::min(most_together, guesses.size() - first));
    std::vector<Search> searches;
    searches.reserve(some.size());
    for (Solution& solution : first_nodes(shooting, some)) {
      searches.emplace_back(shooting, std::move(solution), some[searches.size()].floor);
    }
    for (;;) {
      std::vector<Shooting::Request> requests;
      for (const Search& search : searches) {
        if (search.running) {
          requests.push_back({search.solution, search.value_scales});
        }
      }
      if (requests.empty()) {
        break;
      }
      const std::vector<std::optional<Linearisation>> linearisations = shooting.linearise(requests);
      for (std::size_t next = 0; Search & search : searches) {
        if (search.running) {
          search.iterate(linearisations[next++]);
        }
      }
    }
    std::ranges::transform(searches, std::back_inserter(found),
                           [](Search& search) { return std::move(search.found); });
  }
  return found;
}

}  // namespace chaosweep
