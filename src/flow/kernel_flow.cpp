#include "flow/kernel_flow.hpp"

#include <algorithm>

#include "flow/interpreter.hpp"

namespace chaosweep {
namespace {

/// Beyond this many operations a step, straight-line code outgrows the decoded-instruction cache,
/// and loops are faster as well as quicker to compile.
constexpr double most_unrolled = 2000;
/// Up to this many, the series of two vectors at once nearly fit 32 registers.
constexpr double most_paired = 700;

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
  Shape shape{.width = std::max(isa.vector_bytes / real_bytes, 1),
              .unrolled = operations_ <= most_unrolled};
  const bool taylor = settings().method == Method::taylor;
  const bool small = operations_ <= most_paired;
  const int wanted = small ? (taylor ? 4 : 3) : 2;
  shape.vectors = static_cast<int>(std::min<std::int64_t>(wanted, (orbits - 1) / shape.width + 1));
  shape.pairs = small && isa.registers >= 32 && shape.vectors % 2 == 0;
  return shape;
}

void KernelFlow::compile(const Isa& isa, const Shape& shape, const std::atomic<bool>* stop) {
  code_ = load_kernel(source(shape), isa, "chaosweep_kernel", stop);
  library_ = isa.library;
  pairs_ = isa.likes_pairs;
}

void KernelFlow::advance(kernel::Call& call) const {
  call.library = library_;
  call.pairs = pairs_;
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
