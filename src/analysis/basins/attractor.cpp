#include "analysis/basins/attractor.hpp"

#include <algorithm>
#include <limits>

namespace chaosweep {
namespace {

bool mostly_inside(const StateSpace& space, const Attractor& guest, const Attractor& host) {
  std::size_t inside = 0;
  for (std::size_t i = 0; i < guest.size(space); ++i) {
    inside += host.cells.contains(guest.point(space, i)) ? 1 : 0;
  }
  return 2 * inside > guest.size(space);
}

}  // namespace

double Attractor::distance(const StateSpace& space, const double* from) const {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t first = 0; first < points.size(); first += space.states()) {
    least = std::min(least, space.distance(&points[first], from));
  }
  return least;
}

void Attractor::write(Bytes& out) const {
  put_all(out, kind, period, surface, lyapunov, decay, winding, points, radius, capture_score);
  cells.write(out);
}

Attractor Attractor::read(ByteReader& in) {
  Attractor a;
  in.get_all(a.kind, a.period, a.surface, a.lyapunov, a.decay, a.winding, a.points, a.radius,
             a.capture_score);
  a.cells.read(in);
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
  return a.distance(space, b.points.data()) <=
         std::clamp(1000 * accuracy, 1e-7, 0.02) * space.scale(b.points.data());
}

void Catalogue::write(Bytes& out) const {
  put_all(out, accuracy, polling_interval, has_unexplained_orbits,
          std::uint64_t{attractors.size()});
  for (const Attractor& attractor : attractors) {
    attractor.write(out);
  }
}

Catalogue Catalogue::read(ByteReader& in) {
  Catalogue catalogue;
  std::uint64_t count = 0;
  in.get_all(catalogue.accuracy, catalogue.polling_interval, catalogue.has_unexplained_orbits,
             count);
  while (catalogue.attractors.size() < count) {
    catalogue.attractors.push_back(Attractor::read(in));
  }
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
      if (attractor.distance(space, point) < radius_factor * attractor.radius) {
        return a;
      }
      continue;
    }
    scores_.resize(attractors.size());
    scores_[a] = next_score(scores_[a], attractor.cells.contains(point));
    if (radius_factor * scores_[a] >= attractor.capture_score) {
      return a;
    }
  }
  return -1;
}

}  // namespace chaosweep
