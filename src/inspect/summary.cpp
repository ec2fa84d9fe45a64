#include "inspect/summary.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace chaosweep {

StoredTables stored_tables(const ResultReader& result, const Analysis& analysis) {
  StoredTables tables;
  const auto stored = result.contents();
  for (const std::string& name : analysis.table_names()) {
    if (std::ranges::count(stored, name, &decltype(stored)::value_type::first) > 0) {
      tables[name] = result.read_all(name);
    }
  }
  return tables;
}

std::vector<std::string> summary_of(const ResultReader& result, const CheckedJob& job) {
  std::vector<std::string> lines;
  for (const NamedAnalysis& analysis : job.analyses) {
    try {
      for (bool first = true;
           const std::string& line : analysis->summary(stored_tables(result, *analysis))) {
        lines.push_back(std::exchange(first, false) ? analysis.name + ": " + line : line);
      }
    } catch (const std::out_of_range&) {
      lines.push_back(analysis.name + ": its tables are missing or cut short");
    }
  }
  return lines;
}

}  // namespace chaosweep
