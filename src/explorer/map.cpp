#include "explorer/map.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "explorer/json.hpp"
#include "explorer/limits.hpp"
#include "explorer/picture.hpp"
#include "explorer/request.hpp"
#include "sweep/threads.hpp"

namespace chaosweep::explorer {
namespace {

/// Previews begin after this delay. A cached kernel and a typical survey are ready sooner.
constexpr std::chrono::milliseconds preview_delay{60};
constexpr std::int64_t smallest_preview = 16;
constexpr std::int64_t largest_preview = 16384;

/// The job over the same ranges, with about this many points.
Value shrunk(Value document, std::int64_t points) {
  Value::Table& axes = document.find("sweep")->entries();
  for (Entry& axis : axes) {
    if (axis.value.as<Value::Table>() != nullptr) {
      const auto side = axes.size() == 1 ? points : std::lround(std::sqrt(points));
      axis.value.set("points", whole_value(side));
    }
  }
  return document;
}

/// A followed line cannot be drawn from coarse to fine, since each point needs the one before.
bool is_one_line(const CheckedJob& job) {
  return job.analyses[0]->plan().follow != Follow::none &&
         line_length(job.problem->grid) == job.layout.points();
}

class Map {
 public:
  Map(const Value& request, Compiles& compiles, int threads)
      : document_(document_of(request)),
        job_(explorable_job(document_)),
        compiles_(compiles),
        options_{.variables = texts_of(request, "variables"), .threads = threads} {
    const Value* interpret = request.find("interpret");
    options_.interpreted =
        interpret != nullptr && interpret->as<bool>() != nullptr && *interpret->as<bool>();
  }

  void send(Reply& reply) {
    const Warn warn = [&](const std::string& text) { reply.send(object({{"warning", {text}}})); };
    std::ranges::for_each(job_->warnings, warn);
    const bool wants_kernel = !options_.interpreted;
    std::future<void> ready = std::async(std::launch::async, [&] {
      // Stops the previews when this task returns or throws.
      const std::unique_ptr<Monitor, void (*)(Monitor*)> ending(
          &previews_, [](Monitor* monitor) { monitor->stop = true; });
      if (wants_kernel) {
        engine_ = compiles_.wait_for(*job_, document_, reply.monitor, warn);
      }
      compiled_ = !engine_.interpret;
      with_threads(options_.threads,
                   [&] { sweep_.emplace(*job_, engine_, reply.monitor).prepare(0); });
    });
    with_threads(options_.threads, [&] {
      if (wants_kernel && ready.wait_for(preview_delay) != std::future_status::ready) {
        send_previews(previews_, reply);
      }
      ready.get();
      if (compiled_ && is_one_line(*job_)) {
        send_previews(reply.monitor, reply);
      }
      options_.interpreted = engine_.interpret;
      send_picture(*job_, *sweep_, options_, reply);
    });
  }

 private:
  /// Sends maps of growing size while the kernel compiles or a basin survey runs, or before a
  /// single followed line is computed.
  void send_previews(Monitor& monitor, Reply& reply) {
    const std::int64_t largest = std::min(job_->layout.points() / 4, largest_preview);
    try {
      for (std::int64_t points = smallest_preview; points <= largest && !monitor.stop;
           points *= 4) {
        CheckedJob job(shrunk(document_, points), {});
        if (job.layout.points() > largest) {
          return;
        }
        // A smaller job would need another kernel, so it is interpreted, unless it is a single line
        // or has a preparation.
        const bool shares_kernel =
            compiled_ && (is_one_line(job) || job.analyses[0]->preparation() != nullptr);
        PictureOptions options = options_;
        options.interpreted = !shares_kernel;
        options.preview = true;
        Sweep sweep(job, shares_kernel ? engine_ : Engine{.interpret = true}, monitor);
        sweep.prepare(0);
        send_picture(job, sweep, options, reply);
      }
    } catch (const Cancelled&) {
      return;  // The job itself is ready, or has been cancelled too.
    }
  }

  const Value document_;
  const std::shared_ptr<CheckedJob> job_;
  Compiles& compiles_;
  PictureOptions options_;
  Engine engine_{.interpret = true};
  std::atomic<bool> compiled_ = false;  ///< Once set, `engine_` no longer changes.
  std::optional<Sweep> sweep_;
  Monitor previews_;
};

}  // namespace

std::shared_ptr<CheckedJob> explorable_job(const Value& document) {
  auto job = std::make_shared<CheckedJob>(document, std::filesystem::path());
  const Problem& problem = *job->problem;
  check_size(problem.model);
  if (job->analyses.size() != 1 || problem.grid.dimensions().size() > 2 ||
      document.find("points") != nullptr) {
    refuse({},
           "the explorer shows one analysis over at most two axes of [sweep]; "
           "follow = \"both\" counts as one");
  }
  const auto limit = [](double asked, double most, const char* what) {
    if (asked > most) {
      refuse({}, fmt::format("the map has {:.7g} {}, more than the explorer's limit of {:.7g}; ask "
                             "for less, or save the job and give it to `chaosweep run`",
                             asked, what, most));
    }
  };
  const auto points = static_cast<double>(problem.grid.size());
  const InitialCondition initial = problem.initial_condition(problem.grid.size() / 2);
  const double span = initial.clock.count({job->analyses[0]->span(initial)});
  limit(points, most_map_points, "points");
  limit(std::ceil(points * static_cast<double>(job->layout.point_bytes()) / 0x1p20), most_map_mib,
        "MiB of results");
  limit(points * span, most_map_span,
        initial.clock.driven() ? "periods to integrate" : "units of time to integrate");
  return job;
}

Task map_task(const Value& request, Compiles& compiles, int threads) {
  if (document_of(request).find("continuation") != nullptr) {
    refuse({}, "[continuation] has no values on a grid, so it makes no map");
  }
  const auto map = std::make_shared<Map>(request, compiles, threads);
  return {[map](Reply& reply) { map->send(reply); }, map_time_limit};
}

}  // namespace chaosweep::explorer
