#include "analysis/basins/attractor.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "kernels/samples.hpp"

namespace chaosweep {
namespace {

bool mostly_inside(const StateSpace& space, const Attractor& guest, const Attractor& host) {
  std::size_t inside = 0;
  for (std::size_t i = 0; i < guest.size(space); ++i) {
    inside += host.covers(space, guest.point(space, i)) ? 1 : 0;
  }
  return 2 * inside > guest.size(space);
}

/// Marks an attractor's kind, or replaces a catalogue's accuracy, in the journals that hold scales.
/// Those of numerics versions 1 and 2 measured all states against max(1, the largest).
constexpr std::uint8_t has_scales = 0x80;
constexpr double scales_follow = -1;

}  // namespace

void append_coordinates(const StateSpace& space, const double* point, const Scales& scales,
                        std::vector<double>& out) {
  for (int i = 0; i < space.states(); ++i) {
    const int from = space.reference(i);
    const double value = point[i] - (from < 0 ? 0 : point[from]);
    out.push_back(space.is_angle(i)      ? StateSpace::shortest_turn(value) / scales[i]
                  : space.is_circular(i) ? StateSpace::shortest_turn(value / scales[i])
                                         : value / scales[i]);
  }
}

bool Attractor::covers(const StateSpace& space, const double* from) const {
  thread_local std::vector<double> coordinates;
  coordinates.clear();
  append_coordinates(space, from, scales, coordinates);
  return cells.contains(coordinates.data());
}

bool Attractor::captures(const StateSpace& space, const double* from, double radius_factor) const {
  // Most points are far off, which their first state shows.
  const double reach = radius_factor * radius;
  bool near = false;
  for (std::size_t i = 0, count = size(space); i < count && !near; ++i) {
    const double* own = scales_at(space, i);
    near = true;
    for (int state = 0; state < space.states() && near; ++state) {
      near = std::abs(space.difference(state, from, point(space, i), own)) < reach;
    }
  }
  if (!near) {
    return false;
  }
  const auto offset = [&](std::size_t k) {
    return space.difference(static_cast<int>(k % space.states()), from, points.data(),
                            scales.data());
  };
  double total = 0;
  for (std::size_t k = 0; k < totals.size(); ++k) {
    total += totals[k] * offset(k);
    if ((k + 1) % space.states() == 0 && std::abs(std::exchange(total, 0)) > 1e-5) {
      return false;
    }
  }
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (sides[i] * offset(i) < -1e-9) {
      return false;
    }
  }
  return true;
}

double Attractor::distance(const StateSpace& space, const double* from) const {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < size(space); ++i) {
    least = std::min(least, space.distance(point(space, i), from, scales_at(space, i)));
  }
  return least;
}

void Attractor::write(Bytes& out) const {
  put_all(out, static_cast<std::uint8_t>(static_cast<std::uint8_t>(kind) | has_scales), period,
          surface, lyapunov, decay, winding, points, radius, capture_score);
  cells.write(out);
  put_all(out, scales, totals, sides);
}

Attractor Attractor::read(ByteReader& in, const StateSpace& space) {
  Attractor a;
  std::uint8_t marked = 0;
  in.get_all(marked, a.period, a.surface, a.lyapunov, a.decay, a.winding, a.points, a.radius,
             a.capture_score);
  a.kind = static_cast<Kind>(marked & ~has_scales);
  a.cells.read(in);
  if ((marked & has_scales) != 0) {
    in.get_all(a.scales, a.totals, a.sides);
    return a;
  }
  double largest = 1;
  for (const double value : a.points) {
    largest = std::max(largest, a.is_periodic() ? std::abs(value) : 0);
  }
  a.scales.assign(space.states(), largest);
  return a;
}

bool same_attractor(const StateSpace& space, const Attractor& a, const Attractor& b,
                    double accuracy) {
  if (a.period != b.period ||
      (a.kind == Attractor::Kind::rest) != (b.kind == Attractor::Kind::rest)) {
    return false;
  }
  if (!a.is_periodic()) {
    return mostly_inside(space, a, b) || mostly_inside(space, b, a);
  }
  return a.distance(space, b.points.data()) <= std::clamp(1000 * accuracy, 1e-6, 0.02);
}

std::vector<kernel::Side> capture_boxes(const StateSpace& space,
                                        std::span<const Attractor> attractors) {
  constexpr double rounding_margin = 1 + 1e-6;
  std::vector<kernel::Side> sides;
  for (const Attractor& attractor : attractors) {
    for (std::size_t i = 0; attractor.is_periodic() && i < attractor.size(space); ++i) {
      for (int state = 0; state < space.states(); ++state) {
        const double centre = attractor.point(space, i)[state];
        const double reach =
            rounding_margin * attractor.radius * attractor.scales_at(space, i)[state];
        sides.push_back({space.is_angle(state) ? StateSpace::shortest_turn(centre) : centre,
                         space.drifts(state) ? HUGE_VAL : reach,
                         space.is_angle(state) ? 2 * std::numbers::pi : 0});
      }
    }
  }
  return sides;
}

void Catalogue::write(Bytes& out) const {
  put_all(out, scales_follow, scales, is_continuum, accuracy, polling_interval,
          has_unexplained_orbits, std::uint64_t{attractors.size()});
  for (const Attractor& attractor : attractors) {
    attractor.write(out);
  }
}

Catalogue Catalogue::read(ByteReader& in, const StateSpace& space) {
  Catalogue catalogue;
  std::uint64_t count = 0;
  in.get(catalogue.accuracy);
  if (catalogue.accuracy == scales_follow) {
    in.get_all(catalogue.scales, catalogue.is_continuum, catalogue.accuracy);
  }
  in.get_all(catalogue.polling_interval, catalogue.has_unexplained_orbits, count);
  while (catalogue.attractors.size() < count) {
    catalogue.attractors.push_back(Attractor::read(in, space));
  }
  catalogue.boxes = capture_boxes(space, catalogue.attractors);
  return catalogue;
}

int next_score(int score, bool inside) {
  constexpr int penalty = 8;
  return inside ? score + 1 : std::max(score - penalty, 0);
}

int Capture::update(const StateSpace& space, std::span<const Attractor> attractors,
                    const double* point, bool on_section, int surface, double radius_factor) {
  for (int a = 0; a < std::ssize(attractors); ++a) {
    const Attractor& attractor = attractors[a];
    if (attractor.kind != Attractor::Kind::rest && (!on_section || surface != attractor.surface)) {
      continue;
    }
    if (attractor.is_periodic()) {
      if (attractor.captures(space, point, radius_factor)) {
        return a;
      }
      continue;
    }
    scores_.resize(attractors.size());
    scores_[a] = next_score(scores_[a], attractor.covers(space, point));
    if (radius_factor * scores_[a] >= attractor.capture_score) {
      return a;
    }
  }
  return -1;
}

int Capture::update(const StateSpace& space, const Catalogue& catalogue, const double* point,
                    bool on_section, int surface) {
  const auto count = static_cast<int>(catalogue.boxes.size()) / space.states();
  return kernel::in_any_box(catalogue.boxes.data(), count, point, space.states()) ||
                 !std::ranges::all_of(catalogue.attractors, &Attractor::is_periodic)
             ? update(space, catalogue.attractors, point, on_section, surface)
             : -1;
}

}  // namespace chaosweep
