// [lyapunov]: the mean growth rates of tangent vectors, with standard errors from batch means.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/kinds.hpp"
#include "analysis/statistics.hpp"
#include "input/text.hpp"
#include "model/switches.hpp"
#include "model/tangents.hpp"

namespace chaosweep {
namespace {

constexpr auto lyapunov_keys = std::to_array<Key>({
    {"transient", "time to pass first"},
    {"duration", "time to average over"},
    {"exponents", "how many of the largest to compute"},
    follow_key,
});

constexpr int blocks = 20;
/// Each step orthonormalises the vectors, at a cost of states * exponents^2 operations.
constexpr std::int64_t most_operations = 20'000;

/// j + (sum of the j largest) / |the next|, for the last j whose sum is not negative. An exponent
/// within three standard errors of 0 counts as 0, or a cycle would have dimension 0 or 1 by chance.
double kaplan_yorke(std::span<const Estimate> spectrum) {
  double sum = 0;
  for (std::size_t j = 0; j < spectrum.size(); ++j) {
    const double exponent =
        std::abs(spectrum[j].mean) <= 3 * spectrum[j].error ? 0 : spectrum[j].mean;
    if (sum + exponent < 0) {
      return static_cast<double>(j) + sum / -exponent;
    }
    sum += exponent;
  }
  return static_cast<double>(spectrum.size());
}

class Lyapunov final : public Analysis {
 public:
  explicit Lyapunov(const AnalysisInput& input) : Analysis(input.problem) {
    Reader& table = input.table;
    const Model& model = problem.model;
    transient_ = input.problem.duration(table.get("transient", problem.default_duration(300, 500)),
                                        table.name("transient"), true);
    duration_ = input.problem.duration(table.get("duration", problem.default_duration(2000, 10000)),
                                       table.name("duration"));
    const std::int64_t all = std::ssize(model.states) - std::ssize(model.constraints);
    if (all < 1) {
      refuse(table.where(),
             "the model's constraints leave no direction free, so it has no exponents");
    }
    count_ = static_cast<int>(table.count("exponents", all, 1, all));
    if (std::ssize(model.states) * count_ * count_ > most_operations) {
      refuse(table.where(), "states times exponents squared is past the limit of " +
                                std::to_string(most_operations) + "; ask for fewer `exponents`");
    }
    if (const std::string jump = first_state_jump(model.rates); !jump.empty()) {
      refuse(table.where(),
             "[lyapunov] needs tangent equations, which are wrong across a jump that depends on "
             "the state, as that of " +
                 quote(jump) + " here does; smooth it, for example with tanh");
    }
    follow = read_follow(table, input.job, input.problem);
    system = with_tangents(System(problem), count_, model.constraints);
    const Extent extent{"exponent", count_};
    const std::string unit = model.unit_of("t").empty() ? "" : "1/" + model.unit_of("t");
    tables = {counting_coordinate(extent, "rank of the exponent")};
    variables = {make_variable("lyapunov", Type::real, "Lyapunov exponent", unit, {extent})
                     .as(Role::signed_rate),
                 make_variable("lyapunov_error", Type::real,
                               "standard error of the Lyapunov exponent", unit, {extent})
                     .error_of("lyapunov")};
    if (count_ == all) {
      variables.push_back(make_variable("kaplan_yorke", Type::real, "Kaplan-Yorke dimension"));
    }
  }

  void compute(const Solver& solver, Batch& batch, Tile& tile) const override {
    Orbits orbits = launch_all(solver, batch);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const Start& start = batch.starts[i];
      orbits.plan(i, even_stops(start, transient_.in_returns(start), duration_.in_returns(start),
                                blocks + 1));
    }
    solver.run(orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const std::size_t row = batch.rows[i];
      tile.status[row] = orbits.status(i);
      if (orbits.status(i) != Status::ok) {
        continue;
      }
      const std::vector<Estimate> spectrum = spectrum_of(solver.flow, orbits, i, batch.starts[i]);
      std::ranges::transform(spectrum, tile.columns[0].row<double>(row).begin(), &Estimate::mean);
      std::ranges::transform(spectrum, tile.columns[1].row<double>(row).begin(), &Estimate::error);
      Start& start = batch.starts[i];
      leave_at(start, orbits.sample(i, blocks).variables(),
               transient_.in_returns(start) + duration_.in_returns(start));
      if (tile.columns.size() > 2) {
        tile.columns[2].real(row) = kaplan_yorke(spectrum);
      }
    }
  }

  double span(const Start& start) const override {
    return transient_.in_time(start) + duration_.in_time(start);
  }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    for (int v = 0; v < count_; ++v) {
      const double x = a.columns[0].row<double>(row)[v];
      const double y = b.columns[0].row<double>(row)[v];
      const double errors = a.columns[1].row<double>(row)[v] + b.columns[1].row<double>(row)[v];
      if (!near(x, y) && !(std::abs(x - y) <= 3 * errors)) {
        return false;
      }
    }
    return true;
  }

 private:
  std::vector<Estimate> spectrum_of(const Flow& flow, const Orbits& orbits, std::size_t orbit,
                                    const Start& start) const {
    const double block_time = duration_.in_time(start) / blocks;
    std::vector<std::vector<double>> rates(count_);
    std::vector<double> before;
    for (int stop = 0; stop <= blocks; ++stop) {
      const Sample sample = orbits.sample(orbit, stop);
      std::vector<double> values(sample.variables(), sample.variables() + orbits.variable_count);
      flow.post_step(values.data(), start.parameters.data(), start.time + sample.time());
      for (int v = 0; stop > 0 && v < count_; ++v) {
        const int fraction = system->first_discrete() + 2 * v;
        const double growth = chaosweep::compute(Op::log, values[fraction] / before[fraction]) +
                              std::numbers::ln2 * (values[fraction + 1] - before[fraction + 1]);
        rates[v].push_back(growth / block_time);
      }
      before = std::move(values);
    }
    std::vector<Estimate> spectrum;
    std::ranges::transform(rates, std::back_inserter(spectrum), estimate_mean);
    std::ranges::stable_sort(spectrum, std::greater(), &Estimate::mean);
    return spectrum;
  }

  Duration transient_;
  Duration duration_;
  int count_;
};

Value::Table quick_lyapunov(const Problem& problem) {
  return {{"transient", about_cycles(problem, 30)},
          {"duration", about_cycles(problem, 100)},
          {"exponents", whole_value(1)}};
}

}  // namespace

AnalysisKind lyapunov_kind() {
  return {"lyapunov",
          "Lyapunov exponents",
          lyapunov_keys,
          read_analysis<Lyapunov>,
          {.title = "Lyapunov exponent", .quick_settings = quick_lyapunov}};
}

}  // namespace chaosweep
