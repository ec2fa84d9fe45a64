// Reads a result file. Any problem with the file throws an InputError.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include "job/job.hpp"

namespace chaosweep {

class ResultReader {
 public:
  explicit ResultReader(const std::filesystem::path& path);
  ResultReader(ResultReader&& other) noexcept;
  ResultReader& operator=(ResultReader&& other) noexcept;
  ~ResultReader();

  /// What messages call the file.
  const std::string& name() const;

  /// A root attribute, or "" or 0 if there is none.
  std::string text(const std::string& name) const;
  int number(const std::string& name) const;

  /// Whether it holds every point of its job's sweep.
  bool is_complete() const;
  /// The job that made it.
  CheckedJob job() const;

  /// Each variable's name and shape, in the file's order.
  std::vector<std::pair<std::string, std::vector<std::int64_t>>> contents() const;

  /// The names of a variable's dimensions; "" for one that has none.
  std::vector<std::string> dimensions(const std::string& variable) const;
  /// A variable's attribute that holds text, or "" if it has none.
  std::string text(const std::string& variable, const std::string& name) const;
  /// The values of a variable that holds text; empty if it holds numbers.
  std::vector<std::string> words(const std::string& variable) const;

  /// Reads values from index `first` on, in row-major order, as the given type.
  void read(const std::string& variable, Type type, std::int64_t first,
            std::span<std::byte> out) const;
  std::vector<double> read_all(const std::string& variable) const;

  /// Reads every value that has a checksum, so that damage anywhere is found. Throws Cancelled
  /// once `stop` is set.
  void verify_checksums(const std::atomic<bool>& stop) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace chaosweep
