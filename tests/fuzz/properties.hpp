// What must hold for any input at all. The fuzzers and the seeded tests both call these.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "chaosweep/error.hpp"
#include "input/text.hpp"

namespace chaosweep::properties {

// Each returns whether the input was accepted, and throws std::logic_error if a property fails.

/// An expression means the same when it is spelled plainly.
bool expression(std::string_view input);
/// A stored job reads back as itself, with the same starts.
bool job(std::string_view input);
/// A journal yields no record but those written to it. The input is a line that says where to
/// damage it, a line of JSON for its header, and then a line for each record: a number and a
/// payload. The records get their checksums here, which no fuzzer would find.
bool journal(std::string_view input);

inline void require(bool holds, const std::string& what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}

/// A refusal is short, and is UTF-8 with no control character but the end of a line.
inline void check_message(const InputError& error) {
  constexpr int most_characters = 1200;
  const std::string message = error.what();
  int count = 0;
  for (std::size_t position = 0; position < message.size(); ++count) {
    const char32_t code = next_code_point(message, position);
    require(code != bad_code_point && (code >= ' ' || code == '\n'), "unprintable: " + message);
  }
  require(count > 0 && count <= most_characters, "too long: " + message);
}

}  // namespace chaosweep::properties
