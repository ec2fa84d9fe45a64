// Forced inlining and unrolling gain nothing with sizes known only at run time.
#define CHAOSWEEP_PLAIN_LOOPS

#include "flow/interpreter.hpp"

#include <algorithm>
#include <cassert>
#include <memory>

#include "flow/library.hpp"
#include "kernels/driver.hpp"
#include "kernels/fixed_step.hpp"
#include "kernels/runge_kutta.hpp"
#include "kernels/taylor.hpp"

namespace chaosweep::kernel {

template <class T>
struct Buffer<T, int> : std::vector<T> {
  explicit Buffer(int size) : std::vector<T>(size) {}
};

namespace {

template <class Real>
class InterpretedModel {
 public:
  /// Eight lanes share the cost of decoding an instruction.
  using P = Pack<Real, 16 / sizeof(Real), sizeof(Real) / 2>;

  InterpretedModel(const Program& program, Library library)
      : states(program.states),
        variables(program.variables),
        angles(static_cast<int>(program.angles.size())),
        constants(static_cast<int>(program.constants.size())),
        events(static_cast<int>(program.events.size())),
        slots(program.slots),
        order(program.settings.order),
        derivative_slot(program.derivative_slot),
        surface(program.surface),
        periodic(program.periodic),
        switches(program.switches),
        seamless(program.seamless),
        program_(program),
        library_(library) {}

  int angle(int i) const { return program_.angles[i]; }
  bool is_angle(int i) const { return std::ranges::count(program_.angles, i) > 0; }
  int velocity_of(int i) const { return program_.velocities[i]; }
  EventShape event(int i) const { return program_.events[i]; }
  int state_slot(int i) const { return program_.state_slots[i]; }
  int integrand_of(int i) const { return program_.integrands[i]; }
  int rate_slot(int i) const { return program_.rate_slots[i]; }
  int event_rate_slot(int i) const { return program_.event_rate_slots[i]; }
  int event_slot(int i) const { return program_.event_slots[i]; }

  void rates(const P* x, const P& t, const P* c, P* out) const {
    run(program_.rates, {x, &t, c, nullptr, out});
  }
  void event_values(const P* x, const P& t, const P* c, P* out) const {
    run(program_.event_values, {x, &t, c, nullptr, out});
  }
  void settle(const P* x, const P& t, const P* c, P* out) const {
    run(program_.settle, {x, &t, c, nullptr, out});
  }
  void tabulate(const P* c, P* w) const { run(program_.tabulate, {nullptr, nullptr, c, w, w}); }
  void read_clock(const P& t, const P* c, P* w) const {
    run(program_.clock, {nullptr, &t, c, w, w});
  }
  void correct(const P* x, const P& t, const P* c, const P* w, P* out) const {
    run(program_.correct, {x, &t, c, w, out});
  }
  void open_series(const P* x, const P& t, const P* c, P* w) const {
    run(program_.open, {x, &t, c, w, w});
  }
  void limit_step(const P* c, const P* w, const P& step, P* out) const {
    run(program_.limit, {nullptr, &step, c, w, out});
  }

  void raise_series(const P* c, P* w, LaneSet /*live*/) const {
    for (int k = 1; k <= order; ++k) {
      run(k < order ? program_.raise : program_.close, {nullptr, nullptr, c, w, w, k});
    }
  }

  int states;
  int variables;
  int angles;
  int constants;
  int events;
  int slots;
  int order;
  int derivative_slot;
  int surface;
  bool periodic;
  bool switches;
  bool seamless;

 private:
  struct Frame {
    const P* x;
    const P* argument;
    const P* c;
    const P* w;
    P* out;
    int k = 0;
  };

  [[gnu::noinline]] void run(const Routine& routine, const Frame& frame) const {
    values_.resize(std::max(values_.size(), routine.size()));
    for (std::size_t i = 0; i < routine.size(); ++i) {
      const Instruction& in = routine[i];
      if (in.code == Code::output || in.code == Code::store) {
        frame.out[in.b] = values_[in.a];
      } else if (in.code != Code::store_term) {
        values_[i] = value(in, frame);
      } else if (frame.k <= in.c) {
        frame.out[in.b + frame.k] = values_[in.a];
      }
    }
  }

  P value(const Instruction& in, const Frame& frame) const {
    using S = Series<false>;
    const P* w = frame.w;
    const int k = frame.k;
    // clang-format off
    switch (in.code) {
      case Code::literal: return P::of(static_cast<Real>(in.value));
      case Code::constant: return frame.c[in.a];
      case Code::variable: return frame.x[in.a];
      case Code::argument: return *frame.argument;
      case Code::load: return w[in.a];
      case Code::load_term:
      case Code::table_term: return w[in.a + k];
      case Code::alternate: return values_[k % 2 == 0 ? in.a : in.b];
      case Code::time_term: return P::of(k == 1 ? 1 : 0);
      case Code::over: return S::over(values_[in.a], k);
      case Code::times: return S::times(values_[in.a], k);
      case Code::product: return S::product(w + in.a, w + in.b, k);
      case Code::square: return S::square(w + in.a, k);
      case Code::quotient_terms: return S::quotient_terms(w + in.a, w + in.b, k);
      case Code::root_terms: return S::root_terms(w + in.a, k);
      case Code::chain: return S::chain(w + in.a, w + in.b, k);
      default: assert(in.code == Code::compute); return operate(in, values_[in.a], values_[in.b]);
    }
    // clang-format on
  }

  P operate(const Instruction& in, const P& a, const P& b) const {
    // clang-format off
    switch (in.op) {
      case Op::negate: return -a;
      case Op::square: return a * a;
      case Op::add: return a + b;
      case Op::subtract: return a - b;
      case Op::multiply: return a * b;
      case Op::divide: return a / b;
      case Op::fma: return fma(a, b, values_[in.c]);
      case Op::mod: return a - b * floor(a / b);
      case Op::min: return min(a, b);
      case Op::max: return max(a, b);
      case Op::sqrt: return sqrt(a);
      case Op::abs: return abs(a);
      case Op::sign: return sign(a);
      case Op::floor: return floor(a);
      case Op::binary_exponent: return binary_exponent(a);
      case Op::binary_fraction: return binary_fraction(a);
      default: break;
    }
    // clang-format on
    if (in.op == Op::sin || in.op == Op::cos) {
      const SineCosine<P> both = in.value != 0 ? sine_cosine<true>(a) : sine_cosine<false>(a);
      return in.op == Op::sin ? both.sine : both.cosine;
    }
    const auto function = std::ranges::find(library_ops, in.op) - std::begin(library_ops);
    return apply(library_, static_cast<LibraryFunction>(function), a, b);
  }

  const Program& program_;
  Library library_;
  mutable std::vector<P> values_;
};

template <class Real, template <class> class Stepper>
void drive(const Program& program, Call& call) {
  using Model = InterpretedModel<Real>;
  const Model model(program, call.library);
  std::make_unique<Driver<Model, Stepper<Model>>>(model, call)->run();
}

template <class Real>
void drive(const Program& program, Call& call) {
  // clang-format off
  switch (program.settings.method) {
    case Method::taylor: return drive<Real, Taylor>(program, call);
    case Method::dop853: return drive<Real, Dop853>(program, call);
    case Method::dopri5: return drive<Real, Dopri5>(program, call);
    case Method::rk4: return drive<Real, Rk4>(program, call);
    case Method::verlet: return drive<Real, Verlet>(program, call);
    default: return drive<Real, Yoshida6>(program, call);
  }
  // clang-format on
}

}  // namespace
}  // namespace chaosweep::kernel

namespace chaosweep {

void interpret(const Program& program, kernel::Call& call) {
  if (program.settings.single) {
    kernel::drive<float>(program, call);
  } else {
    kernel::drive<double>(program, call);
  }
}

}  // namespace chaosweep
