#include "codegen/routine_printer.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <map>

#include <fmt/format.h>

namespace chaosweep {
namespace {

/// The texts that stand for an instruction's fields a, b and c, as numbers and as earlier values.
struct Operands {
  std::array<std::string, 3> numbers;
  std::array<std::string, 3> values;
  std::string literal;
};

Operands named(const Instruction& in) {
  const auto value = [](int number) { return fmt::format("v{}", number); };
  return {{std::to_string(in.a), std::to_string(in.b), std::to_string(in.c)},
          {value(in.a), value(in.b), value(in.c)},
          fmt::format("{:a}", in.value)};
}

std::string print_compute(const Instruction& in, const Operands& operands) {
  const std::string_view name = name_of(in.op);
  const auto& [a, b, c] = operands.values;
  // clang-format off
  switch (in.op) {
    case Op::negate: return fmt::format("-{}", a);
    case Op::square: return fmt::format("{0} * {0}", a);
    case Op::add: return fmt::format("{} + {}", a, b);
    case Op::subtract: return fmt::format("{} - {}", a, b);
    case Op::multiply: return fmt::format("{} * {}", a, b);
    case Op::divide: return fmt::format("{} / {}", a, b);
    case Op::fma: return fmt::format("fma({}, {}, {})", a, b, c);
    case Op::mod: return fmt::format("{0} - {1} * floor({0} / {1})", a, b);
    case Op::when: return fmt::format("select(P::of(0) < {}, {}, P::of(0))", a, b);
    case Op::min:
    case Op::max: return fmt::format("{}({}, {})", name, a, b);
    case Op::sin:
    case Op::cos: return fmt::format("sine_cosine<{}>({}).{}", in.value != 0, a, in.op == Op::sin ? "sine" : "cosine");
    case Op::sqrt:
    case Op::abs:
    case Op::sign:
    case Op::floor:
    case Op::binary_exponent:
    case Op::binary_fraction: return fmt::format("{}({})", name, a);
    default: return fmt::format("apply(library, LibraryFunction::{}, {}, {})", name, a, arity(in.op) == 2 ? b : a);
  }
  // clang-format on
}

std::string print_value(const Instruction& in, const Operands& operands) {
  const std::string& a = operands.numbers[0];
  const std::string& b = operands.numbers[1];
  const std::array<std::string, 3>& values = operands.values;
  // clang-format off
  switch (in.code) {
    case Code::literal: return fmt::format("P::of({})", operands.literal);
    case Code::constant: return fmt::format("c[{}]", a);
    case Code::variable: return fmt::format("x[{}]", a);
    case Code::argument: return "t";
    case Code::load: return fmt::format("w[{}]", a);
    case Code::load_term: return fmt::format("w[{} + k]", a);
    case Code::table_term: return fmt::format("P::part_of(tables[{} + k], first)", a);
    case Code::alternate: return fmt::format("k % 2 == 0 ? {} : {}", values[0], values[1]);
    case Code::time_term: return "P::of(k == 1 ? 1 : 0)";
    case Code::over: return fmt::format("S::over({}, k)", values[0]);
    case Code::times: return fmt::format("S::times({}, k)", values[0]);
    case Code::product: return fmt::format("S::product(w + {}, w + {}, k)", a, b);
    case Code::square: return fmt::format("S::square(w + {}, k)", a);
    case Code::quotient_terms: return fmt::format("S::quotient_terms(w + {}, w + {}, k)", a, b);
    case Code::root_terms: return fmt::format("S::root_terms(w + {}, k)", a);
    case Code::chain: return fmt::format("S::chain(w + {}, w + {}, k)", a, b);
    default: assert(in.code == Code::compute); return print_compute(in, operands);
  }
  // clang-format on
}

bool stores(const Instruction& in) {
  return in.code == Code::output || in.code == Code::store || in.code == Code::store_term;
}

/// `target` receives the value, if the instruction has one.
std::string print_statement(const Instruction& in, const Operands& operands,
                            const std::string& target) {
  const std::string& value = operands.values[0];
  if (in.code == Code::store_term) {
    return fmt::format("if (k <= {}) w[{} + k] = {};", operands.numbers[2], operands.numbers[1],
                       value);
  }
  return stores(in) ? fmt::format("{}[{}] = {};", in.code == Code::output ? "out" : "w",
                                  operands.numbers[1], value)
                    : fmt::format("{} = {};", target, print_value(in, operands));
}

/// How many of the fields a, b and c are earlier values.
int values_used(const Instruction& in) {
  if (in.code == Code::compute) {
    return arity(in.op);
  }
  return in.code == Code::alternate
             ? 2
             : (stores(in) || in.code == Code::over || in.code == Code::times ? 1 : 0);
}

/// A place in the scratch array for each value. Places are reused, so that they stay in the cache.
std::vector<int> places_of(const Routine& routine, int& size) {
  const auto used = [](const Instruction& in, int i) { return std::array{in.a, in.b, in.c}[i]; };
  std::vector<std::size_t> last_use(routine.size());
  for (std::size_t i = 0; i < routine.size(); ++i) {
    for (int k = 0; k < values_used(routine[i]); ++k) {
      last_use[used(routine[i], k)] = i;
    }
  }
  std::vector<int> places(routine.size());
  std::vector<int> free;
  int count = 0;
  for (std::size_t i = 0; i < routine.size(); ++i) {
    for (int k = 0; k < values_used(routine[i]); ++k) {
      if (const int value = used(routine[i], k); last_use[value] == i) {
        last_use[value] = 0;
        free.push_back(places[value]);
      }
    }
    if (!stores(routine[i])) {
      places[i] = free.empty() ? count++ : free.back();
      free.resize(free.empty() ? 0 : free.size() - 1);
    }
  }
  size = std::max(size, count);
  return places;
}

}  // namespace

std::string print_value(const Instruction& in) {
  return print_value(in, named(in));
}

std::string print_straight(const std::string& signature, const Routine& routine,
                           const std::string& pack) {
  std::string text =
      "\n  " + signature + " const {\n" + (pack.empty() ? "" : "    using P = " + pack + ";\n");
  for (std::size_t i = 0; i < routine.size(); ++i) {
    text += "    " + print_statement(routine[i], named(routine[i]), fmt::format("const P v{}", i)) +
            "\n";
  }
  return text + "  }\n";
}

/// A row of the table is the number of its statement, the place of its value, and a, b and c.
std::string print_loop(const std::string& signature, const Routine& routine, int& scratch_size) {
  const std::vector<int> places = places_of(routine, scratch_size);
  const Operands from_row{
      {"row[2]", "row[3]", "row[4]"}, {"v[row[2]]", "v[row[3]]", "v[row[4]]"}, "literals[row[2]]"};
  std::map<std::string, int> statements;
  std::string rows;
  std::string literals;
  for (int i = 0, literal_count = 0; i < std::ssize(routine); ++i) {
    const Instruction& in = routine[i];
    std::array fields{in.a, in.b, in.c};
    for (int k = 0; k < values_used(in); ++k) {
      fields[k] = places[fields[k]];
    }
    if (in.code == Code::literal) {
      fields[0] = literal_count++;
      literals += named(in).literal + ",";
    }
    const auto statement = statements.try_emplace(print_statement(in, from_row, "v[row[1]]"),
                                                  static_cast<int>(statements.size()));
    rows += fmt::format("{},{},{},{},{},\n", statement.first->second, places[i], fields[0],
                        fields[1], fields[2]);
  }
  std::string cases;
  for (const auto& [statement, number] : statements) {
    cases += fmt::format("        case {}: {} break;\n", number, statement);
  }
  return fmt::format(
      "\n  {} const {{\n    static constexpr double literals[] = {{{}0}};\n"
      "    static const int rows[] = {{\n{}}};\n    P* const v = scratch;\n"
      "    for (const int* row = rows; row != rows + {}; row += 5) {{\n      switch (row[0]) {{\n{}"
      "        default: __builtin_unreachable();\n      }}\n    }}\n  }}\n",
      signature, literals, rows, 5 * routine.size(), cases);
}

}  // namespace chaosweep
