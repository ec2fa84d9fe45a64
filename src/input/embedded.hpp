// Text files that the build places inside the program.
#pragma once

#include <string_view>

namespace chaosweep {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace chaosweep
