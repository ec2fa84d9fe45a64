#include "storage/file.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <random>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "chaosweep/error.hpp"

namespace chaosweep {

namespace fs = std::filesystem;

namespace {

/// A merge writes continuously, so if its file has not changed for this long, the process is dead.
constexpr std::chrono::minutes abandoned_after(10);

std::string host_prefix() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return std::string(name.data()) + "+";
}

bool is_abandoned(const fs::path& path) {
  const std::string name = path.filename();
  if (const std::string host = host_prefix(); name.starts_with(host)) {
    pid_t owner = 0;
    std::from_chars(name.data() + host.size(), name.data() + name.size(), owner);
    if (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH) {
      return true;
    }
  }
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(path, error);
  return !error && fs::file_time_type::clock::now() - written > abandoned_after;
}

}  // namespace

std::optional<File> File::open(const fs::path& path) {
  File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path);
  if (file.descriptor_ >= 0) {
    return file;
  }
  if (errno != ENOENT) {
    file.fail("read");
  }
  return std::nullopt;
}

File File::create_unique(const fs::path& prefix, const std::string& suffix) {
  constexpr mode_t for_all = 0666;
  for (std::random_device random;;) {
    const fs::path path =
        fmt::format("{}{:08x}{:08x}{}", prefix.string(), random(), random(), suffix);
    File file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_all), path);
    if (file.descriptor_ >= 0) {
      return file;
    }
    if (errno != EEXIST) {
      file.fail("create");
    }
  }
}

File File::create_temporary(const fs::path& folder) {
  return create_unique(folder / fmt::format("{}{}+", host_prefix(), getpid()),
                       std::string(temporary_suffix));
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

void File::fail(const std::string& action) const {
  const std::string cause = std::generic_category().message(errno);
  throw RunError(fmt::format("cannot {} {}: {}", action, path_.string(), cause));
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) {
    fail("read");
  }
  return S_ISREG(status.st_mode) ? status.st_size : 0;
}

bool File::read(std::uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const ssize_t count = pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (count == 0) {
      return false;
    }
    if (count > 0) {
      out = out.subspan(count);
      offset += count;
    } else if (errno != EINTR) {
      fail("read");
    }
  }
  return true;
}

void File::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno != EINTR) {
      fail("write");
    }
  }
}

void File::start_sync() const {
#if defined(__linux__)
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

void File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) {
    fail("write");
  }
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    fail("write");
  }
}

fs::path behind_links(fs::path path) {
  // As many as Linux follows.
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(path, ignored); ++links) {
    if (links == most_links) {
      throw RunError("cannot write " + path.string() + ": its symbolic links form a loop");
    }
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    paths.push_back(next->path());
  }
  return paths;
}

void remove_abandoned(const fs::path& folder) {
  for (const fs::path& path : files_in(folder)) {
    if (std::error_code ignored; path.extension() == temporary_suffix && is_abandoned(path)) {
      fs::remove(path, ignored);
    }
  }
}

void sync_folder(const fs::path& folder) {
  if (const std::optional<File> names = File::open(folder)) {
    names->sync();
  }
}

void write_text(const fs::path& path, std::string_view text) {
  File file = File::create_temporary(path.parent_path());
  try {
    file.append(std::as_bytes(std::span(text)));
    replace_file(file, path);
  } catch (const RunError&) {
    std::error_code ignored;
    fs::remove(file.path(), ignored);
    throw;
  }
}

void replace_file(File& finished, const fs::path& target) {
  finished.sync();
  finished.close();
  std::error_code error;
  fs::rename(finished.path(), target, error);
  if (error) {
    throw RunError("cannot write " + target.string() + ": " + error.message());
  }
  sync_folder(fs::absolute(target).parent_path());
}

}  // namespace chaosweep
