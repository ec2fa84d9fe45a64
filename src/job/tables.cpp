#include "job/tables.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/option_reader.hpp"
#include "model/bodies.hpp"
#include "model/points.hpp"

namespace chaosweep {

std::vector<Key> keys_of(const AnalysisKind& kind) {
  std::vector<Key> keys(kind.keys.begin(), kind.keys.end());
  // A stored job lists its keys in this order, and [basins] has always had `bound` second.
  keys.insert(keys.begin() + std::min<std::ptrdiff_t>(1, std::ssize(keys)), bound_key);
  return keys;
}

std::vector<JobTable> job_tables() {
  const auto listed = [](std::span<const Key> keys) {
    return std::vector(keys.begin(), keys.end());
  };
  std::vector<JobTable> tables{
      {"model", "one of name, file and equations", listed(model_keys())},
      {"parameters", "NAME = a number, or an expression in quotes", {}, true},
      {"initial", "STATE = its initial value; t = the start time", {}, true},
      {"observables", "NAME = an expression of the states", {}, true},
      {"theory", "NAME = a formula to draw beside the measurements", {}, true},
      {"indices", "NAME = its number of values, for arrays such as x[i]", {}, true},
      {"scales", "STATE = the least size that its errors are relative to", {}, true},
      {"units", "NAME = its unit, for figures", {}, true},
      {"labels", "NAME = its label in TeX", {}, true},
      {"bodies", "what an animation draws", listed(body_keys()), false, true},
      {"sweep", "NAME = { from = 0, to = 1, points = 100 }, or a list", {}, true},
      {"points", "scattered points", listed(points_keys()), true},
      {"events", "resets and kicks", listed(event_keys()), false, true}};
  for (const AnalysisKind& kind : analysis_kinds()) {
    tables.push_back({std::string(kind.name), std::string(kind.help), keys_of(kind)});
  }
  tables.push_back({"section", "a surface in place of the strobe", listed(section_keys())});
  tables.push_back({"integrator", "how to integrate", listed(integrator_keys())});
  return tables;
}

std::string describe_tables() {
  std::string text;
  for (const JobTable& table : job_tables()) {
    text += fmt::format("  [{}]  {}\n", table.repeats ? "[" + table.name + "]" : table.name,
                        table.help);
    for (const Key& key : table.keys) {
      text += fmt::format("      {:<12} {}\n", key.name, key.help);
    }
  }
  return text;
}

}  // namespace chaosweep
