// What one analysis yields for some points of a sweep.
#pragma once

#include "analysis/bytes.hpp"
#include "analysis/variable.hpp"
#include "flow/orbits.hpp"

namespace chaosweep {

/// Stands for a variable that an analysis has declared, with values of type T.
template <class T>
struct Output {
  std::size_t column = 0;
};

/// One element of a real variable whose last dimensions are a family's indices.
struct Element {
  Output<double> output;
  int place = 0;
  int count = 1;  ///< Of the family's elements.
};

/// It has a row for each point, and a column for each variable.
struct Tile {
  Tile(const std::vector<Variable>& variables, std::vector<std::int64_t> numbers)
      : points(std::move(numbers)), status(points.size(), Status::not_computed) {
    for (const Variable& variable : variables) {
      columns.emplace_back(variable, points.size());
    }
  }

  /// All of a row's values, for a variable with dimensions of its own.
  template <class T>
  std::span<T> values(Output<T> output, std::size_t row) {
    return columns[output.column].template row<T>(row);
  }
  template <class T>
  std::span<const T> values(Output<T> output, std::size_t row) const {
    return columns[output.column].template row<T>(row);
  }
  template <class T>
  T& at(Output<T> output, std::size_t row) {
    return values(output, row)[0];
  }
  template <class T>
  T at(Output<T> output, std::size_t row) const {
    return values(output, row)[0];
  }

  double& at(Element element, std::size_t row, std::int64_t sample = 0) {
    return values(element.output, row)[sample * element.count + element.place];
  }
  double at(Element element, std::size_t row, std::int64_t sample = 0) const {
    return values(element.output, row)[sample * element.count + element.place];
  }

  std::vector<std::int64_t> points;
  std::vector<Column> columns;
  std::vector<Status> status;
  Bytes blob;  ///< For the analysis's Finisher.
};

}  // namespace chaosweep
