#include "flow/kernel_flow.hpp"

#include <algorithm>

#include "flow/interpreter.hpp"
#include "flow/process.hpp"

namespace chaosweep {
namespace {

/// Beyond this many vector operations, straight-line code takes too long to compile.
constexpr double most_unrolled = 5000;
/// The series of all vectors in flight should stay in the first-level cache.
constexpr int cache_bytes = 32 * 1024;

struct alignas(64) CacheLine {
  std::byte bytes[64];
};

}  // namespace

KernelFlow::KernelFlow(System system, const Settings& settings)
    : Flow(std::move(system), settings),
      program_(lower(this->system(), settings)),
      operations_(operation_count(program_)),
      library_(choose_isa("").library) {
  set_constants(program_.constants);
}

Shape KernelFlow::shape_for(const Isa& isa, std::int64_t orbits) const {
  const int real_bytes = settings().single ? 4 : 8;
  Shape shape{.width = std::max(isa.vector_bytes / real_bytes, 1), .vectors = 4, .unrolled = true};
  const int working_set = (program_.slots + 8 * program_.states) * shape.width * real_bytes;
  shape.vectors = std::clamp(cache_bytes / working_set, 2, isa.registers >= 32 ? 4 : 3);
  shape.vectors = static_cast<int>(std::min<std::int64_t>(shape.vectors, (orbits - 1) / shape.width + 1));
  shape.unrolled = operations_ * shape.vectors <= most_unrolled;
  if (!environment_value("CW_V").empty()) shape.vectors = std::stoi(environment_value("CW_V")); //TUNE
  if (!environment_value("CW_U").empty()) shape.unrolled = std::stoi(environment_value("CW_U")); //TUNE
  return shape;
}

void KernelFlow::compile(const Isa& isa, const Shape& shape) {
  code_ = load_kernel(source(shape), isa, "chaosweep_kernel");
  library_ = isa.library;
}

void KernelFlow::advance(kernel::Call& call) const {
  call.library = library_;
  if (code_.function == nullptr) {
    interpret(program_, call);
    return;
  }
  const auto entry = reinterpret_cast<Entry>(code_.function);
  thread_local std::vector<CacheLine> workspace;
  workspace.resize(std::max(workspace.size(), entry(nullptr, nullptr) / sizeof(CacheLine) + 1));
  entry(&call, workspace.data());
}

std::int64_t KernelFlow::usual_budget() const {
  const double affordable = code_.function == nullptr || !cpu_has_fma() ? 2e6 : 4e7;
  return static_cast<std::int64_t>(affordable / operations_) + 1;
}

}  // namespace chaosweep
