#include <algorithm>

#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/unfinished.hpp"
#include "storage/result_reader.hpp"
#include "sweep/run.hpp"

namespace chaosweep::cli {
namespace {

struct Arguments {
  std::string result;
  bool partial = false;
};

void check_own(const std::string& result, const Unfinished& run) {
  std::error_code ignored;
  const bool forced = std::ranges::any_of(
      run.journals.all(), [](const Journals::Journal& journal) { return journal.header.replaces; });
  if (!forced && std::filesystem::exists(result, ignored) &&
      ResultReader(result).text("job") != run.header.job) {
    throw InputError(result +
                     " holds the result of another job than its journals; move it away first");
  }
}

int merge(const Arguments& arguments) {
  const Monitor& monitor = stoppable();
  std::optional<Unfinished> run = Unfinished::find(arguments.result, false);
  if (std::error_code ignored; !run && !std::filesystem::exists(arguments.result, ignored)) {
    throw InputError("there is nothing to merge: " + parts_folder(arguments.result).string() +
                     " holds no journal");
  }
  if (run ? holds_result(arguments.result, run->header.job)
          : ResultReader(arguments.result).is_complete()) {
    Journals(parts_folder(arguments.result)).remove_all();
    say(arguments.result + " is already complete");
    return done;
  }
  if (!run) {
    say(arguments.result + " is partial, and its journals are gone; run its job again");
    return incomplete;
  }
  check_own(arguments.result, *run);
  Job job = parse_job(run->header.job, "the job in the journals");
  job.layout.tile_size = run->header.tile_size;
  if (job.layout.signature() != run->header.layout || job.layout.points() != run->header.points) {
    throw InputError("the journals of " + arguments.result +
                     " do not hold the variables of their job");
  }
  const std::optional<StatusCounts> counts =
      merge_journals(job, run->journals, arguments.result, arguments.partial, monitor);
  if (counts) {
    warn_of_failures(*counts);
    const bool whole = counts->at(Status::not_computed) == 0;
    say("wrote " + arguments.result + (whole ? "" : ", marked as partial"));
    if (whole) {
      return done;
    }
  } else if (run->tiles_done() + 1 >= run->header.tiles()) {
    // The merge stops at the first damaged tile. This finds them all.
    run = Unfinished::find(arguments.result, true).value_or(*run);
  }
  const std::string shards = run->missing_shards();
  say(fmt::format("{} of {} points are done; {}", run->points_done(), run->header.points,
                  shards.empty() ? "run the job again to finish it"
                                 : fmt::format("of {} shards these are missing: --array={}",
                                               run->header.shards, shards)));
  return incomplete;
}

}  // namespace

Command merge_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"merge",
          "Join the shards' work into the result, or name the missing shards",
          {{"OUT", "", "The result that the shards were run for", &arguments->result, true},
           {"--partial", "", "Write what exists, marked as partial, and keep the journals",
            &arguments->partial}},
          [arguments] { return merge(*arguments); }};
}

}  // namespace chaosweep::cli
