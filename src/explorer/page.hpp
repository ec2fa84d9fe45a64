// The files of page/, which the build places inside the program.
#pragma once

#include <span>

#include "input/embedded.hpp"

namespace chaosweep {

std::span<const EmbeddedFile> page_documents();
std::span<const EmbeddedFile> page_styles();
std::span<const EmbeddedFile> page_scripts();

}  // namespace chaosweep
