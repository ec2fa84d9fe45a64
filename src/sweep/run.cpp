#include "sweep/run.hpp"

#include <algorithm>
#include <utility>

#include "sweep/threads.hpp"
#include "sweep/unfinished.hpp"
#include "sweep/worker.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;
using Stage = Progress::Stage;

/// The leader answers for all.
bool ask(Team& team, const std::function<bool()>& question) {
  return !team.lead([&] { return Bytes(question() ? 1 : 0); }).empty();
}

/// The leader alone reads the journals and merges. Every member computes, into its own journal.
class Run {
 public:
  Run(Job& job, const RunOptions& options, Team& team, Monitor& monitor, Progress& progress)
      : job_(job),
        options_(options),
        team_(team),
        monitor_(monitor),
        progress_(progress),
        folder_(parts_folder(options.result)),
        header_(header_for(job)) {
    header_.shards = options.shard.count;
    header_.shard = options.shard.count > 0 ? options.shard.index : -1;
    header_.threads = options.threads * team.size();
    header_.replaces = options.force;
  }

  /// Without `verify`, damage in the journals shows only in the merge, and then nothing is
  /// returned.
  std::optional<RunReport> execute(bool verify) {
    lead([&] { take_stock(verify); });
    start();
    progress_.stage = Stage::preparing;
    for (std::size_t part = 0; part < job_.parts.size(); ++part) {
      prepare(part);
    }
    if (options_.only_prepare) {
      team_.together([&] { writer_->sync(); });
      return RunReport{RunReport::Outcome::prepared};
    }
    compute();
    if (options_.shard.count > 0) {
      return RunReport{RunReport::Outcome::shard_done};
    }
    std::optional<Merged> merged;
    const bool written = ask(team_, [&] { return (merged = merge()).has_value(); });
    if (!written) {
      return verify ? throw lost_journal() : std::optional<RunReport>();
    }
    return RunReport{RunReport::Outcome::complete, merged ? merged->counts : StatusCounts()};
  }

  /// After a stop or a failure.
  void save() {
    try {
      if (writer_) {
        writer_->sync();
      }
    } catch (const RunError&) {
      return;  // What did not reach the disk is computed again.
    }
  }

 private:
  void lead(const std::function<void()>& step) {
    team_.lead([&] {
      step();
      return Bytes();
    });
  }

  bool check_stop() const { return monitor_.stop ? throw Cancelled() : true; }

  void take_stock(bool verify) {
    progress_.stage = Stage::starting;
    const Shard& shard = options_.shard;
    journals_.emplace(folder_);
    foreign_ = foreign_journals(options_.result, *journals_, header_, options_.force);
    journals_->index(
        header_, [&](std::int64_t number) { return check_stop() && verify && tile_of(number); },
        shard);
    const Standing standing = standing_of(job_, *journals_, shard.count);
    const std::int64_t left =
        shard.index < std::ssize(standing.points_left) ? standing.points_left[shard.index] : 0;
    progress_.total = standing.points_done + left;
    progress_.resumed = standing.points_done;
    progress_.done = 0;
    // What the other shards have left is judged by the size of their journals.
    const auto written = static_cast<std::int64_t>(journals_->bytes()) / job_.layout.point_bytes();
    check_space(job_.layout, options_.result, std::max(left, job_.layout.points() - written));
  }

  void start() {
    progress_.stage = Stage::compiling;
    Engine engine = options_.engine;
    engine.stop = &monitor_.stop;
    team_.together([&] { sweep_.emplace(job_, engine, monitor_); });
    const Bytes name = team_.lead([&] {
      for (const fs::path& path : foreign_) {
        std::error_code removed_by_another_shard;
        fs::remove(path, removed_by_another_shard);
      }
      return to_bytes(writer_.emplace(folder_, header_).path().filename().string());
    });
    team_.together([&] {
      if (std::error_code ignored; !writer_ && !fs::exists(folder_ / as_text(name), ignored)) {
        throw RunError("all ranks must see the same folder " + fs::absolute(folder_).string() +
                       "; choose one on a shared file system with -o");
      }
      worker_.emplace(job_, *sweep_, writer_ ? *writer_ : writer_.emplace(folder_, header_),
                      progress_);
    });
  }

  void prepare(std::size_t part) {
    if (job_.parts[part].analysis->pieces() == 0) {
      return;
    }
    std::vector<std::int64_t> missing;
    lead([&] {
      if (!read_preparation(job_, part, *journals_)) {
        missing = missing_pieces(job_, part, *journals_);
      }
      std::erase_if(missing, [&](std::int64_t piece) {
        return options_.only_prepare && !options_.shard.takes(piece);
      });
      progress_.to_prepare += std::ssize(missing);
    });
    auto next = missing.begin();
    const auto tasks = [&]() -> std::optional<Bytes> {
      return next != missing.end() ? std::optional(piece_task(*next++)) : std::nullopt;
    };
    team_.deal({tasks, std::ssize(missing), options_.threads, monitor_, progress_.prepared},
               [&](const Team::Tasks& own) {
                 worker_->prepare(part, own);
                 sync_for_leader();
               });
    if (options_.only_prepare) {
      return;
    }
    Bytes prepared = team_.lead([&] {
      std::optional<Journals> afresh;
      if (!missing.empty()) {
        afresh.emplace(folder_).index_preparations(header_);
      }
      std::optional<Bytes> all = read_preparation(job_, part, afresh ? *afresh : *journals_);
      return all ? std::move(*all) : throw lost_journal();
    });
    team_.together([&] { sweep_->prepare(part, std::move(prepared)); });
  }

  void compute() {
    progress_.stage = Stage::computing;
    const std::int64_t stride = std::max(options_.shard.count, 1);
    std::int64_t next = options_.shard.index;
    const auto tasks = [&]() -> std::optional<Bytes> {
      while (journals_->has(next)) {
        next += stride;
      }
      if (next >= job_.layout.tiles()) {
        return std::nullopt;
      }
      return tile_task(job_, std::exchange(next, next + stride), *journals_);
    };
    const std::int64_t count = (progress_.total - progress_.resumed) / job_.layout.tile_size;
    team_.deal({tasks, count, options_.threads, monitor_, progress_.done},
               [&](const Team::Tasks& own) {
                 worker_->compute(own);
                 // A merge that follows at once syncs the result instead.
                 options_.shard.count > 0 ? writer_->sync() : sync_for_leader();
               });
  }

  /// Another node sees only what has been synced.
  void sync_for_leader() {
    if (!team_.leads()) {
      writer_->sync();
    }
  }

  std::optional<Merged> merge() {
    progress_.stage = Stage::merging;
    journals_.emplace(folder_).index(header_,
                                     [&](std::int64_t /*number*/) { return !check_stop(); });
    return merge_journals(job_, *journals_, options_.result, false, monitor_, progress_);
  }

  RunError lost_journal() const {
    return RunError{"a journal in " + folder_.string() + " was damaged or removed during the run"};
  }

  Job& job_;
  const RunOptions& options_;
  Team& team_;
  Monitor& monitor_;
  Progress& progress_;
  fs::path folder_;
  JournalHeader header_;
  std::optional<Journals> journals_;
  std::vector<fs::path> foreign_;
  std::optional<Sweep> sweep_;
  std::optional<JournalWriter> writer_;
  std::optional<Worker> worker_;
};

std::optional<RunReport> attempt(Job& job, const RunOptions& options, Team& team, bool verify,
                                 Monitor& monitor, Progress& progress) {
  bool was_complete = false;
  const bool again = options.force && options.shard.count == 0 && !options.only_prepare;
  if (ask(team, [&] {
        was_complete = check_existing(options.result, job.text, options.force);
        return was_complete && !again;
      })) {
    return RunReport{RunReport::Outcome::already_complete};
  }
  Run run(job, options, team, monitor, progress);
  try {
    std::optional<RunReport> report;
    with_threads(options.threads, [&] { report = run.execute(verify); });
    return report;
  } catch (const Cancelled&) {
    run.save();
    return RunReport{RunReport::Outcome::stopped};
  } catch (const RunError& error) {
    run.save();
    // Another worker on the same job may have merged, and taken the journals from under this one.
    if (team.leads() && !was_complete && holds_result(options.result, job.text)) {
      return RunReport{RunReport::Outcome::already_complete};
    }
    if (progress.stage < Stage::preparing) {
      throw;
    }
    throw RunError(std::string(error.what()) +
                   ". The finished work is kept, and the same command goes on from there");
  }
}

}  // namespace

RunReport run_job(Job& job, const RunOptions& options, Monitor& monitor, Progress& progress) {
  Team alone;
  Team& team = options.team != nullptr ? *options.team : alone;
  // A shard checks its own small part of the journals. To check them all would keep every core
  // waiting, so a whole run does that only once its merge has met damage.
  std::optional<RunReport> report;
  for (bool verify = options.shard.count > 0 && team.size() == 1; !report; verify = true) {
    report = attempt(job, options, team, verify, monitor, progress);
  }
  if (team.leads() && report->outcome == RunReport::Outcome::already_complete) {
    remove_leftovers(options.result, job.text);
  }
  return std::move(*report);
}

}  // namespace chaosweep
