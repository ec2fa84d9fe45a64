// The SIMD back end: a kernel that is generated for one system, and built by the system's compiler.
#pragma once

#include "backends/native/isa.hpp"
#include "codegen/printer.hpp"
#include "flow/backend.hpp"

namespace chaosweep {

class SimdBackend final : public Backend {
 public:
  /// Once `stop` is set, compiling throws Cancelled.
  explicit SimdBackend(Isa isa, const std::atomic<bool>* stop = nullptr)
      : isa_(std::move(isa)), stop_(stop) {}

  std::unique_ptr<Flow> compile(const LoweredSystem& lowered, std::int64_t orbits) const override;
  std::string source(const LoweredSystem& lowered, std::int64_t orbits) const override;
  bool store(const LoweredSystem& lowered, std::int64_t orbits,
             const std::filesystem::path& cache) const override;

  /// The same for a given shape, in place of the fastest.
  std::unique_ptr<Flow> compile_as(const LoweredSystem& lowered, const Shape& shape) const;
  static std::string source_as(const LoweredSystem& lowered, const Shape& shape);

 private:
  Shape fastest_shape(const LoweredSystem& lowered, std::int64_t orbits) const;

  Isa isa_;
  const std::atomic<bool>* stop_;
};

}  // namespace chaosweep
