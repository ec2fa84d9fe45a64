#include "sweep/worker.hpp"

#include "sweep/unfinished.hpp"

namespace chaosweep {
namespace {

std::int64_t take_number(ByteReader& task) {
  std::int64_t number = 0;
  task.get(number);
  return number;
}

}  // namespace

Bytes piece_task(std::int64_t piece) {
  Bytes task;
  put(task, piece);
  return task;
}

Bytes tile_task(const Job& job, std::int64_t tile, Journals& journals) {
  Bytes task;
  put(task, tile);
  for (std::size_t part = 0; part < job.parts.size(); ++part) {
    for (const Bytes& block : journals.read_all(block_number(part, tile))) {
      put_all(task, static_cast<std::int64_t>(part), block);
    }
  }
  return task;
}

void Worker::prepare(std::size_t part, const Team::Tasks& tasks) {
  const auto next = [&]() -> std::optional<std::int64_t> {
    const std::optional<Bytes> task = tasks();
    if (!task) {
      return std::nullopt;
    }
    ByteReader reader(*task);
    return take_number(reader);
  };
  const auto keep = [&](std::int64_t piece, const Bytes& payload, std::chrono::nanoseconds cost) {
    writer_.append(piece_number(part, piece), payload, cost);
    ++progress_.prepared;
  };
  if (!sweep_.prepare_pieces(part, next, keep)) {
    throw Cancelled();
  }
}

std::int64_t Worker::begin(const Bytes& task) {
  ByteReader reader(task);
  const std::int64_t tile = take_number(reader);
  Begun begun{std::vector<Blocks>(job_.parts.size())};
  while (!reader.done()) {
    reader.get(begun.blocks.at(take_number(reader)).saved.emplace_back());
  }
  for (std::size_t part = 0; part < job_.parts.size(); ++part) {
    begun.rows += rows_in(begun.blocks[part].saved);
    begun.blocks[part].save = [this, part, tile](const Bytes& block, std::int64_t rows,
                                                 std::chrono::nanoseconds cost) {
      const std::scoped_lock lock(mutex_);
      writer_.append(block_number(part, tile), block, cost);
      std::int64_t& saved = begun_.at(tile).rows;
      progress_.done += points_worth(job_, tile, saved + rows) - points_worth(job_, tile, saved);
      saved += rows;
    };
  }
  const std::scoped_lock lock(mutex_);
  begun_[tile] = std::move(begun);
  return tile;
}

void Worker::compute(const Team::Tasks& tasks) {
  const auto next = [&]() -> std::optional<std::int64_t> {
    const std::optional<Bytes> task = tasks();
    return task ? std::optional(begin(*task)) : std::nullopt;
  };
  const auto keep = [&](std::int64_t tile, const Bytes& payload, std::chrono::nanoseconds cost) {
    const std::scoped_lock lock(mutex_);
    writer_.append(tile, payload, cost);
    progress_.done +=
        job_.layout.size_of_tile(tile) - points_worth(job_, tile, begun_.at(tile).rows);
    begun_.erase(tile);
  };
  const auto blocks_of = [&](std::int64_t tile) {
    const std::scoped_lock lock(mutex_);
    return std::move(begun_.at(tile).blocks);
  };
  if (!sweep_.run(next, keep, follows_lines(job_) ? blocks_of : Sweep::BlocksOf())) {
    throw Cancelled();
  }
}

}  // namespace chaosweep
