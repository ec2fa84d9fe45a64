#include <algorithm>
#include <fstream>
#include <sstream>

#include "backends/native/compiler.hpp"
#include "fuzz/properties.hpp"
#include "storage/record.hpp"

namespace chaosweep::properties {
namespace {

namespace fs = std::filesystem;
using Records = std::multimap<std::int64_t, Bytes>;

struct Plan {
  std::uint64_t flipped_bit = 0;  ///< Counted from the file's end, from 1; 0 for none.
  std::uint64_t bytes_cut = 0;
  Shard shard;
};

Plan read_plan(std::string_view line) {
  Plan plan;
  unsigned index = 0;
  unsigned count = 0;
  std::istringstream(std::string(line)) >> plan.flipped_bit >> plan.bytes_cut >> index >> count;
  count %= most_shards;
  plan.shard = {static_cast<int>(count == 0 ? 0 : index % count), static_cast<int>(count)};
  return plan;
}

/// Returns its path.
fs::path write_journal(const fs::path& folder, std::span<const std::string_view> lines,
                       Records& records) {
  File file = File::create_unique(folder / "", std::string(record::journal_suffix));
  file.append(std::as_bytes(std::span(record::magic)));
  for (const std::string_view& line : lines) {
    std::int64_t number = -1;
    if (&line != lines.data()) {
      std::istringstream(std::string(line)) >> number;
    }
    const std::span<const std::byte> payload = std::as_bytes(std::span(line));
    record::write(file, number, payload, std::chrono::nanoseconds(number));
    records.emplace(number, Bytes(payload.begin(), payload.end()));
  }
  return file.path();
}

void damage(const fs::path& path, const Plan& plan) {
  const std::uintmax_t size = fs::file_size(path);
  if (plan.flipped_bit > 0) {
    const auto place = static_cast<std::streamoff>(size - 1 - plan.flipped_bit / 8 % size);
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(place).get();
    file.seekp(place).put(static_cast<char>(byte ^ (1 << plan.flipped_bit % 8)));
  }
  fs::resize_file(path, size - plan.bytes_cut % size);
}

void check_records(Journals& journals, const Records& records, const Plan& plan) {
  const JournalHeader header = journals.all()[0].header;
  journals.index_preparations(header);
  journals.index(
      header, [](std::int64_t number) { return number % 2 == 0; }, plan.shard);
  journals.for_each([&](std::int64_t number, double /*seconds*/) {
    require(records.contains(number), "it lists a record that was never written");
  });
  const bool whole = plan.flipped_bit == 0 && plan.bytes_cut == 0 && plan.shard.count == 0;
  for (const auto& [number, payload] : records) {
    const std::vector<Bytes> found = journals.read_all(number);
    const auto [first, last] = records.equal_range(number);
    for (const Bytes& read : found) {
      require(std::any_of(first, last, [&](const auto& record) { return record.second == read; }),
              "it yields a payload that was never written");
    }
    require(journals.has(number) == !found.empty() &&
                journals.read(number).has_value() == !found.empty(),
            "`has`, `read` and `read_all` disagree");
    const bool belongs = tile_of(number).value_or(0) < header.tiles();
    require(belongs || found.empty(), "it yields a tile past the last");
    require(!whole || !belongs || std::ranges::count(found, payload) > 0, "it loses a record");
  }
}

}  // namespace

bool journal(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  const ScratchFolder folder(fs::temp_directory_path());
  const Plan plan = read_plan(lines[0]);
  Records records;
  damage(write_journal(folder.path(), std::span(lines).subspan(1), records), plan);
  try {
    Journals journals(folder.path());
    if (!journals.all().empty()) {
      check_records(journals, records, plan);
    }
    return !journals.all().empty();
  } catch (const InputError& error) {
    check_message(error);
    return false;
  }
}

}  // namespace chaosweep::properties
