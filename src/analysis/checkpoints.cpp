#include "analysis/checkpoints.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

/// Enough to keep the lanes busy, even if most orbits end early.
constexpr std::int64_t batch_rows = 6400;

/// What a checkpoint begins with.
struct Head {
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t rows = 0;  ///< In all steps before `end`.
};

/// Calls `use` for each checkpoint that adds steps, in order, up to the first gap.
void for_each_in_chain(std::span<const Bytes> checkpoints,
                       const std::function<void(const Head&, ByteReader&)>& use) {
  std::vector<std::pair<Head, ByteReader>> sorted;
  for (const Bytes& checkpoint : checkpoints) {
    auto& [head, rest] = sorted.emplace_back(Head(), ByteReader(checkpoint));
    rest.get_all(head.first, head.end, head.rows);
  }
  std::ranges::sort(sorted, {}, [](const auto& checkpoint) { return checkpoint.first.first; });
  std::int64_t reached = 0;
  for (auto& [head, rest] : sorted) {
    if (head.first >= 0 && head.first <= reached && head.end > reached && head.rows >= 0 &&
        head.rows <= max_points) {
      use(head, rest);
      reached = head.end;
    }
  }
}

}  // namespace

std::int64_t rows_in(std::span<const Bytes> checkpoints) {
  std::int64_t rows = 0;
  for_each_in_chain(checkpoints, [&](const Head& head, ByteReader& /*rest*/) { rows = head.rows; });
  return rows;
}

TileProgress::TileProgress(const Analysis& analysis, std::vector<std::int64_t> points)
    : tile(analysis.variables(), std::move(points)),
      states_(analysis.problem().model.states.size()),
      // An analysis with a Finisher makes one blob for the whole tile.
      step_rows_(analysis.preparation() == nullptr ? batch_rows : std::ssize(tile.points)) {
  if (analysis.plan().follow == Follow::none) {
    return;
  }
  for (const std::vector<std::int64_t>& run :
       line_runs(analysis.problem().grid, analysis.plan().follow)) {
    places_.insert(places_.end(), run.begin(), run.end());
    run_length_ = std::ssize(run);
  }
  step_rows_ = std::ssize(tile.points) / std::ssize(places_);
}

std::int64_t TileProgress::steps() const {
  return run_length_ > 0 ? std::ssize(places_) : (std::ssize(tile.points) - 1) / step_rows_ + 1;
}

std::int64_t TileProgress::rows_before(std::int64_t step) const {
  return std::min(step * step_rows_, std::ssize(tile.points));
}

std::vector<std::size_t> TileProgress::rows(std::int64_t step) const {
  std::vector<std::size_t> numbers(rows_before(step + 1) - rows_before(step));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = run_length_ > 0 ? i * places_.size() + places_[step] : rows_before(step) + i;
  }
  return numbers;
}

void TileProgress::for_each_value(std::int64_t first, std::int64_t end,
                                  const std::function<void(std::span<std::byte>)>& use) {
  for (std::int64_t step = first; step < end; ++step) {
    for (const std::size_t row : rows(step)) {
      use(std::as_writable_bytes(std::span(&tile.status[row], 1)));
      for (Column& column : tile.columns) {
        const std::size_t size = column.bytes().size() / tile.points.size();
        use(column.bytes().subspan(row * size, size));
      }
    }
  }
}

Bytes TileProgress::checkpoint_from(std::int64_t first) {
  Bytes checkpoint;
  put_all(checkpoint, first, done, rows_before(done));
  for_each_value(first, done, [&](std::span<std::byte> values) { put_bytes(checkpoint, values); });
  put(checkpoint, tile.blob);
  for (std::size_t line = 0; run_length_ > 0 && line < ended.size(); ++line) {
    put(checkpoint, ended[line].phase);
    put_bytes(checkpoint, std::as_bytes(std::span(ended[line].state)));
  }
  return checkpoint;
}

void TileProgress::restore(std::span<const Bytes> checkpoints) {
  for_each_in_chain(checkpoints, [&](const Head& head, ByteReader& rest) {
    done = std::min(head.end, steps());
    for_each_value(head.first, done, [&](std::span<std::byte> values) { rest.get_bytes(values); });
    rest.get(tile.blob);
    ended.resize(run_length_ > 0 ? step_rows_ : 0);
    for (InitialCondition& initial : ended) {
      rest.get(initial.phase);
      initial.state.resize(states_);
      rest.get_bytes(std::as_writable_bytes(std::span(initial.state)));
    }
  });
}

}  // namespace chaosweep
