// A file descriptor whose every failure is an error that names the file and the cause.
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
  /// Empty if the file is gone.
  static std::optional<File> open(const std::filesystem::path& path);
  /// A new file, named `prefix`, then something that no other process uses, then `suffix`.
  static File create_unique(const std::filesystem::path& prefix, const std::string& suffix);
  /// A new file in `folder`, named for this process, so that `remove_abandoned` can judge it.
  static File create_temporary(const std::filesystem::path& folder);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const;
  /// False if the file ends first.
  bool read(std::uint64_t offset, std::span<std::byte> out) const;
  void append(std::span<const std::byte> bytes);
  /// Asks for what has been written to go to the disk, without waiting.
  void start_sync() const;
  void sync() const;

 private:
  File(int descriptor, std::filesystem::path path)
      : descriptor_(descriptor), path_(std::move(path)) {}
  [[noreturn]] void fail(const std::string& action) const;

  int descriptor_;
  std::filesystem::path path_;
};

inline constexpr std::string_view temporary_suffix = ".unfinished";

/// What a folder holds; nothing if it is gone.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Removes the temporary files that killed processes have left in a folder.
void remove_abandoned(const std::filesystem::path& folder);

/// Puts the names of a folder's files on the disk.
void sync_folder(const std::filesystem::path& folder);

/// Writes a small file, which appears whole or not at all.
void write_text(const std::filesystem::path& path, std::string_view text);

/// Makes a finished file take the place of `target` in one step, once it is safely on the disk.
void replace_file(const std::filesystem::path& finished, const std::filesystem::path& target);

}  // namespace chaosweep
