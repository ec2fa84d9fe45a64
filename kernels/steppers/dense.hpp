// Dense output for the steppers other than Taylor's: polynomials in the step's fraction, for the
// states and, by interpolation along those, for the event functions.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/math/series.hpp"

namespace chaosweep::kernel {

template <class Model, int Degree>
class DenseOutput {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;

  explicit DenseOutput(const Model& model)
      : states_(model.states * Fixed<Degree + 1>{}),
        events_(model.events * Fixed<nodes>{}),
        values_(model.events),
        sizes_(model.events),
        point_(model.variables) {}

  Real state_at(int state, int lane, Real /*elapsed*/, Real fraction) const {
    const P* polynomial = &states_[state * (Degree + 1)];
    Real sum = polynomial[Degree].get(lane);
    for (int k = Degree - 1; k >= 0; --k) {
      sum = fma(sum, fraction, polynomial[k].get(lane));
    }
    return sum;
  }

  static constexpr auto event_degree() { return Fixed<nodes - 1>{}; }
  const P& event(int e, int k) const { return events_[e * nodes + k]; }
  const P& event_size(int e) const { return sizes_[e]; }

 protected:
  P* polynomial_of(int state) { return &states_[state * (Degree + 1)]; }

  /// Interpolates the event functions. Returns the largest relative error of a nonlinear one.
  CHAOSWEEP_APART P interpolate_events(const Lanes<Model>& lanes) {
    const Model& model = lanes.model;
    for (int i = model.states; i < model.variables; ++i) {
      point_[i] = lanes.now.variables[i];
    }
    const P time = lanes.time(lanes.now);
    model.event_sizes(lanes.now.variables.data(), time, lanes.constants.data(), sizes_.data());
    for (int j = 0; j < nodes; ++j) {
      for (int i = 0; i < model.states; ++i) {
        point_[i] = horner(polynomial_of(i), Degree, P::of(node[j]), polynomial_of(i)[Degree]);
      }
      model.event_values(point_.data(), fma(lanes.step, P::of(node[j]), time),
                         lanes.constants.data(), values_.data());
      for (int e = 0; e < model.events; ++e) {
        events_[e * nodes + j] = values_[e];
      }
    }
    P error = P::of(0);
    for (int e = 0; e < model.events; ++e) {
      P* a = &events_[e * nodes];
      const P size = max(sizes_[e], max(abs(a[0]), abs(a[nodes - 1]))) + Format<Real>::tiny;
      to_monomials(a);
      if (model.event(e).controls_step) {
        error = error + abs(a[nodes - 1]) * last_term_size / size;
      }
    }
    return error;
  }

 private:
  static constexpr int nodes = 9;
  /// Chebyshev's extreme points on [0, 1], and the maximum there of the monic Chebyshev polynomial
  /// of degree 8.
  static constexpr Real node[nodes] = {
      0,         Real(0.03806023374435662), Real(0.14644660940672624), Real(0.30865828381745514),
      Real(0.5), Real(0.6913417161825449),  Real(0.8535533905932737),  Real(0.9619397662556434),
      1};
  static constexpr Real last_term_size = Real(0x1p-15);

  /// Values at the nodes to Newton's divided differences, and those to monomial coefficients.
  static void to_monomials(P* a) {
    for (int pass = 1; pass < nodes; ++pass) {
      for (int j = nodes - 1; j >= pass; --j) {
        a[j] = (a[j] - a[j - 1]) * (1 / (node[j] - node[j - pass]));
      }
    }
    for (int pass = nodes - 2; pass > 0; --pass) {
      for (int j = pass; j < nodes - 1; ++j) {
        a[j] = fma(a[j + 1], P::of(-node[pass]), a[j]);
      }
    }
  }

  Packs<Model, decltype(Model::states * Fixed<Degree + 1>{})> states_;
  Packs<Model, decltype(Model::events * Fixed<nodes>{})> events_;
  Packs<Model, decltype(Model::events)> values_;
  Packs<Model, decltype(Model::events)> sizes_;
  Packs<Model, decltype(Model::variables)> point_;
};

}  // namespace chaosweep::kernel
