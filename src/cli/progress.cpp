#include "cli/progress.hpp"

#include <cmath>
#include <condition_variable>

#include <fmt/format.h>
#include <unistd.h>

#include "cli/console.hpp"
#include "input/text.hpp"

namespace chaosweep::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Stage = Progress::Stage;

std::string describe(const Progress& progress, double seconds, bool with_bar) {
  const Stage stage = progress.stage;
  if (stage != Stage::computing) {
    return stage == Stage::merging
               ? "writing the result"
               : (stage == Stage::preparing ? "preparing" : "compiling the kernel");
  }
  const std::int64_t reached = progress.resumed + progress.done;
  const double share =
      static_cast<double>(reached) / static_cast<double>(std::max<std::int64_t>(progress.total, 1));
  constexpr std::size_t bar_width = 20;
  const std::string bar = fmt::format(
      "[{:<{}}] ", std::string(static_cast<std::size_t>(share * bar_width), '#'), bar_width);
  std::string line = fmt::format("{}{:.0f}% of {} points", with_bar ? bar : "",
                                 std::floor(100 * share), progress.total.load());
  if (progress.done > 0 && seconds > 0) {
    const double rate = static_cast<double>(progress.done) / seconds;
    line += fmt::format(", {:.{}f}/s, {} left", rate, rate < 10 ? 2 : 0,
                        format_seconds(static_cast<double>(progress.total - reached) / rate));
  }
  return line;
}

void watch(const std::stop_token& token, const Progress& progress) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  Clock::time_point began = Clock::now();
  Clock::time_point logged = began;
  std::chrono::seconds pause(2);
  while (!wake.wait_for(lock, token, std::chrono::milliseconds(50),
                        [&] { return token.stop_requested(); })) {
    const Clock::time_point now = Clock::now();
    began = progress.stage < Stage::computing ? now : began;
    const std::string line =
        describe(progress, std::chrono::duration<double>(now - began).count(), terminal);
    if (terminal) {
      show_transient(line);
    } else if (now - logged > pause) {
      say(line);
      logged = now;
      pause = std::min(2 * pause, std::chrono::seconds(300));
    }
  }
  show_transient("");
}

}  // namespace

ProgressDisplay::ProgressDisplay(const Progress& progress) : thread_(watch, std::cref(progress)) {}

}  // namespace chaosweep::cli
