#include "inspect/verify.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/compute.hpp"
#include "backends/odeint/odeint.hpp"
#include "dynamics/state_space.hpp"
#include "inspect/replay.hpp"
#include "inspect/summary.hpp"
#include "model/random.hpp"
#include "storage/alterations.hpp"
#include "sweep/sweep.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {
namespace {

/// The fraction of comparable points that may differ. Near a basin boundary an orbit can reach
/// either attractor, and by chance all its references may reach the other one.
constexpr double tolerated_points = 0.04;
/// A point counts as differing only if this many references agree with each other and not with it.
/// A point that is too sensitive to compare then passes for differing at most once in 40 times.
constexpr int most_references = 16;

/// An OpenMP loop that rethrows the first exception.
void for_each_point(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t i = 0; i < count; ++i) {
    try {
      body(i);
    } catch (...) {
#pragma omp critical
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

/// Long double is several times slower, so it serves only the tolerances that need it.
std::unique_ptr<Flow> reference_for(const System& system, double accuracy) {
  const double tolerance = std::clamp(accuracy * 1e-3, 1e-18, 1e-12);
  return tolerance > 5e-14 ? reference_flow<double>(system, tolerance)
                           : reference_flow(system, tolerance);
}

class Verifier {
 public:
  Verifier(const ResultReader& result, const Analysis& analysis, const Integrator& own)
      : result_(result),
        analysis_(analysis),
        own_(own),
        reference_(reference_for(analysis.plan().system, own.flow.accuracy())),
        tangent_reference_(analysis.plan().tangent_system
                               ? reference_for(*analysis.plan().tangent_system, own.flow.accuracy())
                               : nullptr),
        // The typical accumulated error: 100 times that of a step. It is capped, so that a coarse
        // tolerance does not make the check more lenient.
        perturbation_(
            100 *
            std::min(own.flow.settings().method.fixed_step ? 1e-8 : own.flow.accuracy(), 1e-7)),
        tables_(stored_tables(result, analysis)) {}

  Integrator reference() const { return {*reference_, own_.monitor, tangent_reference_.get()}; }
  const StoredTables& tables() const { return tables_; }

  Tile stored(std::int64_t point) const {
    Tile tile(analysis_.variables(), {point});
    for (std::size_t c = 0; c < tile.columns.size(); ++c) {
      const Variable& variable = analysis_.variables()[c];
      result_.read(variable.name, variable.type, point * variable.width(), tile.columns[c].bytes());
    }
    return tile;
  }

  Verdict judge(const Tile& stored, const InitialCondition& initial) const {
    if (initial.valid && !analysis_.is_consistent(reference(), initial, stored, 0)) {
      return Verdict::differs;
    }
    std::vector<Tile> references{recompute(stored, initial, 0)};
    Verdict verdict = Verdict::differs;
    for (int run = 1; run < most_references && verdict == Verdict::differs; ++run) {
      references.push_back(recompute(stored, initial, run));
      verdict = analysis_.judge(stored, references, 0);
    }
    return verdict;
  }

  /// The relative error against the reference over at most one period or unit of time. That is
  /// short enough to compare even chaotic orbits.
  double short_error(InitialCondition initial) const {
    const auto advance = [&](const Flow& flow, double length) {
      Orbits orbits;
      flow.launch(orbits, initial, Limits(flow.settings()), 0);
      orbits.plan(one_sample(initial.clock.ticks(length)));
      flow.run(orbits, own_.monitor);
      const double* values = orbits.recorded(0) > 0 ? orbits.sample(0, 0).variables() : nullptr;
      return values == nullptr ? std::vector<double>()
                               : std::vector<double>(values, values + initial.state.size());
    };
    if (!initial.valid) {
      return 0;
    }
    const ScaleFinder& finder = analysis_.field().scales();
    const ScaleFinder::Local at_start = finder.at(initial, initial.state.data());
    // One period, or one unit of time unless the model is far faster or slower than that.
    const double rate = std::ranges::max(at_start.rates);
    const bool suits = initial.clock.driven() || rate == 0 || (rate > 0.01 && rate < 100);
    const double length =
        std::min(suits ? 1 : 1 / rate, initial.clock.count({analysis_.span(initial)}));
    const std::vector<double> ours = advance(own_.flow, length);
    const std::vector<double> theirs = advance(*reference_, length);
    const Scales first = finder.of_initial(initial);
    initial.state[0] += perturbation_ * first[0];
    const std::vector<double> perturbed = advance(*reference_, length);
    if (ours.empty() || theirs.empty() || perturbed.empty()) {
      return 0;
    }
    const StateSpace space(static_cast<int>(ours.size()), analysis_.problem().model.angles);
    Scales scales = finder.at(initial, theirs.data()).scales;
    std::ranges::transform(scales, first, scales.begin(),
                           [](double a, double b) { return std::max(a, b); });
    // If the flow amplifies a perturbation more than tenfold, divide the error by the excess
    // factor, which is not the integrator's fault.
    const double growth = std::max(
        1.0, space.distance(theirs.data(), perturbed.data(), scales.data()) / perturbation_ / 10);
    return space.distance(ours.data(), theirs.data(), scales.data()) / growth;
  }

 private:
  Tile recompute(const Tile& stored, InitialCondition initial, int run) const {
    Random random(run);
    const Scales scales = analysis_.field().scales().at(initial, initial.state.data()).scales;
    for (std::size_t i = 0; run > 0 && i < scales.size(); ++i) {
      initial.state[i] +=
          (random.below(2) == 0 ? -1 : 1) * random.between(0.5, 1) * perturbation_ * scales[i];
    }
    Batch batch{{std::move(initial)}, {0}};
    Tile tile(analysis_.variables(), stored.points);
    analysis_.recompute(reference(), tables_, stored, batch, tile);
    return tile;
  }

  const ResultReader& result_;
  const Analysis& analysis_;
  Integrator own_;
  std::unique_ptr<Flow> reference_;
  std::unique_ptr<Flow> tangent_reference_;
  double perturbation_;
  StoredTables tables_;
};

void count_verdicts(const std::vector<Verdict>& verdicts,
                    const std::function<std::string(std::size_t)>& describe, Agreement& agreement) {
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i] == Verdict::differs) {
      agreement.differing.push_back(describe(i));
    } else {
      ++(verdicts[i] == Verdict::agrees ? agreement.agreeing : agreement.not_comparable);
    }
  }
}

void verify_listed(const ListedSolutions& listed, const Integrator& reference,
                   const VerifyOptions& options, Agreement& agreement) {
  const std::vector<std::int64_t> numbers = listed.sample(options.points, options.seed);
  std::vector<Verdict> verdicts(numbers.size());
  for_each_point(numbers.size(), options.threads,
                 [&](std::size_t i) { verdicts[i] = listed.verify(reference, numbers[i]); });
  count_verdicts(
      verdicts, [&](std::size_t i) { return listed.describe(numbers[i]); }, agreement);
}

}  // namespace

bool Agreement::passes() const {
  const auto compared = static_cast<double>(agreeing + std::ssize(differing));
  return !too_coarse() && static_cast<double>(differing.size()) <= tolerated_share * compared;
}

std::vector<Agreement> verify_result(const ResultReader& result, const VerifyOptions& options,
                                     Monitor& monitor) {
  if (!result.text("derived_by").empty()) {
    throw InputError("this file was written by `" + result.text("derived_by") +
                     "`; verify the result of a run");
  }
  result.verify_checksums(monitor.stop);
  CheckedJob job = result.job();
  refuse_if_altered(result, job, "its points cannot be found");
  std::vector<std::int64_t> points = job.problem->grid.sample(options.points, options.seed);
  std::erase_if(points, [&](std::int64_t point) {
    Status status{};
    result.read("status", Type::flag, point, std::as_writable_bytes(std::span(&status, 1)));
    return status == Status::not_computed;
  });
  std::optional<Sweep> sweep;
  with_threads(options.threads, [&] { sweep.emplace(job, options.engine, monitor); });
  std::vector<Agreement> agreements;
  for (std::size_t index = 0; index < job.analyses.size(); ++index) {
    const Analysis& analysis = *job.analyses[index];
    const Verifier verifier(result, analysis, sweep->integrator(index));
    Agreement& agreement = agreements.emplace_back(Agreement{job.analyses[index].name});
    if (const std::unique_ptr<ListedSolutions> listed =
            analysis.listed_solutions(verifier.tables())) {
      verify_listed(*listed, verifier.reference(), options, agreement);
      continue;
    }
    const Batch batch = initial_conditions_of(sweep->chain_of(index), analysis, points);
    std::vector<Tile> stored;
    std::ranges::transform(points, std::back_inserter(stored),
                           [&](std::int64_t point) { return verifier.stored(point); });
    std::vector<Verdict> verdicts(points.size());
    std::vector<double> errors(points.size());
    for_each_point(points.size(), options.threads, [&](std::size_t i) {
      verdicts[i] = verifier.judge(stored[i], batch.initial[i]);
      errors[i] = verifier.short_error(batch.initial[i]);
    });
    agreement.tolerated_share = tolerated_points;
    // Errors add up over the periods, so one period is allowed a fifth of `same_result`. Single
    // precision needs a looser limit.
    agreement.short_limit = same_result * (job.settings.single ? 3 : 0.2);
    agreement.short_error = largest_entry(errors);
    count_verdicts(
        verdicts, [&](std::size_t i) { return describe_point(job.problem->grid, points[i]); },
        agreement);
  }
  return agreements;
}

}  // namespace chaosweep
