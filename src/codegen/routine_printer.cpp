#include "codegen/routine_printer.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <map>

#include <fmt/ranges.h>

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
    case Op::sin:
    case Op::cos: return fmt::format("sine_cosine<{}>({}).{}", in.value != 0, a, in.op == Op::sin ? "sine" : "cosine");
    default: return arity(in.op) == 2 ? fmt::format("{}({}, {})", name, a, b) : fmt::format("{}({})", name, a);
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
    case Code::over: return fmt::format("over({}, k)", values[0]);
    case Code::times: return fmt::format("times({}, k)", values[0]);
    case Code::inner_product: return fmt::format("inner_product(w + {}, w + {}, k)", a, b);
    case Code::inner_square: return fmt::format("inner_square(w + {}, k)", a);
    default: assert(in.code == Code::compute); return print_compute(in, operands);
  }
  // clang-format on
}

bool stores(const Instruction& in) {
  return in.code == Code::output || in.code == Code::store || in.code == Code::store_term;
}

std::string print_target(const Instruction& in, const Operands& operands) {
  return fmt::format("{}[{}{}]", in.code == Code::output ? "out" : "w", operands.numbers[1],
                     in.code == Code::store_term ? " + k" : "");
}

bool loads(const Instruction& in) {
  return in.code == Code::constant || in.code == Code::variable || in.code == Code::argument ||
         in.code == Code::load || in.code == Code::load_term;
}

/// `target` receives the value, if the instruction has one.
std::string print_statement(const Instruction& in, const Operands& operands,
                            const std::string& target) {
  const std::string& value = operands.values[0];
  return stores(in) ? fmt::format("{} = {};", print_target(in, operands), value)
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

/// The arrays that a loop's values lie in, in the order of `arrays` in its source.
enum class Array : std::uint8_t { scratch, slots, terms, constants, variables, argument };

/// An address says where a value lies: it is its index times this, plus its array.
constexpr int address_stride = 8;

int address(Array array, int index) {
  return address_stride * index + static_cast<int>(array);
}

bool is_scratch(int place) {
  return place % address_stride == static_cast<int>(Array::scratch);
}

/// The address of each value. What is loaded is read where it lies, and what is stored is computed
/// into its slot. Other values share the scratch array, so that they stay in the cache.
std::vector<int> addresses_of(const Routine& routine, int& scratch_size) {
  constexpr int none = -1;
  const auto used = [](const Instruction& in, int i) { return std::array{in.a, in.b, in.c}[i]; };
  std::vector<int> addresses(routine.size(), none);
  std::vector<std::size_t> last_use(routine.size());
  for (std::size_t i = 0; i < routine.size(); ++i) {
    const Instruction& in = routine[i];
    for (int k = 0; k < values_used(in); ++k) {
      last_use[used(in, k)] = i;
    }
    static const std::map<Code, Array> arrays{
        {Code::constant, Array::constants}, {Code::variable, Array::variables},
        {Code::argument, Array::argument},  {Code::load, Array::slots},
        {Code::load_term, Array::terms},    {Code::store, Array::slots},
        {Code::store_term, Array::terms}};
    if (loads(in)) {
      addresses[i] = address(arrays.at(in.code), in.a);
    } else if (in.code == Code::output) {
      // The outputs may overwrite the variables.
      addresses[in.a] = routine[in.a].code == Code::variable ? none : addresses[in.a];
    } else if (stores(in) && addresses[in.a] == none) {
      addresses[in.a] = address(arrays.at(in.code), in.b);
    }
  }
  std::vector<int> free;
  int count = 0;
  for (std::size_t i = 0; i < routine.size(); ++i) {
    for (int k = 0; k < values_used(routine[i]); ++k) {
      if (const int value = used(routine[i], k);
          last_use[value] == i && is_scratch(addresses[value])) {
        last_use[value] = 0;
        free.push_back(addresses[value]);
      }
    }
    if (!stores(routine[i]) && addresses[i] == none) {
      addresses[i] = free.empty() ? address(Array::scratch, count++) : free.back();
      free.resize(free.empty() ? 0 : free.size() - 1);
    }
  }
  scratch_size = std::max(scratch_size, count);
  return addresses;
}

/// Whether the instruction would only copy a value to where it lies already.
bool is_in_place(const Instruction& in, int own, const std::vector<int>& addresses) {
  return loads(in) ? !is_scratch(own)
                   : stores(in) && in.code != Code::output &&
                         addresses[in.a] ==
                             address(in.code == Code::store ? Array::slots : Array::terms, in.b);
}

}  // namespace

std::string print_straight(const Routine& routine, const Access& access) {
  std::string text;
  for (std::size_t i = 0; i < routine.size(); ++i) {
    const Instruction& in = routine[i];
    const Operands operands = named(in);
    if (stores(in)) {
      text += fmt::format(
          "    {}{};\n",
          in.code == Code::store_term && access.knows_order ? fmt::format("if (k <= {}) ", in.c)
                                                            : "",
          fmt::format(fmt::runtime(access.store), print_target(in, operands), operands.values[0]));
    } else {
      const std::string value = print_value(in, operands);
      text += fmt::format("    const P v{} = {};\n", i,
                          loads(in) ? fmt::format(fmt::runtime(access.load), value) : value);
    }
  }
  return text;
}

/// A row of the table is the number of its statement, the address of its value, and a, b and c. The
/// table is one string literal, which a compiler reads many times faster than a list of numbers.
std::string print_loop(const Routine& routine, int& scratch_size) {
  const std::vector<int> addresses = addresses_of(routine, scratch_size);
  const Operands from_row{{"row[2]", "row[3]", "row[4]"},
                          {"at(row[2])", "at(row[3])", "at(row[4])"},
                          "literals[row[2]]"};
  std::map<std::string, int> statements;
  std::string rows;
  std::string literals;
  int row_count = 0;
  for (int i = 0, literal_count = 0; i < std::ssize(routine); ++i) {
    const Instruction& in = routine[i];
    if (is_in_place(in, addresses[i], addresses)) {
      continue;
    }
    std::array fields{in.a, in.b, in.c};
    for (int k = 0; k < values_used(in); ++k) {
      fields[k] = addresses[fields[k]];
    }
    if (in.code == Code::literal) {
      fields[0] = literal_count++;
      literals += named(in).literal + ",";
    }
    const auto statement = statements.try_emplace(print_statement(in, from_row, "at(row[1])"),
                                                  static_cast<int>(statements.size()));
    rows += '"';
    for (const int field :
         {statement.first->second, addresses[i], fields[0], fields[1], fields[2]}) {
      fmt::format_to(std::back_inserter(rows), "\\x{:x}", std::max(field, 0));
    }
    rows += "\"\n";
    ++row_count;
  }
  std::string cases;
  for (const auto& [statement, number] : statements) {
    cases += fmt::format("        case {}: {} break;\n", number, statement);
  }
  // A routine has only the arrays that it uses among its arguments.
  constexpr std::array names{"scratch", "w", "w + k", "c", "x", "&t"};
  std::array<const char*, names.size()> arrays{};
  arrays.fill("nullptr");
  arrays[0] = names[0];
  for (const int place : addresses) {
    const int array = std::max(place, 0) % address_stride;
    arrays[array] = names[array];
  }
  return fmt::format(
      "    static constexpr double literals[] = {{{0}0}};\n    static const char32_t rows[] = "
      "U\"\"\n{1};\n"
      "    const P* const arrays[] = {{{2}}};\n"
      "    const auto at = [&](unsigned address) -> P& {{ return const_cast<P&>(arrays[address % "
      "{3}][address / {3}]); }};\n"
      "    for (const char32_t* row = rows; row != rows + {4}; row += 5) {{\n      switch (row[0]) "
      "{{\n{5}"
      "        default: __builtin_unreachable();\n      }}\n    }}\n",
      literals, rows, fmt::join(arrays, ", "), address_stride, 5 * row_count, cases);
}

}  // namespace chaosweep
