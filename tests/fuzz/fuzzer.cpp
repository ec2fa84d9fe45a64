// libFuzzer's entry point. The build names the property, once for each fuzzer.
#include <cstdint>

#include "fuzz/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chaosweep::properties::CHAOSWEEP_PROPERTY({reinterpret_cast<const char*>(data), size});
  return 0;
}
