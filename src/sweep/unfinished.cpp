#include "sweep/unfinished.hpp"

#include <algorithm>

#include "analysis/blocks.hpp"

namespace chaosweep {
namespace {

std::int64_t points_in_blocks(const Job& job, std::int64_t tile, Journals& journals) {
  std::int64_t rows = 0;
  for (std::size_t part = 0; part < job.parts.size(); ++part) {
    rows += rows_in(journals.read_all(block_number(part, tile)));
  }
  return points_worth(job, tile, rows);
}

}  // namespace

std::int64_t points_worth(const Job& job, std::int64_t tile, std::int64_t rows) {
  return std::min(rows / std::ssize(job.parts), job.layout.size_of_tile(tile) - 1);
}

JournalHeader header_for(const Job& job) {
  return {.job = job.text,
          .layout = job.layout.signature(),
          .points = job.layout.points(),
          .tile_size = job.layout.tile_size};
}

std::optional<Bytes> read_preparation(const Job& job, std::size_t part, Journals& journals) {
  if (std::optional<Bytes> whole = journals.read(preparation_number(part))) {
    return whole;
  }
  Bytes all;
  bool complete = true;
  // It reads on past a gap, so that the journals learn of every damaged piece.
  for (std::int64_t piece = 0; piece < job.parts[part].analysis->pieces(); ++piece) {
    const std::optional<Bytes> bytes = journals.read(piece_number(part, piece));
    complete = complete && bytes;
    if (complete) {
      put_bytes(all, *bytes);
    }
  }
  return complete ? std::optional(std::move(all)) : std::nullopt;
}

std::vector<std::int64_t> missing_pieces(const Job& job, std::size_t part,
                                         const Journals& journals) {
  std::vector<std::int64_t> missing;
  const std::int64_t pieces =
      journals.has(preparation_number(part)) ? 0 : job.parts[part].analysis->pieces();
  for (std::int64_t piece = 0; piece < pieces; ++piece) {
    if (!journals.has(piece_number(part, piece))) {
      missing.push_back(piece);
    }
  }
  return missing;
}

Standing standing_of(const Job& job, Journals& journals, int shards) {
  const Layout& layout = job.layout;
  const std::int64_t tiles = layout.tiles();
  const std::int64_t count = std::clamp<std::int64_t>(shards, 1, tiles);
  Standing standing;
  for (std::int64_t shard = 0; shard < count; ++shard) {
    standing.points_left.push_back(((tiles - 1 - shard) / count + 1) * layout.tile_size);
  }
  standing.points_left[(tiles - 1) % count] -= tiles * layout.tile_size - layout.points();
  const auto credit = [&](std::int64_t tile, std::int64_t points) {
    standing.points_left[tile % count] -= points;
    standing.points_done += points;
  };
  std::set<std::int64_t> begun;
  journals.for_each([&](std::int64_t number, double seconds) {
    const std::optional<std::int64_t> tile = tile_of(number);
    if (number >= 0) {
      standing.seconds += seconds;
      credit(number, layout.size_of_tile(number));
    } else if (tile && !journals.has(*tile)) {
      standing.seconds += seconds;
      begun.insert(*tile);
    }
  });
  for (const std::int64_t tile : begun) {
    credit(tile, points_in_blocks(job, tile, journals));
  }
  return standing;
}

std::vector<int> missing_shards(const Job& job, const Journals& journals,
                                const Standing& standing) {
  std::vector<int> missing;
  for (int shard = 0; shard < std::ssize(standing.points_left); ++shard) {
    if (standing.points_left[shard] > 0) {
      missing.push_back(shard);
    }
  }
  // Any shard prepares what is lacking.
  for (std::size_t part = 0; part < job.parts.size() && missing.empty(); ++part) {
    if (!missing_pieces(job, part, journals).empty()) {
      missing.push_back(0);
    }
  }
  return missing;
}

std::string array_list(const std::vector<int>& numbers) {
  std::string list;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i == 0 || numbers[i - 1] + 1 != numbers[i]) {
      list += (i == 0 ? "" : ",") + std::to_string(numbers[i]);
    } else if (i + 1 == numbers.size() || numbers[i] + 1 != numbers[i + 1]) {
      list += "-" + std::to_string(numbers[i]);
    }
  }
  return list;
}

std::optional<Unfinished> Unfinished::find(const std::filesystem::path& result) {
  Journals journals(parts_folder(result));
  if (journals.all().empty()) {
    return std::nullopt;
  }
  const JournalHeader header = journals.all().back().header;
  for (const Journals::Journal& journal : journals.all()) {
    if (!journal.header.matches(header)) {
      throw InputError(parts_folder(result).string() +
                       " holds the work of different jobs; `run --force` keeps that of one");
    }
  }
  return Unfinished{std::move(journals), header};
}

Job Unfinished::job() const {
  Job job = parse_job(header.job.str(), "the job in the journals");
  job.layout.tile_size = header.tile_size;
  if (job.layout.signature() != header.layout || job.layout.points() != header.points) {
    throw InputError("the journal " + journals.all().back().path.string() +
                     " does not hold the variables of its job");
  }
  return job;
}

void Unfinished::index(const Monitor& monitor, bool verify) {
  journals.index(
      header, [&](std::int64_t /*number*/) { return monitor.stop ? throw Cancelled() : verify; });
}

}  // namespace chaosweep
