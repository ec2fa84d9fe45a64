#include "sweep/merge.hpp"

#include <algorithm>

#include "storage/result_writer.hpp"
#include "sweep/tile_record.hpp"

namespace chaosweep {
namespace {

class Merge {
 public:
  Merge(Job& job, Journals& journals, bool partial, const Monitor& monitor)
      : job_(job), journals_(journals), partial_(partial), monitor_(monitor) {}

  std::optional<StatusCounts> write(const std::filesystem::path& result) {
    for (std::int64_t tile = 0; !partial_ && tile < job_.layout.tiles(); ++tile) {
      whole_ = whole_ && journals_.has(tile);
    }
    if (!whole_ || !start_finishers()) {
      return std::nullopt;
    }
    ResultWriter writer(result, parts_folder(result));
    writer.add(*job_.problem, job_.layout);
    std::array<std::int64_t, 256> counts{};
    const bool written = for_each_tile([&](std::int64_t tile, TileRecord& record) {
      for (const auto& [part, finisher] : finishers_) {
        finisher->relabel(tile, record.parts[part]);
      }
      const std::vector<std::span<std::byte>> variables = record.variables();
      for (std::size_t i = 0; i < variables.size(); ++i) {
        writer.append(i, variables[i]);
      }
      for (const Status status : record.status) {
        ++counts[static_cast<std::size_t>(status)];
      }
    });
    if (!written) {
      return std::nullopt;
    }
    for (const auto& [part, finisher] : finishers_) {
      for (const Table& table : finisher->tables()) {
        writer.add(table);
      }
    }
    if (!whole_) {
      writer.add(Attribute{"partial", 1});
    }
    writer.finish();
    if (whole_) {
      journals_.remove_all();
    }
    StatusCounts named;
    for (const auto& [status, word] : status_meanings()) {
      named[status] = counts[static_cast<std::size_t>(status)];
    }
    return named;
  }

 private:
  bool start_finishers() {
    for (std::size_t part = 0; part < job_.parts.size(); ++part) {
      Analysis& analysis = *job_.parts[part].analysis;
      const std::optional<Bytes> prepared = journals_.read(preparation_number(part));
      if (!prepared && !partial_) {
        return false;
      }
      analysis.adopt(prepared.value_or(Bytes()));
      if (std::unique_ptr<Finisher> finisher = analysis.finisher()) {
        finishers_[part] = std::move(finisher);
      }
    }
    const bool gathered =
        finishers_.empty() || for_each_tile([&](std::int64_t tile, TileRecord& record) {
          for (const auto& [part, finisher] : finishers_) {
            finisher->gather(tile, record.parts[part]);
          }
        });
    for (const auto& [part, finisher] : finishers_) {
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
      }
      use(tile, record);
    }
    return true;
  }

  Job& job_;
  Journals& journals_;
  bool partial_;
  const Monitor& monitor_;
  bool whole_ = true;
  std::map<std::size_t, std::unique_ptr<Finisher>> finishers_;
};

}  // namespace

JournalHeader header_for(const Job& job) {
  return {.job = job.text,
          .layout = job.layout.signature(),
          .points = job.layout.points(),
          .tile_size = job.layout.tile_size};
}

std::optional<StatusCounts> merge_journals(Job& job, Journals& journals,
                                           const std::filesystem::path& result, bool partial,
                                           const Monitor& monitor) {
  return Merge(job, journals, partial, monitor).write(result);
}

}  // namespace chaosweep
