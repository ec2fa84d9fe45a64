// TOML text to values, and back.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "input/value.hpp"

namespace chaosweep {

inline constexpr int max_nesting = 200;
inline constexpr std::size_t max_job_mib = 1;

/// Begins the CSV of [points] in a stored job. That CSV does not count towards `max_job_mib`.
inline constexpr std::string_view csv_opening = "csv = '''";

Value parse_toml(std::string_view text, const std::string& source);

/// Reads a job or model file.
Value read_toml(const std::filesystem::path& path);

/// Applies `--set KEY=VALUE`. The key is dotted, and the value is TOML, or else a string.
void apply_setting(Value& document, std::string_view setting);

std::string print_toml(const Value& document);

/// One value in TOML syntax, as on the right of `key = `.
std::string print_value(const Value& value);

}  // namespace chaosweep
