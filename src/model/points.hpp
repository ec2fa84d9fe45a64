// The table [points]: scattered points, drawn from a seed or listed in CSV.
#pragma once

#include <filesystem>
#include <memory>

#include "input/csv.hpp"
#include "model/grid.hpp"
#include "model/model.hpp"

namespace chaosweep {

std::span<const Key> points_keys();

class Points {
 public:
  /// Takes the table out of the job, if it has one. A file is relative to `folder`.
  Points(Value& job, const std::filesystem::path& folder);

  /// The names that vary from point to point, each with its place.
  const std::vector<Entry>& names() const { return names_; }
  /// The file that lists them, if any.
  const std::filesystem::path& file() const { return file_; }

  /// Adds the dimension `point`.
  void add_to(Grid& grid, Model& model) const;

  /// Refuses a column of numbers that nothing uses, and one without numbers that the model knows.
  /// Returns warnings. To be called once everything has been read.
  std::vector<std::string> check_columns(const Model& model) const;

  /// The table as written at the end of a stored job. It holds a file's numbers in place of its
  /// name, so the job no longer needs the file, and differs if the file has changed.
  std::string text() const;

 private:
  void read_listed(const std::filesystem::path& folder);
  void read_random();
  /// Replaces the name of an array by those of its elements.
  void draw_each_element(const Value& job);
  Coordinate listed(std::size_t column) const;
  Coordinate random(const Entry& range, Model& model) const;

  Value table_;
  std::filesystem::path file_;
  std::vector<Entry> names_;
  std::int64_t count_ = 0;
  std::int64_t seed_ = 0;
  std::shared_ptr<const CsvTable> csv_;
};

}  // namespace chaosweep
