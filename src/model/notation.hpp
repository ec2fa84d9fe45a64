// How a model's text is read. A map is read as a first-order system: x[n+1] becomes x', x[n]
// becomes x, and x[n-1] becomes the state x_prev.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/indices.hpp"

namespace chaosweep {

class Notation {
 public:
  Notation() = default;
  /// `swept` are the names that the job varies.
  Notation(const Value& job, const std::vector<Entry>& swept, Indices indices);

  std::vector<Token> tokens(const Source& source) const;

  const Indices& indices() const { return indices_; }
  /// Whether [parameters] or the sweep has the name.
  bool is_parameter(const std::string& name) const { return parameters_.contains(name); }
  /// The indices with which the model first writes an array; none if it never does.
  Indices indices_of(const std::string& name) const;

  bool is_map() const { return !counter_.empty(); }
  /// For a map: the name of its time, and by how much that is ahead of the present state's.
  const std::string& counter() const { return counter_; }
  int lead() const { return 1 - newest_; }
  /// For each name, how many iterations before the present one the model reads it.
  const std::map<std::string, int>& lags() const { return lags_; }

 private:
  /// Takes the time out of the name at `place`, and returns the k of its n + k.
  std::optional<int> take_time(std::vector<Token>& tokens, std::size_t place) const;
  void find_counter(Tokens line);
  void survey(const std::vector<std::vector<Token>>& lines);

  Indices indices_;
  std::set<std::string> parameters_;
  std::map<std::string, Indices> arrays_;
  std::string counter_;
  int newest_ = 1;
  std::set<std::string> iterated_;  ///< The names that may be written as x(n+1).
  std::map<std::string, int> lags_;
};

/// Each line of a text, with its place.
std::vector<Source> lines_of(const Value& text, const std::string& name);

/// The state that holds a name's value so many iterations earlier.
std::string lagged_name(const std::string& name, int lag);

}  // namespace chaosweep
