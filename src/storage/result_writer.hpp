// Writes a result: HDF5 that is also netCDF-4. It is a temporary file until `finish` renames it.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>

#include "job/layout.hpp"

namespace chaosweep {

inline constexpr int result_format = 1;

const char* program_version();

class ResultWriter {
 public:
  /// The temporary file is in `scratch`, a folder on the same file system as `target`. Without one,
  /// or if `target` is a symbolic link, it is beside the file that is to be written. Writing a
  /// coordinate throws Cancelled once `stop` is set.
  explicit ResultWriter(const std::filesystem::path& target, std::filesystem::path scratch = {},
                        const std::atomic<bool>* stop = nullptr);
  ResultWriter(const ResultWriter&) = delete;
  ResultWriter& operator=(const ResultWriter&) = delete;
  /// Removes a file that was not finished.
  ~ResultWriter();

  void add(const Attribute& attribute);
  /// A dimension's coordinate must come before the variables that use it.
  void add(const Table& table);
  /// The grid's coordinates, and the layout's tables, attributes and variables.
  void add(const Problem& problem, const Layout& layout);

  /// Appends values to the layout's variable with this index.
  void append(std::size_t variable, std::span<const std::byte> values);

  /// `check_target` runs just before the rename, and may throw to prevent it.
  void finish(const std::function<void()>& check_target = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace chaosweep
