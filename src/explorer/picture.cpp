#include "explorer/picture.hpp"

#include <algorithm>
#include <bit>

#include "explorer/attractors.hpp"
#include "explorer/json.hpp"
#include "input/toml.hpp"
#include "sweep/threads.hpp"

namespace chaosweep::explorer {
namespace {

using WallClock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Frames follow each other closely at first, and less often as the picture gets sharp.
constexpr Seconds shortest_pause{0.04};
constexpr Seconds longest_pause{0.4};
constexpr std::int64_t largest_chunk = 8192;

/// Followed lines are computed whole, in the order of the grid. Otherwise the points whose indices
/// are multiples of the highest power of two come first.
std::vector<std::int64_t> coarse_to_fine(const Analysis& analysis) {
  const Grid& grid = analysis.problem().grid;
  std::vector<std::int64_t> order;
  order.reserve(grid.size());
  const std::int64_t rows = grid.dimensions().empty() ? 1 : grid.dimensions()[0].size;
  const std::int64_t length = grid.size() / rows;
  const auto widest = static_cast<std::int64_t>(
      analysis.plan().follow == Follow::none ? std::bit_ceil<std::uint64_t>(std::max(rows, length))
                                             : 1);
  for (std::int64_t stride = widest; stride > 0; stride /= 2) {
    for (std::int64_t i = 0; i < rows; i += stride) {
      for (std::int64_t j = 0; j < length; j += stride) {
        if (stride == widest || ((i | j) & stride) != 0) {
          order.push_back(i * length + j);
        }
      }
    }
  }
  return order;
}

/// A variable's name, its own dimensions, and the attributes that it has in a result.
Value describe_variable(const Variable& variable) {
  Value entry =
      object({{"name", {variable.name}}, {"dimensions", array(variable.extents, &Extent::name)}});
  for (const auto& [name, value] : variable.attributes) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      entry.set(name, {*text});
    } else if (const int* number = std::get_if<int>(&value)) {
      entry.set(name, whole_value(*number));
    }
  }
  return entry;
}

class Picture {
 public:
  Picture(const CheckedJob& job, const Sweep& sweep, const PictureOptions& options, Reply& reply)
      : job_(job),
        analysis_(*job.analyses[0]),
        sweep_(sweep),
        options_(options),
        reply_(reply),
        order_(coarse_to_fine(analysis_)),
        unit_(analysis_.plan().follow != Follow::none ? job.layout.tile_size
                                                      : (options.interpreted ? 8 : 32)),
        chunk_size_(unit_) {}

  void run() {
    send_grid();
    parallel_for(sweep_.tiles_in_flight(unit_), [&](std::size_t /*worker*/) {
      try {
        work();
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        taken_ = std::ssize(order_);
        throw;
      }
    });
    send_points(true);
  }

 private:
  /// A request that names no variables gets the status and all that have a role.
  bool is_sent(const Variable& variable) const {
    return options_.variables.empty() ? variable.role != Role::none || variable.name == "status"
                                      : std::ranges::count(options_.variables, variable.name) > 0;
  }

  void send_grid() {
    std::vector<Variable> sent = job_.layout.variables;
    std::erase_if(sent, [&](const Variable& variable) { return !is_sent(variable); });
    std::vector<Array> coordinates;
    for (const Dimension& dimension : job_.problem->grid.dimensions()) {
      std::vector<double> values(dimension.size);
      for (std::int64_t i = 0; i < dimension.size; ++i) {
        values[i] =
            dimension.is_axis() ? dimension.coordinates[0].value(i) : static_cast<double>(i);
      }
      coordinates.push_back(reals(dimension.name, values));
    }
    reply_.send(object({{"grid", parse_toml(job_.text, "")},
                        {"variables", array(sent, describe_variable)},
                        {"twin", {analysis_.plan().twin.has_value()}},
                        {"preview", {options_.preview}},
                        {"interpreted", {options_.interpreted}}}),
                coordinates);
  }

  void work() {
    // If orbits end at very different times, lanes idle at the end of a chunk, so use longer ones.
    const Seconds wanted = analysis_.plan().ends_early ? 3 * shortest_pause : shortest_pause;
    std::unique_lock lock(mutex_);
    while (taken_ < std::ssize(order_)) {
      const std::int64_t left = std::ssize(order_) - taken_;
      const std::int64_t share = std::min(chunk_size_, left / options_.threads);
      const std::int64_t count = std::min(left, std::max(share / unit_, std::int64_t{1}) * unit_);
      const std::vector points(order_.begin() + taken_, order_.begin() + taken_ + count);
      taken_ += count;
      lock.unlock();
      const WallClock::time_point began = WallClock::now();
      TileRecord chunk = sweep_.compute(points);
      const WallClock::time_point now = WallClock::now();
      lock.lock();
      chunks_.push_back(std::move(chunk));
      const double growth = std::min(wanted / (now - began), 4.0);
      chunk_size_ = std::min(static_cast<std::int64_t>(growth * count), largest_chunk);
      if (now >= due_) {
        send_points(false);
        due_ = WallClock::now() +
               std::clamp<Seconds>((now - began_) / 4, shortest_pause, longest_pause);
      }
    }
  }

  /// Sends the chunks of points not yet sent; or all of them, if their labels have changed.
  void send_points(bool last) {
    Value header = object({{"done", {last}}});
    const std::unique_ptr<Finisher> finisher =
        analysis_.preparation() != nullptr ? analysis_.preparation()->finisher() : nullptr;
    if (finisher) {
      for (std::size_t i = 0; i < chunks_.size(); ++i) {
        finisher->gather(static_cast<std::int64_t>(i), chunks_[i].analyses[0]);
      }
      finisher->conclude();
      Attractors attractors = read_attractors(job_.problem->model, finisher->tables());
      sent_ = attractors.numbering == numbering_ ? sent_ : 0;
      numbering_ = std::move(attractors.numbering);
      header.set("attractors", std::move(attractors.list));
    }
    std::vector<Array> arrays{{"point", Type::integer, {}}};
    std::vector<std::size_t> places;
    for (std::size_t place = 0; const Variable& variable : job_.layout.variables) {
      if (is_sent(variable)) {
        arrays.push_back({variable.name, variable.type, {}});
        places.push_back(place);
      }
      ++place;
    }
    for (; sent_ < chunks_.size(); ++sent_) {
      TileRecord chunk = chunks_[sent_];
      if (finisher) {
        finisher->relabel(static_cast<std::int64_t>(sent_), chunk.analyses[0]);
      }
      const std::vector<std::int32_t> points(chunk.analyses[0].points.begin(),
                                             chunk.analyses[0].points.end());
      put_bytes(arrays[0].bytes, std::as_bytes(std::span(points)));
      const std::vector<std::span<std::byte>> values = chunk.variables();
      for (std::size_t i = 0; i < places.size(); ++i) {
        put_bytes(arrays[i + 1].bytes, values[places[i]]);
      }
    }
    if (!finisher) {
      chunks_.clear();
      sent_ = 0;
    }
    reply_.send(std::move(header), arrays);
  }

  const CheckedJob& job_;
  const Analysis& analysis_;
  const Sweep& sweep_;
  const PictureOptions& options_;
  Reply& reply_;
  const std::vector<std::int64_t> order_;
  const std::int64_t unit_;  ///< A chunk is a multiple of this: whole lines, or a kernel's lanes.
  const WallClock::time_point began_ = WallClock::now();

  std::mutex mutex_;  ///< Guards the rest.
  std::int64_t taken_ = 0;
  std::int64_t chunk_size_;
  std::vector<TileRecord> chunks_;
  std::size_t sent_ = 0;
  std::vector<double> numbering_;
  std::chrono::time_point<WallClock, Seconds> due_ = began_ + shortest_pause;
};

}  // namespace

void send_picture(const CheckedJob& job, const Sweep& sweep, const PictureOptions& options,
                  Reply& reply) {
  Picture(job, sweep, options, reply).run();
}

}  // namespace chaosweep::explorer
