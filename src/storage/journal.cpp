#include "storage/journal.hpp"

#include "model/grid.hpp"
#include "storage/record.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds sync_interval(3);
constexpr std::size_t large_payload = 1U << 18U;

constexpr std::int64_t first_preparation_task = -(std::int64_t{1} << 60);
constexpr std::int64_t first_checkpoint = -(std::int64_t{1} << 61);

File create_in(const fs::path& folder) {
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) {
    throw RunError("cannot create " + folder.string() + ": " + error.message());
  }
  return File::create_unique(folder / "", std::string(record::journal_suffix));
}

}  // namespace

bool JournalHeader::matches(const JournalHeader& other) const {
  return numerics == other.numerics && job == other.job && layout == other.layout &&
         points == other.points && tile_size == other.tile_size;
}

std::int64_t preparation_number(std::size_t analysis) {
  return -2 - static_cast<std::int64_t>(analysis);
}

std::int64_t preparation_task_number(std::size_t analysis, std::int64_t task) {
  return first_preparation_task - static_cast<std::int64_t>(analysis) * max_points - task;
}

std::int64_t checkpoint_number(std::size_t analysis, std::int64_t tile) {
  return first_checkpoint - static_cast<std::int64_t>(analysis) * max_points - tile;
}

std::optional<std::int64_t> tile_of(std::int64_t number) {
  if (number <= first_checkpoint) {
    return (first_checkpoint - number) % max_points;
  }
  return number >= 0 ? std::optional(number) : std::nullopt;
}

fs::path parts_folder(const fs::path& result) {
  return result.string() + ".parts";
}

JournalWriter::JournalWriter(const fs::path& folder, JournalHeader header)
    : file_(create_in(folder)) {
  header.began = std::chrono::duration_cast<std::chrono::milliseconds>(
                     std::chrono::system_clock::now().time_since_epoch())
                     .count();
  record::write_header(file_, header);
}

void JournalWriter::append(std::int64_t number, std::span<const std::byte> payload,
                           std::chrono::nanoseconds cost) {
  record::write(file_, number, payload, cost);
  if (std::chrono::steady_clock::now() - synced_ > sync_interval) {
    sync();
  } else if (named_ && payload.size() >= large_payload) {
    // The run has lasted until a first sync, so expect another. Writing back now shortens it.
    file_.start_sync();
  }
}

void JournalWriter::sync() {
  file_.sync();
  if (!named_) {
    sync_folder(path().parent_path());
    named_ = true;
  }
  synced_ = std::chrono::steady_clock::now();
}

}  // namespace chaosweep
