// The back end that needs no compiler: it runs a program's instructions through the same steppers
// as a compiled kernel, to the same bits.
#pragma once

#include "flow/backend.hpp"

namespace chaosweep {

class InterpreterBackend final : public Backend {
 public:
  std::unique_ptr<Flow> compile(const LoweredSystem& lowered, std::int64_t orbits) const override;

  std::string source(const LoweredSystem& /*lowered*/, std::int64_t /*orbits*/) const override {
    return "";
  }
  bool store(const LoweredSystem& /*lowered*/, std::int64_t /*orbits*/,
             const std::filesystem::path& /*cache*/) const override {
    return true;
  }
};

}  // namespace chaosweep
