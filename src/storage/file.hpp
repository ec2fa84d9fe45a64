// File operations. Every failure throws a RunError that names the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace chaosweep {

class File {
 public:
  /// Opens for reading. Returns nothing if the file does not exist.
  static std::optional<File> open(const std::filesystem::path& path);
  /// A new file, named `prefix`, then a unique random part, then `suffix`.
  static File create_unique(const std::filesystem::path& prefix, const std::string& suffix);
  /// A new file in `folder`. Its name has the host and the process id, from which
  /// `remove_abandoned` can tell whether its writer is still running.
  static File create_temporary(const std::filesystem::path& folder);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const;
  /// Returns false if the file ends before `out` is full.
  bool read(std::uint64_t offset, std::span<std::byte> out) const;
  void append(std::span<const std::byte> bytes);
  /// Starts writing cached data to the disk, without waiting.
  void start_sync() const;
  void sync() const;
  /// Unlike the destructor, this reports failure. NFS may notice a full disk only now.
  void close();

 private:
  File(int descriptor, std::filesystem::path path)
      : descriptor_(descriptor), path_(std::move(path)) {}
  [[noreturn]] void fail(const std::string& action) const;

  int descriptor_;
  std::filesystem::path path_;
};

inline constexpr std::string_view temporary_suffix = ".unfinished";

/// The entries of a folder; none if it does not exist.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Removes the temporary files that killed processes have left in a folder.
void remove_abandoned(const std::filesystem::path& folder);

/// Calls fsync on a folder, so that the names of its files survive a crash.
void sync_folder(const std::filesystem::path& folder);

/// Writes a small file atomically.
void write_text(const std::filesystem::path& path, std::string_view text);

/// The file that a symbolic link leads to, whether or not it exists. Any other path is unchanged.
std::filesystem::path behind_links(std::filesystem::path path);

/// Syncs and closes `finished`, and then renames it atomically to `target`. BeeGFS and CIFS refuse
/// to move a file that is open.
void replace_file(File& finished, const std::filesystem::path& target);

}  // namespace chaosweep
