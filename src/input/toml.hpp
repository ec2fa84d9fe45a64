// TOML text to values, and back.
#pragma once

#include <string>
#include <string_view>

#include "input/value.hpp"

namespace chaosweep {

inline constexpr int max_nesting = 200;
inline constexpr std::size_t max_job_mib = 1;

Value parse_toml(std::string_view text, const std::string& source);

/// Applies `--set KEY=VALUE`. The key is dotted, and the value is TOML, or else a string.
void apply_setting(Value& document, std::string_view setting);

std::string print_toml(const Value& document);

/// One value as it would stand after an equals sign.
std::string print_value(const Value& value);

}  // namespace chaosweep
