// The SIMD flow: a kernel generated for one system.
#pragma once

#include "flow/cache.hpp"
#include "flow/codegen/printer.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

class KernelFlow final : public Flow {
 public:
  /// It interprets its program until it is told to compile it.
  KernelFlow(System system, const Settings& settings);

  /// The fastest layout on this instruction set, for at most `orbits` at a time.
  Shape shape_for(const Isa& isa, std::int64_t orbits) const;
  std::string source(const Shape& shape) const { return print_kernel(program_, shape); }
  const Program& program() const { return program_; }

  /// Compiles the kernel, or finds it in the cache, and runs it from now on.
  void compile(const Isa& isa, const Shape& shape, const std::atomic<bool>* stop = nullptr);

 private:
  using Entry = unsigned long (*)(kernel::Call*, void*);

  void advance(kernel::Call& call) const override;
  std::int64_t usual_budget() const override;

  Program program_;
  double operations_;
  NativeCode code_ = {};
  kernel::Library library_;
  bool pairs_ = false;
};

}  // namespace chaosweep
