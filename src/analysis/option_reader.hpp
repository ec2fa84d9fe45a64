// Reads the table of one analysis. This is the only way in which an analysis acts on its Problem:
// an option that varies over the sweep makes a point invalid where it is out of range, and `follow`
// may add a dimension to the grid.
#pragma once

#include "analysis/analysis.hpp"
#include "dynamics/section.hpp"
#include "input/reader.hpp"

namespace chaosweep {

inline constexpr Key transient_key{"transient", "time to pass first"};
inline constexpr Key follow_key{
    "follow",
    "none, up, down or both: start each point where its neighbour on the last axis ended"};

std::span<const Key> section_keys();

/// How far a twin starts from its orbit.
struct Offsets {
  std::vector<Expr> by_state;
  OffsetSize size;
};

class OptionReader : public Reader {
 public:
  /// `table` is one of the job's.
  OptionReader(Problem& problem, Value& job, Entry& table, std::span<const Key> keys)
      : Reader(table.value, "[" + table.key + "]", keys),
        problem_(problem),
        job_(job),
        own_(table.value) {}

  const Problem& problem() const { return problem_; }
  const Model& model() const { return problem_.model; }

  /// The default is so many periods for a driven model, and so much time for another.
  SweptDuration transient(int periods, int time);
  SweptDuration duration(int periods, int time);
  SweptDuration duration(const Value& fallback);
  /// A function of the parameters that must be above 0.
  Quantity positive(std::string_view key, const Value& fallback);
  /// A function of the orbit, in which angles are unwrapped.
  Expr quantity(std::string_view key, const Value& fallback);
  /// The same for a comparison, which is the key's value or an item of it.
  Comparison comparison(std::string_view key, const Value& text);
  /// The key `offset`. A number is an offset of the first state, and a table gives one for each
  /// state that it names.
  Offsets offsets(const Value& fallback);
  /// Its default is that of [bifurcation]. "both" adds the dimension `direction`.
  Follow follow();
  /// The job's [section], or the section that suits the model if it has none.
  PoincareSection section();

  /// Makes a key count as not given.
  void forget(std::string_view key) { own_.erase(key); }
  bool has_read_section() const { return has_read_section_; }

 private:
  PoincareSection read_surface(Value& table);

  Problem& problem_;
  Value& job_;
  Value& own_;
  bool has_read_section_ = false;
};

}  // namespace chaosweep
