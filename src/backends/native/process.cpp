#include "backends/native/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace chaosweep {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  return pointers;
}

/// Reads to the end, or until `stop` is set.
std::string read_all(int descriptor, const std::atomic<bool>* stop) {
  constexpr int patience_ms = 20;
  std::string text;
  std::array<char, 4096> block{};
  for (pollfd watch{descriptor, POLLIN, 0}; stop == nullptr || !*stop;) {
    if (poll(&watch, 1, patience_ms) <= 0) {
      continue;
    }
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count > 0) {
      text.append(block.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      break;
    }
  }
  return text;
}

}  // namespace

std::optional<Finished> run_program(const std::vector<std::string>& arguments, bool capture,
                                    const std::vector<std::string>& environment,
                                    const std::atomic<bool>* stop) {
  std::vector<char*> argv = pointers_to(arguments);
  argv.push_back(nullptr);
  const auto is_prefix = [](std::string_view entry) { return entry.find('=') == entry.npos; };
  std::vector<char*> envp = pointers_to(environment);
  std::erase_if(envp, is_prefix);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    if (std::ranges::none_of(environment, [&](const std::string& ours) {
          return ours.starts_with(name) || (is_prefix(ours) && name.starts_with(ours));
        })) {
      envp.push_back(*entry);
    }
  }
  envp.push_back(nullptr);

  std::array<int, 2> ends{-1, -1};
  if (capture && pipe2(ends.data(), O_CLOEXEC) != 0) {
    return std::nullopt;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (capture) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (stop != nullptr) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  pid_t child = 0;
  const bool started =
      posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), envp.data()) == 0;
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  Finished finished{0, ""};
  if (capture) {
    close(ends[1]);
    finished.output = read_all(ends[0], stop);
    close(ends[0]);
  }
  if (!started) {
    return std::nullopt;
  }
  if (stop != nullptr && *stop) {
    kill(-child, SIGKILL);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  finished.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return finished;
}

std::string beside_program(const char* place) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path path = fs::read_symlink("/proc/self/exe", ignored).parent_path() / place;
  return fs::exists(path, ignored) ? path.lexically_normal() : fs::path();
}

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value == nullptr ? "" : value;
}

}  // namespace chaosweep
