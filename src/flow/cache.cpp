#include "flow/cache.hpp"

#include <fstream>
#include <sstream>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "flow/compiler.hpp"
#include "flow/process.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string entry_name(const std::string& source, const Isa& isa) {
  std::string all = source + join(kernel_flags()) + join(isa.flags) + known_isas().back().name;
  for (const EmbeddedFile& header : kernel_headers()) {
    all += header.text;
  }
  return isa.name + "-" + digest(all) + ".so";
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
fs::path private_folder() {
  const fs::path root = cache_folder();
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

/// The entry's path, or none if the cache cannot hold it.
fs::path cached(const std::string& source, const Isa& isa) {
  const fs::path folder = private_folder();
  if (folder.empty()) {
    return {};
  }
  fs::path entry = folder / entry_name(source, isa);
  if (is_sound(entry)) {
    return entry;
  }
  try {
    const ScratchFolder scratch(folder);
    return publish(compile_kernel(source, isa.flags, scratch.path()), entry) ? entry : fs::path();
  } catch (const RunError&) {
    return {};  // Perhaps the cache's disk is full. If not, the next attempt reports the cause.
  }
}

NativeCode open_library(const fs::path& path, const char* symbol) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw NoNativeKernels(
        fmt::format("a compiled kernel cannot be loaded ({}). Set CHAOSWEEP_CACHE to a folder "
                    "that is not mounted noexec",
                    dlerror()));  // NOLINT(concurrency-mt-unsafe)
  }
  NativeCode code{std::shared_ptr<void>(handle, dlclose), dlsym(handle, symbol)};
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

NativeCode load_kernel(const std::string& source, const Isa& isa, const char* symbol) {
  if (const fs::path entry = cached(source, isa); !entry.empty()) {
    return open_library(entry, symbol);
  }
  const ScratchFolder scratch(temporary_root());
  return open_library(compile_kernel(source, isa.flags, scratch.path()), symbol);
}

void store_kernel(const std::string& source, const Isa& isa) {
  if (cached(source, isa).empty()) {
    const ScratchFolder scratch(temporary_root());
    compile_kernel(source, isa.flags, scratch.path());
  }
}

}  // namespace chaosweep
