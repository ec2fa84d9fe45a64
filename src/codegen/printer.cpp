#include "codegen/printer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/routine_printer.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

/// Beyond this many instructions, straight-line code takes a compiler seconds, and outgrows the
/// instruction cache.
constexpr std::size_t longest_straight = 1000;
/// Beyond this many states, the stepper's loops over them are not unrolled.
constexpr int most_unrolled_states = 16;

/// Prints each routine in the form that suits its length.
class Routines {
 public:
  explicit Routines(bool may_loop) : may_loop_(may_loop) {}

  bool loops(const Routine& routine) const {
    return may_loop_ && routine.size() > longest_straight;
  }
  int scratch_size() const { return scratch_size_; }

  /// `form` comes before the signature of a straight-line routine.
  std::string print(const std::string& form, const std::string& signature, const Routine& routine,
                    const std::string& pack = "") {
    return loops(routine) ? print_loop((pack.empty() ? "" : "template <class Q> ") +
                                           std::string(apart) + signature,
                                       routine, scratch_size_)
                          : print_straight(form + signature, routine, pack);
  }

  static constexpr const char* inlined = "CHAOSWEEP_INLINE ";
  static constexpr const char* apart = "[[gnu::noinline]] ";

 private:
  bool may_loop_;
  int scratch_size_ = 0;
};

/// Compilers take a time quadratic in a routine's length. One this long has enough independent work
/// in one vector, so it becomes a function of its own that loops over them.
constexpr std::size_t longest_inlined = 200;

/// A routine on a part of each pack. `load` and `store` are formats: {0} is an element of an array,
/// and {1} the value to put there.
std::string print_in_part(const Routine& routine, std::string_view load, std::string_view store) {
  std::string text;
  for (std::size_t i = 0; i < routine.size(); ++i) {
    const Instruction& in = routine[i];
    if (in.code == Code::output) {
      text +=
          "      " +
          fmt::format(fmt::runtime(store), fmt::format("out[{}]", in.b), fmt::format("v{}", in.a)) +
          ";\n";
    } else {
      const bool computed = in.code == Code::literal || in.code == Code::compute;
      text += fmt::format(
          "      const P v{} = {};\n", i,
          computed ? print_value(in) : fmt::format(fmt::runtime(load), print_value(in)));
    }
  }
  return text;
}

std::string print_correction(Routines& routines, const Routine& routine, const Shape& shape) {
  const std::string signature =
      "void correct(const P* x, const P& t, const P* c, const P* w, P* out)";
  if (routine.size() <= longest_inlined || routines.loops(routine)) {
    return routines.print(Routines::inlined, signature, routine);
  }
  return fmt::format(
      "\n  [[gnu::noinline]] {} const {{\n    using P = Pack<Model::P::Real, {}, 1>;\n"
      "    CHAOSWEEP_ROLL for (int i = 0; i < {}; ++i) {{\n{}    }}\n  }}\n",
      signature, shape.width, shape.vectors,
      print_in_part(routine, "P::part_of({0}, i)", "{1}.put_into({0}, i)"));
}

/// An event fires in one lane at a time.
std::string print_assignments(const Program& program) {
  std::string text =
      "\n  void assign(int event, int lane, P* x, P::Real t, const P* c, const P::Real* w) const "
      "{\n"
      "    P* out = x;\n    using P = Pack<Model::P::Real, 1, 1>;\n";
  for (std::size_t e = 0; e < program.assignments.size(); ++e) {
    if (!program.assignments[e].empty()) {
      text += fmt::format("    if (event == {}) {{\n{}    }}\n", e,
                          print_in_part(program.assignments[e], "P::of(in_lane({0}, lane))",
                                        "{0}.set(lane, {1}.get(0))"));
    }
  }
  return text + "  }\n";
}

std::string print_table(std::string_view type, std::string_view name,
                        std::vector<std::string> items) {
  items.emplace_back("{}");  // An array may not be empty.
  return fmt::format(
      "  static constexpr {0} {1}_table[] = {{{2}}};\n"
      "  static constexpr {0} {1}(int i) {{ return {1}_table[i]; }}\n",
      type, name, join(items));
}

std::string print_table(std::string_view name, const std::vector<int>& numbers) {
  std::vector<std::string> items;
  items.reserve(numbers.size());
  for (const int number : numbers) {
    items.push_back(std::to_string(number));
  }
  return print_table("int", name, items);
}

std::string print_sizes(const Program& program) {
  std::string text;
  for (const auto& [name, size] : std::initializer_list<std::pair<const char*, std::size_t>>{
           {"states", program.states},
           {"variables", program.variables},
           {"angles", program.angles.size()},
           {"constants", program.constants.size()},
           {"events", program.events.size()},
           {"groups", program.group_starts.size() - 1},
           {"first_depth", program.first_depth},
           {"pulse_tests", program.pulse_tests},
           {"slots", program.slots}}) {
    text += fmt::format("  static constexpr Fixed<{}> {}{{}};\n", size, name);
  }
  const auto flags = [&](const std::vector<int>& members) {
    std::vector<int> by_state(program.states);
    for (const int state : members) {
      by_state[state] = 1;
    }
    return by_state;
  };
  std::vector<std::string> events;
  for (const kernel::EventRule& event : program.events) {
    events.push_back(fmt::format(
        "{{Outcome({}), {}, {}, {}, {}, {}, {}}}", static_cast<int>(event.outcome), event.side,
        event.direction, event.condition, event.label, event.ignores_jitter, event.controls_step));
  }
  return text +
         fmt::format(
             "  static constexpr int surface = {};\n  static constexpr bool periodic = {};\n"
             "  static constexpr bool cuts_steps = {};\n  static constexpr bool continuous_steps = "
             "{};\n",
             program.surface, program.periodic, program.cuts_steps, program.continuous_steps) +
         print_table("angle", program.angles) + print_table("is_angle", flags(program.angles)) +
         print_table("is_bounded", flags(program.bounded)) +
         print_table("scale_constant", program.scale_constants) +
         print_table("grouped_state", program.grouped_states) +
         print_table("group_start", program.group_starts) +
         print_table("velocity_of", program.velocities) + print_table("EventRule", "event", events);
}

/// The orders from 1 up, for a few vectors at a time. Their series then stay in registers, and only
/// those that the stepper reads go back to memory. Vectors with no orbit are passed over.
std::string print_unrolled(const Program& program, const Shape& shape, int together) {
  const int order = program.order;
  std::string text = fmt::format(
      "    using Part = Pack<P::Real, {0}, {1}>;\n"
      "    CHAOSWEEP_ROLL for (int i = 0; i < {2}; i += {1}) {{\n"
      "      if ((live >> i * {0} & ((LaneSet{{1}} << Part::lanes) - 1)) == 0) continue;\n"
      "      Part some_c[constants + 1], some_w[slots];\n",
      shape.width, together, shape.vectors);
  for (std::size_t i = 0; i < program.constants.size(); ++i) {
    text += fmt::format("      some_c[{0}] = Part::part_of(c[{0}], i);\n", i);
  }
  std::vector<char> written(program.slots);
  for (const Instruction& in : program.middle_order) {
    for (int k = 1; in.code == Code::store_term && k <= in.c; ++k) {
      written[in.b + k] = 1;
    }
  }
  for (int slot = 0; slot < program.slots; ++slot) {
    const bool has_order_zero = std::ranges::any_of(program.order_zero, [&](const Instruction& in) {
      return in.code == Code::store && in.b == slot;
    });
    if (written[slot] == 0) {
      text += fmt::format(
          "      some_w[{}] = {};\n", slot,
          has_order_zero ? fmt::format("Part::part_of(w[{}], i)", slot) : "Part::of(0)");
    }
  }
  std::vector<char> wanted(program.slots);
  for (const std::vector<int>* slots :
       {&program.state_slots, &program.event_slots, &program.limit_slots}) {
    for (const int slot : *slots) {
      wanted[slot] = 1;
    }
  }
  for (int k = 1; k <= order; ++k) {
    text += fmt::format("      {}(some_c, some_w, {}, w, i);\n",
                        k < order ? "middle_order" : "last_order", k);
    for (int slot = 0; slot < program.slots; ++slot) {
      if (wanted[slot] != 0 && written[slot + k] != 0) {
        text += fmt::format("      some_w[{0}].put_into(w[{0}], i);\n", slot + k);
      }
    }
  }
  return text + "    }\n";
}

std::string print_orders(const Program& program, const Shape& shape) {
  const auto function = [](std::string_view name, const std::string& body) {
    return fmt::format(
        "\n  [[gnu::noinline]] void {}(const P* __restrict c, P* __restrict w, LaneSet live) const "
        "{{\n{}  }}\n",
        name, body);
  };
  if (!shape.unrolled) {
    return function(
        "compute_higher_orders",
        "    CHAOSWEEP_ROLL for (int k = 1; k < order; ++k) middle_order(c, w, k, w, 0);\n"
        "    last_order(c, w, order, w, 0);\n");
  }
  if (!shape.pairs) {
    return function("compute_higher_orders", print_unrolled(program, shape, 1));
  }
  return function("orders_singly", print_unrolled(program, shape, 1)) +
         function("orders_in_pairs", print_unrolled(program, shape, 2)) +
         "\n  CHAOSWEEP_INLINE void compute_higher_orders(const P* c, P* w, LaneSet live) const {\n"
         "    pairs ? orders_in_pairs(c, w, live) : orders_singly(c, w, live);\n  }\n";
}

std::string print_series(Routines& routines, const Program& program, const Shape& shape) {
  const int order = program.order;
  const std::string arrays = "const P* __restrict c, P* __restrict w";
  const std::string one_order = "(const Q* c, Q* w, int k, const Model::P* tables, int first)";
  const std::string any_pack = "template <class Q>\n  CHAOSWEEP_INLINE ";
  return fmt::format(
             "  using S = Series<{}>;\n  static constexpr int order = {};\n"
             "  static constexpr int derivative_slot = {};\n",
             shape.unrolled, order, program.derivative_slot) +
         print_table("state_slot", program.state_slots) +
         print_table("integrand_of", program.integrands) +
         print_table("rate_slot", program.rate_slots) +
         print_table("event_slot", program.event_slots) +
         print_table("event_size_slot", program.event_size_slots) +
         print_table("event_rate_slot", program.event_rate_slots) +
         routines.print(Routines::apart, "void tabulate(" + arrays + ")", program.tabulate) +
         routines.print(Routines::apart, "void compute_time_functions(const P& t, " + arrays + ")",
                        program.time_functions) +
         print_correction(routines, program.correct, shape) +
         routines.print(
             Routines::apart,
             "void compute_order_zero(const P* __restrict x, const P& t, " + arrays + ")",
             program.order_zero) +
         routines.print(any_pack, "void middle_order" + one_order, program.middle_order, "Q") +
         routines.print(any_pack, "void last_order" + one_order, program.last_order, "Q") +
         print_orders(program, shape) +
         routines.print(Routines::inlined,
                        "void limit_step(const P* c, const P* w, const P& t, P* out)",
                        program.limit);
}

constexpr const char* with_step = "(const P* x, const P& t, const P* c, const P* w, P* out)";

std::string print_samplers(Routines& routines, const Program& program) {
  const std::string arguments = "(const P* x, const P& t, const P* c, P* out)";
  return routines.print(Routines::inlined, "void rates" + arguments, program.rates) +
         routines.print(Routines::inlined, "void event_values" + arguments, program.event_values) +
         routines.print(Routines::inlined, "void event_sizes" + arguments, program.event_sizes) +
         routines.print(Routines::inlined, std::string("void longest_step") + with_step,
                        program.longest_step);
}

std::string print_model(const Program& program, const Shape& shape, std::string_view header,
                        bool single_precision, bool may_loop) {
  Routines routines(may_loop);
  const std::string members =
      fmt::format(
          "{}#include \"kernels/entry.hpp\"\n#include \"kernels/{}.hpp\"\n\n"
          "namespace chaosweep::kernel {{\nnamespace {{\n\nstruct Model {{\n"
          "  using P = Pack<{}, {}, {}>;\n  Library library;\n  bool pairs;\n  P* scratch;\n",
          program.states > most_unrolled_states ? "#define CHAOSWEEP_MANY_STATES\n" : "", header,
          single_precision ? "float" : "double", shape.width, shape.vectors) +
      print_sizes(program) +
      (program.order > 0 ? print_series(routines, program, shape)
                         : print_samplers(routines, program)) +
      routines.print(Routines::inlined,
                     "void post_step(const P* x, const P& t, const P* c, P* out)",
                     program.post_step) +
      routines.print(Routines::apart, "void rate_sizes(const P* x, const P& t, const P* c, P* out)",
                     program.rate_sizes) +
      routines.print(Routines::inlined, std::string("void test_pulses") + with_step,
                     program.test_pulses) +
      print_assignments(program);
  return fmt::format("{}\n  static constexpr int scratch_size = {};\n}};\n\n}}  // namespace\n\n",
                     members, routines.scratch_size());
}

}  // namespace

std::string print_kernel(const Program& program, const StepperChoice& stepper, const Shape& shape) {
  return print_model(program, shape, fmt::format("steppers/{}", stepper.header),
                     stepper.single_precision, true) +
         fmt::format(
             "extern \"C\" unsigned long chaosweep_kernel(Call* call, void* memory) {{\n"
             "  return enter<Model, {}>(call, memory);\n}}\n\n}}  // namespace chaosweep::kernel\n",
             stepper.type);
}

std::string print_rates(const Program& program) {
  return print_model(program, {}, "math/functions", false, false) +
         "extern \"C\" void chaosweep_rates(const Model::P* x, double t, const Model::P* c, "
         "Model::P* out,\n"
         "                                Library library) {\n"
         "  Model{library, false}.rates(x, Model::P::of(t), c, out);\n"
         "}\n\n}  // namespace chaosweep::kernel\n";
}

}  // namespace chaosweep
