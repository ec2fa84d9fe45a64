#include "model/sliding.hpp"

#include <algorithm>

#include "expression/derivative.hpp"
#include "expression/logic.hpp"
#include "expression/magnitude.hpp"
#include "model/continuity.hpp"
#include "model/holds.hpp"

namespace chaosweep {
namespace {

/// An orbit that starts this near a surface, relative to the terms of its guard, is on it.
constexpr double on_it = 1e-12;

class Slider {
 public:
  Slider(System& system, double rounding)
      : system_(system), graph_(system.graph()), rounding_(rounding) {}

  /// Surfaces are taken one after another. Each combines two fields that already slide on the
  /// earlier ones, which is exact where the jumps add up.
  void add(int event) {
    const Expr guard = system_.events[event].guard;
    const Expr side = system_.events[event].side;
    const std::vector<Expr> own(system_.rates.begin(),
                                system_.rates.begin() + system_.own_states());
    const std::vector<Expr> above = replace(own, {{side, graph_.number(1)}});
    const std::vector<Expr> below = replace(own, {{side, graph_.number(-1)}});
    const Expr rise = time_derivative(guard, above);
    const Expr fall = time_derivative(guard, below);
    if (on_surface(rise - fall, guard).is(0)) {
      return;
    }
    std::map<Expr, Expr> direction;
    for (int i = 0; i < std::ssize(own); ++i) {
      if (above[i] != below[i]) {
        direction[graph_.leaf(Op::state, i)] = above[i] - below[i];
      }
    }
    const std::vector<Expr> sliding = constrained(below, guard, direction);
    const Expr near = negation(is_positive(absolute(guard) - on_it * system_.size_of(guard)));
    const Expr active =
        system_.add_discrete(system_.at_launch(near * is_positive(fall) * is_positive(-rise)));
    for (const auto& [state, component] : direction) {
      system_.rates[state.index()] = choose(active, sliding[state.index()], own[state.index()]);
    }
    const auto combine = [&](Expr& margin) {
      const Expr first = replace(margin, {{side, graph_.number(-1)}});
      const Expr gap = replace(margin, {{side, graph_.number(1)}}) - first;
      margin = choose(active, first - fall * gap / (rise - fall), margin);
    };
    for (const std::size_t release : releases_) {
      combine(system_.events[release].guard);
    }
    std::ranges::for_each(margins_, combine);
    slides_.emplace_back(system_.holds.size(), guard);
    system_.holds.push_back({active, {{guard, direction}}, event});
    margins_.insert(margins_.end(), {-rise, fall});
  }

  /// The events that are there already and end a contact.
  void note_release(std::size_t event) { releases_.push_back(event); }

  void finish() {
    for (std::size_t s = 0; s < slides_.size(); ++s) {
      const auto [place, guard] = slides_[s];
      const Hold hold = system_.holds[place];
      const Expr side = system_.events[hold.event].side;
      const Expr bias = system_.add_discrete(graph_.number(0));
      for (const int way : {0, 1}) {
        const Expr towards = graph_.number(way == 0 ? 1 : -1);
        Event& release = add_release(system_, hold.active, margins_[2 * s + way]);
        release.assignments.push_back({side, towards});
        release.assignments.push_back({bias, bias_of(system_, guard, towards, rounding_)});
      }
      // It slides if the field on its new side pushes it back, unless it has jumped there.
      const Expr pushed_back = is_positive(
          choose(system_.event_argument(kernel::new_side), margins_[2 * s], margins_[2 * s + 1]));
      Event& crossing = system_.events[hold.event];
      crossing.guard = choose(hold.active, side, guard + bias);
      crossing.assignments.push_back(
          {hold.active, pushed_back * (1 - system_.event_argument(kernel::jumped))});
      crossing.assignments.push_back({bias, graph_.number(0)});
    }
  }

 private:
  System& system_;
  Graph& graph_;
  double rounding_;
  std::vector<std::pair<std::size_t, Expr>> slides_;  ///< The place of each hold, and its guard.
  /// For each, how strongly the field above it and the field below it push towards it.
  std::vector<Expr> margins_;
  std::vector<std::size_t> releases_;
};

}  // namespace

System with_sliding(System system, double rounding) {
  Slider slider(system, rounding);
  std::vector<int> surfaces;
  for (int e = 0; e < std::ssize(system.events); ++e) {
    const Event& event = system.events[e];
    if (event.cause == Event::Cause::sign && event.guard.uses(Op::state)) {
      surfaces.push_back(e);
    } else if (!event.assignments.empty() &&
               std::ranges::count(system.holds, event.assignments[0].target, &Hold::active) > 0) {
      slider.note_release(e);
    }
  }
  // Each surface that is coupled to the earlier ones doubles their equations. Beyond this an orbit
  // that slides on a further one ends with the step limit.
  const std::size_t most_operations = surfaces.empty() ? 0 : 2000 + 16 * walk(system.rates).size();
  for (const int surface : surfaces) {
    if (walk(system.rates).size() < most_operations) {
      slider.add(surface);
    }
  }
  slider.finish();
  return system;
}

}  // namespace chaosweep
