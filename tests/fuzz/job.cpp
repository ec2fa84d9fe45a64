#include "job/job.hpp"

#include <algorithm>
#include <cmath>

#include "fuzz/properties.hpp"
#include "input/text_file.hpp"
#include "input/toml.hpp"

namespace chaosweep::properties {
namespace {

/// Arbitrary input must not read the machine's files.
bool names_a_file(const Value& value) {
  return value.as<Value::Table>() != nullptr &&
         std::ranges::any_of(value.entries(), [](const Entry& entry) {
           return entry.key == "file" || names_a_file(entry.value);
         });
}

bool same_start(const CheckedJob& a, const CheckedJob& b, std::int64_t point) {
  const InitialCondition first = a.problem->initial_condition(point);
  const InitialCondition second = b.problem->initial_condition(point);
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return first.valid == second.valid && same(first.time, second.time) &&
         same(first.clock.period(), second.clock.period()) &&
         std::ranges::equal(first.state, second.state, same);
}

}  // namespace

bool job(std::string_view input) {
  std::optional<CheckedJob> written;
  try {
    Value document = parse_toml(decode_text(std::string(input), "input"), "input");
    if (names_a_file(document)) {
      return false;
    }
    written.emplace(std::move(document), "");
  } catch (const InputError& error) {
    check_message(error);
    return false;
  }
  const CheckedJob stored = parse_job(decode_text(written->text, "stored"), "stored");
  require(stored.text == written->text, written->text + "\nreads back as\n" + stored.text);
  const Layout& layout = stored.layout;
  require(layout.signature() == written->layout.signature() &&
              layout.points() == written->layout.points() &&
              layout.tile_size == written->layout.tile_size && layout.tile_size > 0,
          std::string(input) + "\nhas other tiles once it is stored");
  require(same_start(stored, *written, 0) && same_start(stored, *written, layout.points() - 1),
          "the stored job has other starts");
  return true;
}

}  // namespace chaosweep::properties
