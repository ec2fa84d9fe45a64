#include "sweep/merge.hpp"

#include <algorithm>

#include "analysis/checkpoints.hpp"
#include "storage/result_writer.hpp"
#include "sweep/destination.hpp"
#include "sweep/tally.hpp"
#include "sweep/tile_record.hpp"
#include "sweep/unfinished.hpp"

namespace chaosweep {
namespace {

class Merge {
 public:
  Merge(CheckedJob& job, Journals& journals, bool partial, const Monitor& monitor)
      : job_(job), journals_(journals), partial_(partial), monitor_(monitor) {}

  std::optional<Merged> write(const std::filesystem::path& result, Progress& progress) {
    for (std::int64_t tile = 0; !partial_ && whole_ && tile < job_.layout.tiles(); ++tile) {
      whole_ = journals_.has(tile);
    }
    if (!whole_) {
      return std::nullopt;
    }
    check_space(job_.layout, result, 0);
    if (!start_finishers()) {
      return std::nullopt;
    }
    ResultWriter writer(result, parts_folder(result), &monitor_.stop);
    writer.add(*job_.problem, job_.layout);
    Tally tally(job_);
    const bool written = for_each_tile([&](std::int64_t tile, TileRecord& record) {
      for (const auto& [analysis, finisher] : finishers_) {
        finisher->relabel(tile, record.analyses[analysis]);
      }
      const std::vector<std::span<std::byte>> variables = record.variables();
      for (std::size_t i = 0; i < variables.size(); ++i) {
        writer.append(i, variables[i]);
      }
      tally.add(record);
      progress.merged += std::ssize(record.status);
    });
    if (!written) {
      return std::nullopt;
    }
    std::vector<std::string> warnings = tally.warnings();
    for (const auto& [analysis, finisher] : finishers_) {
      for (const Table& table : finisher->tables()) {
        writer.add(table);
      }
      std::ranges::move(finisher->warnings(), std::back_inserter(warnings));
    }
    if (!whole_) {
      writer.add(Attribute{"partial", 1});
    }
    writer.finish([&] {
      check_still_replaceable(result, job_.text, journals_);
      if (!whole_) {
        check_no_whole_result(result);
      }
    });
    if (whole_) {
      journals_.remove_all();
    }
    return Merged{whole_, warnings};
  }

 private:
  bool start_finishers() {
    for (std::size_t analysis = 0; analysis < job_.analyses.size(); ++analysis) {
      Preparation* preparation = job_.analyses[analysis]->preparation();
      if (preparation != nullptr && !adopt_rounds(job_, analysis, journals_)) {
        // The labels in the tiles refer to the preparation, and cannot be read without it.
        if (!partial_ || (preparation->serves_tiles() &&
                          std::ranges::any_of(journals_.all(), &Journals::Journal::has_tiles))) {
          return false;
        }
        whole_ = false;
        preparation->adopt({});
      }
      if (std::unique_ptr<Finisher> finisher = job_.analyses[analysis]->finisher()) {
        finishers_[analysis] = std::move(finisher);
      }
    }
    const bool gathered =
        finishers_.empty() || for_each_tile([&](std::int64_t tile, TileRecord& record) {
          for (const auto& [analysis, finisher] : finishers_) {
            finisher->gather(tile, record.analyses[analysis]);
            for (std::size_t other = 0; other < job_.analyses.size(); ++other) {
              finisher->observe(*job_.analyses[other], record.analyses[other]);
            }
          }
        });
    for (const auto& [analysis, finisher] : finishers_) {
      finisher->conclude();
    }
    return gathered;
  }

  bool for_each_tile(const std::function<void(std::int64_t, TileRecord&)>& use) {
    for (std::int64_t tile = 0; tile < job_.layout.tiles(); ++tile) {
      if (monitor_.stop) {
        throw Cancelled();
      }
      TileRecord record(job_, job_.layout.points_of(tile));
      if (const std::optional<Bytes> payload = journals_.read(tile)) {
        record.decode(*payload);
      } else if (whole_ = false; !partial_) {
        return false;
      } else {
        add_checkpoints(tile, record);
      }
      use(tile, record);
    }
    return true;
  }

  /// Fills in an unfinished tile from its checkpoints.
  void add_checkpoints(std::int64_t tile, TileRecord& record) {
    bool begun = false;
    for (std::size_t analysis = 0; analysis < job_.analyses.size(); ++analysis) {
      if (journals_.has(checkpoint_number(analysis, tile))) {
        TileProgress progress(*job_.analyses[analysis], job_.layout.points_of(tile));
        progress.restore(journals_.read_all(checkpoint_number(analysis, tile)));
        record.analyses[analysis] = std::move(progress.tile);
        begun = true;
      }
    }
    if (begun) {
      record = {std::move(record.analyses), job_.theory->compute(job_.layout.points_of(tile))};
    }
  }

  CheckedJob& job_;
  Journals& journals_;
  bool partial_;
  const Monitor& monitor_;
  bool whole_ = true;
  std::map<std::size_t, std::unique_ptr<Finisher>> finishers_;
};

}  // namespace

std::optional<Merged> merge_journals(CheckedJob& job, Journals& journals,
                                     const std::filesystem::path& result, bool partial,
                                     const Monitor& monitor, Progress& progress) {
  progress.merged = 0;
  progress.to_merge = job.layout.points();
  progress.stage = Progress::Stage::merging;
  return Merge(job, journals, partial, monitor).write(result, progress);
}

}  // namespace chaosweep
