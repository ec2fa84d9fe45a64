#include "codegen/convolutions.hpp"

#include <map>

namespace chaosweep {

ConvolutionTable hoist_convolutions(Program& program, Routine& routine) {
  ConvolutionTable table{.slots = {}, .sums = program.slots};
  for (const Code code : {Code::inner_product, Code::inner_square}) {
    // In the order of their factors, so that neighbours find those in the cache.
    std::map<std::pair<int, int>, std::vector<Instruction*>> uses;
    for (Instruction& in : routine) {
      if (in.code == code) {
        uses[{in.a, in.b}].push_back(&in);
      }
    }
    for (const auto& [factors, instructions] : uses) {
      table.slots.push_back(factors.first);
      if (code == Code::inner_product) {
        table.slots.push_back(factors.second);
      }
      const int sum = program.allocate(1);
      for (Instruction* in : instructions) {
        *in = {Code::load, sum};
      }
    }
    (code == Code::inner_product ? table.products : table.squares) = static_cast<int>(uses.size());
  }
  program.allocate(table.products);
  return table;
}

}  // namespace chaosweep
