// For LD_PRELOAD: makes a local disk behave as the file system that FILE_SYSTEM names.
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <dlfcn.h>

namespace {

namespace fs = std::filesystem;

bool imitates(std::string_view name) {
  const char* chosen = std::getenv("FILE_SYSTEM");  // NOLINT(concurrency-mt-unsafe)
  return chosen != nullptr && chosen == name;
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// One of this process's descriptors of the file, or -1.
int descriptor_of(const char* path) {
  std::error_code ignored;
  for (const fs::directory_entry& link : fs::directory_iterator("/proc/self/fd")) {
    if (fs::is_regular_file(path, ignored) && fs::equivalent(link.path(), path, ignored)) {
      return std::stoi(link.path().filename());
    }
  }
  return -1;
}

int refuse(int cause) {
  errno = cause;
  return -1;
}

}  // namespace

// These are declared under other names, so that they need not match the C library's declarations.
extern "C" {
int imitated_rename(const char* from, const char* to) __asm__("rename");
int imitated_remove(const char* path) __asm__("remove");
int imitated_close(int descriptor) __asm__("close");
int imitated_flock(int descriptor, int operation) __asm__("flock");

/// BeeGFS does not move an open file to another folder.
int imitated_rename(const char* from, const char* to) {
  if (imitates("BeeGFS") && descriptor_of(from) >= 0 &&
      fs::absolute(from).parent_path() != fs::absolute(to).parent_path()) {
    return refuse(EBUSY);
  }
  return real<int(const char*, const char*)>("rename")(from, to);
}

/// NFS renames a file that is removed while it is open, and removes it when it is closed.
int imitated_remove(const char* path) {
  if (const int descriptor = imitates("NFS") ? descriptor_of(path) : -1; descriptor >= 0) {
    const fs::path hidden = fs::path(path).replace_filename(".nfs" + std::to_string(descriptor));
    return imitated_rename(path, hidden.c_str());
  }
  return real<int(const char*)>("remove")(path);
}

int imitated_close(int descriptor) {
  std::error_code ignored;
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
  if (path.filename().string().starts_with(".nfs")) {
    real<int(const char*)>("remove")(path.c_str());
  }
  return real<int(int)>("close")(descriptor);
}

/// Lustre refuses locks unless it is mounted with them.
int imitated_flock(int descriptor, int operation) {
  constexpr int not_supported = 524;
  return imitates("Lustre") ? refuse(not_supported)
                            : real<int(int, int)>("flock")(descriptor, operation);
}
}
