// The Rosenbrock method Rodas5P (Steinebach, BIT 63, 27, 2023): L-stable and stiffly accurate, of
// order 5, with an error estimate and dense output of order 4. It needs no iteration, so all lanes
// do the same work. With W = 1 / (gamma h) - J, stage s solves
//
//   W k_s = f(t + c_s h, x + sum a_sj k_j) + sum C_sj k_j / h + d_s h df/dt.
#pragma once

#include "kernels/math/exponential.hpp"
#include "kernels/steppers/dense.hpp"
#include "kernels/troughs.hpp"

namespace chaosweep::kernel {

struct Rodas5pTableau {
  static constexpr int stages = 8;
  static constexpr double gamma = 0.21193756319429014;
  static constexpr double c[stages] = {
      0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1};
  static constexpr double d[stages] = {gamma, -0.42387512638858027, -0.3384627126235924,
                                       1.8046452872882734, 2.325825639765069};
  /// From row 6 on, each stage adds the one before to its point, and so does the solution.
  static constexpr int rows = 6;
  static constexpr double a[rows][stages] = {
      {0},
      {3},
      {2.849394379747939, 0.45842242204463923},
      {-6.954028509809101, 2.489845061869568, -10.358996098473584},
      {2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
      {-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256,
       0.030198172008377946}};
  static constexpr double coupling[stages][stages] = {
      {0},
      {-14.155112264123755},
      {-17.97296035885952, -2.859693295451294},
      {147.12150275711716, -1.41221402718213, 71.68940251302358},
      {165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
      {24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125,
       -0.6610691825249471},
      {30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783,
       -19.097331116725623, -28.087943162872662},
      {37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047,
       -40.06618937091002, -54.66780262877968, -9.48861652309627}};
  static constexpr double dense[3][stages] = {
      {25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204,
       0.524948541321073, 1.1241088310450404, 0.4272876194431874, -0.17202221070155493},
      {-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796,
       20.176138334709044, 15.98066361424651, -6.789040303419874, -6.710236069923372},
      {11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643,
       -52.072871366152654, -59.78993625266729, -0.15582684282751913, 4.883087185713722}};
};

template <class Model>
class Rosenbrock : public DenseOutput<Model, 4> {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;
  static constexpr bool adaptive = true;
  static constexpr bool implicit = true;

  Rosenbrock(Lanes<Model>& lanes, const Call& call)
      : DenseOutput<Model, 4>(lanes.model),
        factors_(lanes.model.slots),
        stages_(lanes.model.states * Fixed<Tableau::stages>{}),
        point_(lanes.model.variables),
        change_(lanes.model.states),
        first_rates_(lanes.model.states),
        rates_(lanes.model.states),
        last_growth_(lanes.model.states),
        noise_(lanes.model.states),
        lanes_(lanes),
        model_(lanes.model),
        tolerance_(attainable<Real>(call.tolerance)) {}

  void restart() {}
  bool fsal(LaneSet /*rejected*/) const { return true; }
  void prepare_dense_output() {}
  Real rate(int state, int lane) const { return first_rates_[state].get(lane); }

  CHAOSWEEP_APART void try_step(LaneSet /*live*/) {
    const P* x = lanes_.now.variables.data();
    const P time = lanes_.time(lanes_.now);
    P wanted;
    model_.longest_step(x, time, lanes_.constants.data(), &lanes_.next_step, &wanted);
    lanes_.set_step(wanted);
    const P inverse_step = P::of(1) / lanes_.step;
    const P shift = inverse_step * static_cast<Real>(1 / Tableau::gamma);
    model_.factorise(x, time, lanes_.constants.data(), &shift, factors_.data());
    copy(x, model_.variables, point_.data());
    CHAOSWEEP_UNROLL
    for (int s = 0; s < Tableau::stages; ++s) {
      run_stage(s, time, inverse_step);
    }
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      last_growth_[i] = model_.own_depth(i) >= 0 ? rates_[i] / point_[i] : P::of(0);
      change_[i] = change_[i] + stage(Tableau::stages - 1)[i];
      lanes_.trial.variables[i] = x[i] + change_[i];
      interpolate(i);
    }
  }

  /// A stiff state is right at a step's end however long the step is. So the error in its middle is
  /// tested too, where W turns the dense output's defect into that error.
  CHAOSWEEP_APART LaneSet test_error(LaneSet /*live*/) {
    P* const defect = stage(0);
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      const P* a = this->polynomial_of(i);
      point_[i] = horner(a, 4, P::of(0.5), a[4]);
      defect[i] = fma(a[4], P::of(0.5), fma(a[3], P::of(0.75), a[1] + a[2])) / lanes_.step;
    }
    evaluate(fma(lanes_.step, P::of(0.5), lanes_.time(lanes_.now)));
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      defect[i] = rates_[i] - defect[i];
    }
    solve(defect);
    // W damps the rounding in the rates as it does any other change in them.
    model_.rate_sizes(lanes_.now.variables.data(), lanes_.time(lanes_.now), lanes_.constants.data(),
                      noise_.data());
    solve(noise_.data());
    P squares = P::of(0);
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      P error = state_error(i, defect[i]);
      if (model_.own_depth(i) >= 0) {
        follow_vanished(i, error);
      }
      squares = fma(error, error, squares);
    }
    P error = sqrt(squares);
    if (model_.events > 0) {
      error = error + this->interpolate_events(lanes_) * (1 / tolerance_);
    }
    return lanes_.adapt_step(error, Real(-1) / 5, 5);
  }

 private:
  using Tableau = Rodas5pTableau;

  CHAOSWEEP_INLINE P* stage(int s) { return &stages_[s * model_.states]; }

  CHAOSWEEP_APART void evaluate(const P& time) {
    model_.rates(point_.data(), time, lanes_.constants.data(), rates_.data());
  }

  CHAOSWEEP_APART void solve(P* values) {
    model_.solve(values, lanes_.step, lanes_.constants.data(), factors_.data(), values);
  }

  CHAOSWEEP_INLINE P weighted(const double* weights, int count, int state) {
    P sum = P::of(0);
    CHAOSWEEP_UNROLL
    for (int s = 0; s < count; ++s) {
      sum = fma(stage(s)[state], P::of(static_cast<Real>(weights[s])), sum);
    }
    return sum;
  }

  /// The model's factors begin with df/dt.
  CHAOSWEEP_INLINE void run_stage(int s, const P& time, const P& inverse_step) {
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      change_[i] = s < Tableau::rows ? weighted(Tableau::a[s], s, i) : change_[i] + stage(s - 1)[i];
      point_[i] = lanes_.now.variables[i] + change_[i];
    }
    evaluate(fma(lanes_.step, P::of(static_cast<Real>(Tableau::c[s])), time));
    if (s == 0) {
      copy(rates_.data(), model_.states, first_rates_.data());
    }
    const P share = lanes_.step * static_cast<Real>(Tableau::d[s]);
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      stage(s)[i] = fma(weighted(Tableau::coupling[s], s, i), inverse_step,
                        fma(share, factors_[i], rates_[i]));
    }
    solve(stage(s));
  }

  /// x(u) = x + u (change + (1 - u) (q0 + u (q1 + u q2))), multiplied out.
  CHAOSWEEP_INLINE void interpolate(int state) {
    P* a = this->polynomial_of(state);
    a[0] = lanes_.now.variables[state];
    P before = -change_[state];
    CHAOSWEEP_UNROLL
    for (int k = 0; k < 3; ++k) {
      const P term = weighted(Tableau::dense[k], Tableau::stages, state);
      a[k + 1] = term - before;
      before = term;
    }
    a[4] = -before;
  }

  CHAOSWEEP_INLINE P state_error(int state, const P& in_the_middle) {
    // The tableau's large weights magnify the rounding.
    const P noise = abs(noise_[state]) * (256 * Format<Real>::epsilon / tolerance_);
    const P ends = max(abs(lanes_.now.variables[state]), abs(lanes_.trial.variables[state]));
    const P size = ends + select(noise < P::of(Format<Real>::huge), noise, P::of(0));
    return (abs(stage(Tableau::stages - 1)[state]) + abs(in_the_middle)) * lanes_.counts(state) *
           lanes_.weight(state, size) * (1 / tolerance_);
  }

  /// A state that has fallen below the range of a double obeys x' = g x, and no step could both
  /// follow it and be long. There its logarithm is integrated, by Simpson's rule.
  CHAOSWEEP_INLINE void follow_vanished(int state, P& error) {
    const P depth = lanes_.now.variables[model_.own_depth(state)];
    if (lanes_within(P::of(vanished_depth<Real>), depth) != 0) [[unlikely]] {
      const P start = lanes_.now.variables[state];
      const P middle = rates_[state] / point_[state] * lanes_.step;
      const P growth =
          fma(first_rates_[state] / start + last_growth_[state], lanes_.step, middle * Real(4)) *
          (Real(1) / 6);
      const P lift = log(P::of(Format<Real>::lift));
      const P lifts = floor(-growth / lift);
      const P deep = min(depth, depth + lifts) - vanished_depth<Real>;
      const auto stays = P::of(0) <= deep;
      lanes_.trial.variables[state] =
          select(stays, start * exp(min(fma(lifts, lift, growth), P::of(0))),
                 lanes_.trial.variables[state]);
      lanes_.trial.variables[model_.own_depth(state)] = select(stays, depth + lifts, depth);
      for (int k = 1; k <= 4; ++k) {
        P& coefficient = this->polynomial_of(state)[k];
        coefficient = select(stays, P::of(0), coefficient);
      }
      // On its way up, the usual test would take a long step for a decay.
      const P usual = select(P::of(vanished_depth<Real>) <= depth, max(growth, error), error);
      error = select(stays, abs(growth - middle) / (abs(growth) + Real(1)) * Real(1e4), usual);
    }
  }

  Packs<Model, decltype(Model::slots)> factors_;
  Packs<Model, decltype(Model::states * Fixed<Tableau::stages>{})> stages_;
  Packs<Model, decltype(Model::variables)> point_;
  Packs<Model, decltype(Model::states)> change_;
  Packs<Model, decltype(Model::states)> first_rates_;
  Packs<Model, decltype(Model::states)> rates_;
  Packs<Model, decltype(Model::states)>
      last_growth_;  ///< The rate over the state, at the last stage.
  Packs<Model, decltype(Model::states)> noise_;
  Lanes<Model>& lanes_;
  const Model& model_;
  Real tolerance_;
};

}  // namespace chaosweep::kernel
