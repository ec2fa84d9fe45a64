#include "analysis/section/section.hpp"

#include <algorithm>
#include <cmath>

#include "input/text.hpp"

namespace chaosweep {
namespace {

constexpr int default_wait = 1000;

}  // namespace

std::span<const Key> section_keys() {
  static constexpr auto keys = std::to_array<Key>({
      {"where", "a surface, such as \"z = 27\""},
      {"crossing", "up, down or both"},
      {"wait", "the longest time between crossings"},
  });
  return keys;
}

Section::Section(const AnalysisInput& input)
    : space_(static_cast<int>(input.problem.model.states.size()), input.problem.model.angles) {
  Problem& problem = input.problem;
  if (Value* given = input.job.find("section")) {
    Reader table(*given, "[section]", section_keys());
    read_surface(problem, table);
    return;
  }
  if (!problem.driven() && (problem.depends_on_time() || problem.model.period)) {
    problem.refuse_undriven(
        input.table.where(),
        input.table.name() +
            " strobes equations that depend on time (unless [section] gives a surface)");
  }
  wait_ = problem.duration(whole_value(default_wait), "`wait`");
  if (problem.driven()) {
    system_.emplace(problem);
  } else {
    offer_choices(problem);
  }
}

void Section::read_surface(Problem& problem, Reader& table) {
  kind_ = Kind::surface;
  Model& model = problem.model;
  const Value where = table.require("where");
  const Comparison sides = model.scope.comparison(where, table.name("where"));
  if (sides.relation != "=" || !(sides.left - sides.right).varies()) {
    refuse(where.where, "`where` must be an equation in the states, such as \"z = 27\"");
  }
  const std::size_t crossing = table.choice("crossing", {"up", "down", "both"});
  wait_ = problem.duration(table.get("wait", whole_value(default_wait)), table.name("wait"));
  system_.emplace(problem);
  system_->timed_events = (sides.left - sides.right).uses(Op::time);
  const int direction = std::array{1, -1, 0}[crossing];
  if (sides.left.op() == Op::state && model.angle_index(sides.left.index()) >= 0) {
    const Expr angle = sides.left - model.continuous(sides.right);
    system_->add_surface(call(Op::sin, angle), direction, call(Op::cos, angle));
  } else {
    system_->add_surface(model.continuous(sides.left - sides.right), direction);
  }
  is_map_ = std::ranges::none_of(system_->functions(),
                                 [](Expr function) { return function.uses(Op::time); });
}

/// One surface serves all choices, as a sum in which each orbit switches one term on.
void Section::offer_choices(Problem& problem) {
  Model& model = problem.model;
  kind_ = Kind::chosen;
  Graph& graph = model.scope.graph();
  const auto weight = [&] {
    const Expr leaf = model.scope.add_parameter(weights_.empty() ? 1 : 0);
    weights_.push_back(leaf.index());
    return leaf;
  };
  Expr function = graph.number(0);
  for (int i = 0; i < space_.states(); ++i) {
    if (!space_.is_angle(i)) {
      plain_.push_back(i);
      function = function - weight() * model.rates[i];
    }
  }
  Expr gate = graph.number(1);
  for (const int state : model.angles) {
    const Expr sense = weight();
    function = function + sense * call(Op::sin, graph.leaf(Op::state, state));
    gate = gate + 2 * call(Op::abs, sense) * (-1 + call(Op::cos, graph.leaf(Op::state, state)));
  }
  system_.emplace(problem);
  system_->add_surface(function, 1, model.angles.empty() ? Expr() : gate).ignores_jitter = true;
}

void Section::choose(int choice, Start& start) const {
  const int turn = choice - static_cast<int>(plain_.size());
  const int chosen = turn < 0 ? choice : static_cast<int>(plain_.size()) + turn / 2;
  for (int i = 0; i < std::ssize(weights_); ++i) {
    start.parameters[weights_[i]] = i != chosen ? 0 : (turn >= 0 && turn % 2 == 1 ? -1 : 1);
  }
}

int Section::next_choice(int choice, const double* from, const double* to) const {
  const int first_turn = static_cast<int>(plain_.size());
  for (int a = 0; a < std::ssize(space_.angles()); ++a) {
    const double turns = turns_between(space_, from, to, a);
    const int turn = first_turn + 2 * a + (turns < 0 ? 1 : 0);
    if (std::abs(turns) > 1 && turn != choice) {
      return turn;
    }
  }
  return choice + 1 < first_turn ? choice + 1 : -1;
}

Segment Section::first_segment(const Start& start, double from, int count) const {
  if (kind_ == Kind::strobe) {
    // A transient that is a whole number of periods but for rounding ends on that strobe.
    return {
        .from = std::ceil(from * (1 - 1e-14)), .spacing = 1, .stops = count, .in_periods = true};
  }
  return {.from = from,
          .spacing = wait(start),
          .stops = count,
          .watch = Watch::surface,
          .in_periods = start.period > 0};
}

Segment Section::next_segment(const Start& start, const kernel::Orbit& orbit, int count) const {
  return first_segment(start, kind_ == Kind::strobe ? orbit.last_stop + 1 : 0, count);
}

void Section::read(Sample sample, double* point) const {
  const std::size_t count = space_.states() + space_.angles().size();
  std::copy_n(sample.variables(), count, point);
  point[count] = sample.time();
  space_.wrap(point, point + space_.states());
}

}  // namespace chaosweep
