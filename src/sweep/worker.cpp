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

Bytes preparation_task(std::int64_t number) {
  Bytes task;
  put(task, number);
  return task;
}

Bytes tile_task(const CheckedJob& job, std::int64_t tile, Journals& journals) {
  Bytes task;
  put(task, tile);
  for (std::size_t analysis = 0; analysis < job.analyses.size(); ++analysis) {
    for (const Bytes& checkpoint : journals.read_all(checkpoint_number(analysis, tile))) {
      put_all(task, static_cast<std::int64_t>(analysis), checkpoint);
    }
  }
  return task;
}

void Worker::prepare(std::size_t analysis, const ProcessGroup::Tasks& tasks) {
  const auto next = [&]() -> std::optional<std::int64_t> {
    const std::optional<Bytes> task = tasks();
    if (!task) {
      return std::nullopt;
    }
    ByteReader reader(*task);
    return take_number(reader);
  };
  const auto keep = [&](std::int64_t number, const Bytes& payload, std::chrono::nanoseconds cost) {
    writer_.append(preparation_task_number(analysis, number), payload, cost);
    ++progress_.prepared;
  };
  if (!sweep_.run_preparation_tasks(analysis, next, keep)) {
    throw Cancelled();
  }
}

std::int64_t Worker::begin(const Bytes& task) {
  ByteReader reader(task);
  const std::int64_t tile = take_number(reader);
  Begun begun{std::vector<Checkpoints>(job_.analyses.size())};
  while (!reader.done()) {
    reader.get(begun.checkpoints.at(take_number(reader)).saved.emplace_back());
  }
  for (std::size_t analysis = 0; analysis < job_.analyses.size(); ++analysis) {
    begun.rows += rows_in(begun.checkpoints[analysis].saved);
    begun.checkpoints[analysis].save = [this, analysis, tile](const Bytes& checkpoint,
                                                              std::int64_t rows,
                                                              std::chrono::nanoseconds cost) {
      const std::scoped_lock lock(mutex_);
      writer_.append(checkpoint_number(analysis, tile), checkpoint, cost);
      std::int64_t& saved = begun_.at(tile).rows;
      progress_.done += points_worth(job_, tile, saved + rows) - points_worth(job_, tile, saved);
      saved += rows;
    };
  }
  const std::scoped_lock lock(mutex_);
  begun_[tile] = std::move(begun);
  return tile;
}

void Worker::compute(const ProcessGroup::Tasks& tasks) {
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
  const auto checkpoints_of = [&](std::int64_t tile) {
    const std::scoped_lock lock(mutex_);
    return std::move(begun_.at(tile).checkpoints);
  };
  const bool in_parts = follows_lines(job_) || job_.analyses.size() > 1;
  if (!sweep_.run(next, keep, in_parts ? checkpoints_of : Sweep::CheckpointsOf())) {
    throw Cancelled();
  }
}

}  // namespace chaosweep
