#include "sweep/run.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "input/text.hpp"
#include "storage/result_reader.hpp"
#include "sweep/sweep.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;
using Outcome = RunReport::Outcome;

/// Refuses to replace what is not this job's, unless forced. Returns whether all is done already.
bool check_existing(const Job& job, const RunOptions& options) {
  std::error_code ignored;
  if (!fs::exists(options.result, ignored)) {
    return false;
  }
  std::string what = "holds the result of another job";
  try {
    const ResultReader reader(options.result);
    if (reader.text("job") == job.text && reader.text("derived_by").empty()) {
      return reader.is_complete() && (!options.force || options.shard.count > 0);
    }
  } catch (const InputError&) {
    what = "exists, and is not a readable result of chaosweep";
  }
  if (!options.force) {
    throw InputError(fmt::format("{} {}; choose another name with -o, or replace it with --force",
                                 options.result.string(), what));
  }
  return false;
}

/// Refuses unfinished work that is not this job's. Returns what --force allows to be removed.
std::vector<fs::path> foreign_journals(const Journals& journals, const JournalHeader& header,
                                       const RunOptions& options) {
  std::vector<fs::path> foreign;
  for (const Journals::Journal& journal : journals.all()) {
    if (journal.header.matches(header)) {
      continue;
    }
    if (!options.force) {
      throw InputError(fmt::format(
          "{} holds unfinished work of {}. Finish or merge that, choose another name with -o, or "
          "discard it with --force",
          parts_folder(options.result).string(),
          journal.header.job == header.job ? "a version of chaosweep that computes other bits"
                                           : "another job"));
    }
    foreign.push_back(journal.path);
  }
  return foreign;
}

/// The journal and the result are on the disk together until the merge ends.
void check_space(const Job& job, const RunOptions& options, std::int64_t points_left) {
  std::error_code error;
  const fs::space_info space = fs::space(fs::absolute(options.result).parent_path(), error);
  const std::int64_t merged = options.shard.count == 0 ? job.layout.points() : 0;
  const double needed =
      static_cast<double>(job.layout.point_bytes()) * static_cast<double>(points_left + merged);
  if (!error && needed > static_cast<double>(space.available)) {
    throw RunError(fmt::format(
        "not enough space on the disk for {}: the journal and the result need {}, and {} is free",
        options.result.string(), format_bytes(needed),
        format_bytes(static_cast<double>(space.available))));
  }
}

/// Returns false if it was stopped.
bool compute_missing(Job& job, const RunOptions& options, const JournalHeader& header,
                     Monitor& monitor, Progress& progress) {
  const fs::path folder = parts_folder(options.result);
  Journals journals(folder);
  const std::vector<fs::path> foreign = foreign_journals(journals, header, options);
  journals.index(header,
                 [&](std::int64_t number) { return number < 0 || options.shard.takes(number); });
  const std::int64_t stride = std::max(options.shard.count, 1);
  progress.total = progress.resumed = progress.done = 0;
  for (std::int64_t tile = options.shard.index; tile < job.layout.tiles(); tile += stride) {
    progress.total += job.layout.size_of_tile(tile);
    progress.resumed += journals.has(tile) ? job.layout.size_of_tile(tile) : 0;
  }
  check_space(job, options, progress.total - progress.resumed);

  progress.stage = Progress::Stage::compiling;
  Sweep sweep(job, options.engine, monitor);
  for (const fs::path& path : foreign) {
    std::error_code removed_by_another_shard;
    fs::remove(path, removed_by_another_shard);
  }
  JournalWriter writer(folder, header);
  progress.stage = Progress::Stage::preparing;
  for (std::size_t part = 0; part < job.parts.size(); ++part) {
    const Bytes prepared = sweep.prepare(part, journals.read(preparation_number(part)));
    if (!journals.has(preparation_number(part))) {
      writer.append(preparation_number(part), prepared);
    }
  }
  progress.stage = Progress::Stage::computing;
  std::int64_t next = options.shard.index;
  const bool finished = sweep.run(
      [&]() -> std::optional<std::int64_t> {
        while (journals.has(next)) {
          next += stride;
        }
        return next < job.layout.tiles() ? std::optional(std::exchange(next, next + stride))
                                         : std::nullopt;
      },
      [&](std::int64_t tile, const Bytes& payload, std::chrono::nanoseconds cost) {
        writer.append(tile, payload, cost);
        progress.done += job.layout.size_of_tile(tile);
      });
  // A merge that follows at once syncs the result instead.
  if (!finished || options.shard.count > 0) {
    writer.sync();
  }
  return finished;
}

RunReport compute_and_merge(Job& job, const RunOptions& options, Monitor& monitor,
                            Progress& progress) {
  JournalHeader header = header_for(job);
  header.shards = options.shard.count;
  header.threads = options.threads;
  header.replaces = options.force;
  if (!compute_missing(job, options, header, monitor, progress)) {
    return {Outcome::stopped};
  }
  if (options.shard.count > 0) {
    return {Outcome::shard_done};
  }
  progress.stage = Progress::Stage::merging;
  Journals journals(parts_folder(options.result));
  journals.index(header, [](std::int64_t /*number*/) { return false; });
  if (std::optional<StatusCounts> counts =
          merge_journals(job, journals, options.result, false, monitor)) {
    return {Outcome::complete, std::move(*counts)};
  }
  throw RunError(
      "a journal in " + parts_folder(options.result).string() +
      " was damaged or removed during the run; the same command computes what is missing");
}

}  // namespace

bool holds_result(const fs::path& result, const std::string& job) {
  try {
    const ResultReader reader(result);
    return reader.is_complete() && reader.text("job") == job;
  } catch (const InputError&) {
    return false;
  }
}

void check_destination(const fs::path& path) {
  std::error_code ignored;
  if (!path.has_filename() || (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))) {
    throw InputError("the output " + quote(path.string()) +
                     " must be the name of a file, not of a folder or device");
  }
  if (!fs::is_directory(fs::absolute(path).parent_path(), ignored)) {
    throw InputError("the folder of the output " + quote(path.string()) + " does not exist");
  }
}

RunReport run_job(Job& job, const RunOptions& options, Monitor& monitor, Progress& progress) {
  check_destination(options.result);
  if (check_existing(job, options)) {
    // A run that was killed just after its merge leaves its journals behind.
    const Journals before(parts_folder(options.result));
    if (std::ranges::all_of(before.all(), [&](const Journals::Journal& journal) {
          return journal.header.job == job.text;
        })) {
      before.remove_all();
    }
    return {Outcome::already_complete};
  }
  const bool was_complete = holds_result(options.result, job.text);
  RunReport report{Outcome::stopped};
  try {
    with_threads(options.threads,
                 [&] { report = compute_and_merge(job, options, monitor, progress); });
  } catch (const Cancelled&) {
    return {Outcome::stopped};
  } catch (const RunError&) {
    // Another worker on the same job may have merged, and taken the journals from under this one.
    if (was_complete || !holds_result(options.result, job.text)) {
      throw;
    }
    return {Outcome::already_complete};
  }
  return report;
}

}  // namespace chaosweep
