#include "backends/native/cache.hpp"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <thread>

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "backends/native/compiler.hpp"
#include "backends/native/process.hpp"
#include "flow/flow.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// `inputs` are all that the entry depends on, beside the kernel headers.
std::string entry_name(const std::string& target, std::string inputs) {
  for (const EmbeddedFile& header : kernel_headers()) {
    inputs += header.text;
  }
  return target + "-" + digest(inputs);
}

std::string bytes_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// The name is part of the checksum, so that one entry cannot pass for another.
bool is_sound(const fs::path& entry) {
  const std::string bytes = bytes_of(entry);
  const std::size_t length = digest("").size();
  return bytes.size() > length && bytes.ends_with(digest(bytes.substr(0, bytes.size() - length) +
                                                         entry.filename().string()));
}

bool publish(const fs::path& library, const fs::path& entry) {
  const std::string checksum = digest(bytes_of(library) + entry.filename().string());
  std::error_code error;
  if (!(std::ofstream(library, std::ios::binary | std::ios::app) << checksum).flush()) {
    return false;
  }
  fs::rename(library, entry, error);
  return !error;
}

/// The cache, if nobody else can put code into it.
fs::path private_folder(const fs::path& root) {
  if (root.empty()) {
    return {};
  }
  std::error_code ignored;
  fs::create_directories(root, ignored);
  const fs::path folder = fs::absolute(root / "kernels", ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  const bool safe = stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return safe ? folder : fs::path();
}

/// A lock on an entry, so that a hundred tasks that start together compile it once. It only saves
/// time: if locking fails, or takes over a minute, each compiles for itself.
class EntryLock {
 public:
  explicit EntryLock(const fs::path& entry)
      : path_(entry.string() + ".lock"),
        descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}
  EntryLock(const EntryLock&) = delete;
  EntryLock& operator=(const EntryLock&) = delete;
  ~EntryLock() {
    if (held_) {
      unlink(path_.c_str());
    }
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  void wait(const std::atomic<bool>* stop) {
    constexpr std::chrono::milliseconds pause(20);
    constexpr std::chrono::minutes patience(1);
    const auto began = std::chrono::steady_clock::now();
    while (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           std::chrono::steady_clock::now() - began < patience) {
      if (stop != nullptr && *stop) {
        throw Cancelled();
      }
      std::this_thread::sleep_for(pause);
    }
    held_ = true;
  }

 private:
  std::string path_;
  int descriptor_;
  bool held_ = false;
};

/// The entry's path, or none if the cache cannot hold it. `build` makes a file in a scratch folder.
fs::path cached_file(const std::string& name, const std::function<fs::path(const fs::path&)>& build,
                     const fs::path& cache, const std::atomic<bool>* stop) {
  const fs::path folder = private_folder(cache);
  if (folder.empty()) {
    return {};
  }
  fs::path entry = folder / name;
  if (is_sound(entry)) {
    return entry;
  }
  EntryLock lock(entry);
  lock.wait(stop);
  if (is_sound(entry)) {
    return entry;
  }
  try {
    const ScratchFolder scratch(folder);
    return publish(build(scratch.path()), entry) ? entry : fs::path();
  } catch (const RunError&) {
    return {};  // Perhaps the cache's disk is full. If not, the next attempt reports the cause.
  }
}

fs::path cached(const std::string& source, const Isa& isa, const fs::path& cache,
                const std::atomic<bool>* stop) {
  const std::string flags = join(kernel_flags()) + join(isa.flags) + known_isas().back().name;
  return cached_file(
      entry_name(isa.name, source + flags) + ".so",
      [&](const fs::path& folder) { return compile_kernel(source, isa.flags, folder, stop); },
      cache, stop);
}

/// A copy that fails is only a miss.
void copy_entry(const fs::path& entry, const fs::path& folder) {
  if (folder.empty() || is_sound(folder / entry.filename())) {
    return;
  }
  try {
    const ScratchFolder scratch(folder);
    const fs::path copy = scratch.path() / entry.filename();
    fs::copy_file(entry, copy);
    fs::rename(copy, folder / entry.filename());
  } catch (const std::runtime_error&) {
    return;
  }
}

/// Loads a library from a copy in memory, as a file system that is mounted noexec requires. The
/// loader knows a library by its path, so the descriptor stays taken for as long as it is loaded.
std::shared_ptr<void> load_from_memory(const fs::path& path) {
  const int descriptor = memfd_create("chaosweep-kernel", MFD_CLOEXEC);
  if (descriptor < 0) {
    return nullptr;
  }
  const std::string copy = fmt::format("/proc/self/fd/{}", descriptor);
  const bool written = (std::ofstream(copy, std::ios::binary) << bytes_of(path)).flush().good();
  void* handle = written ? dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (handle == nullptr) {
    close(descriptor);
    return nullptr;
  }
  return {handle, [copy, descriptor](void* library) {
            dlclose(library);
            if (dlopen(copy.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr) {
              close(descriptor);
            }
          }};
}

NativeCode open_library(const fs::path& path, const char* symbol) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  const std::string cause = handle == nullptr ? dlerror() : "";  // NOLINT(concurrency-mt-unsafe)
  const std::shared_ptr<void> library =
      handle != nullptr ? std::shared_ptr<void>(handle, dlclose) : load_from_memory(path);
  if (!library) {
    throw NoNativeKernels(
        fmt::format("a compiled kernel cannot be loaded ({}). Set CHAOSWEEP_CACHE to a folder "
                    "that is not mounted noexec",
                    cause));
  }
  NativeCode code{library, dlsym(library.get(), symbol)};
  if (code.function == nullptr) {
    throw RunError("the compiler's output " + path.string() + " holds no kernel");
  }
  return code;
}

fs::path temporary_root() {
  std::error_code error;
  const fs::path root = fs::temp_directory_path(error);
  return error ? "/tmp" : root;
}

}  // namespace

fs::path cache_folder() {
  if (const std::string chosen = environment_value("CHAOSWEEP_CACHE"); !chosen.empty()) {
    return chosen;
  }
  if (const std::string shared = environment_value("XDG_CACHE_HOME"); !shared.empty()) {
    return fs::path(shared) / "chaosweep";
  }
  const std::string home = environment_value("HOME");
  return home.empty() ? fs::path() : fs::path(home) / ".cache" / "chaosweep";
}

NativeCode load_kernel(const std::string& source, const Isa& isa, const char* symbol,
                       const std::atomic<bool>* stop) {
  if (const fs::path entry = cached(source, isa, cache_folder(), stop); !entry.empty()) {
    return open_library(entry, symbol);
  }
  const ScratchFolder scratch(temporary_root());
  return open_library(compile_kernel(source, isa.flags, scratch.path(), stop), symbol);
}

std::string cached_bytes(const std::string& target, const std::string& inputs,
                         const std::function<std::string()>& build, const std::atomic<bool>* stop) {
  const auto write = [&](const fs::path& folder) {
    write_file(folder / target, build());
    return folder / target;
  };
  std::string bytes =
      bytes_of(cached_file(entry_name(target, inputs), write, cache_folder(), stop));
  return bytes.empty() ? build() : bytes.substr(0, bytes.size() - digest("").size());
}

bool store_kernel(const std::string& source, const Isa& isa, const fs::path& cache,
                  const std::atomic<bool>* stop) {
  bool all_kept = true;
  for (const Isa& variant : variants_of(isa)) {
    // By way of the user's own cache, so that the next job with this model compiles nothing.
    if (const fs::path own = cached(source, variant, cache_folder(), stop); !own.empty()) {
      copy_entry(own, private_folder(cache));
    }
    if (cached(source, variant, cache, stop).empty()) {
      const ScratchFolder scratch(temporary_root());
      compile_kernel(source, variant.flags, scratch.path(), stop);
      all_kept = false;
    }
  }
  return all_kept;
}

}  // namespace chaosweep
