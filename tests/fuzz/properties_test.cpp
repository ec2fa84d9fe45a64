// The fuzzers' properties, on their seeds and on seeded mutations of those.
#include "fuzz/properties.hpp"

#include <algorithm>
#include <filesystem>

#include <gtest/gtest.h>

#include "input/text_file.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> read_seeds(const std::string& reader) {
  std::vector<std::string> seeds;
  for (const fs::directory_entry& file :
       fs::directory_iterator(fs::path(CHAOSWEEP_SOURCE_DIR) / "tests/fuzz/seeds" / reader)) {
    seeds.push_back(read_text(file.path(), {1}));
  }
  std::ranges::sort(seeds);
  return seeds;
}

/// Changes a byte, drops a stretch, puts in one from another seed, or gives a number an edge value.
void mutate(std::string& text, const std::vector<std::string>& seeds, Random& random) {
  const std::vector<std::string> edges{"0",      "-1",      "0.5",           "1e308",
                                       "1e-320", "1000000", "1099511627776", "9223372036854775807"};
  const auto place = static_cast<std::size_t>(random.below(std::ssize(text) + 1));
  const auto length = static_cast<std::size_t>(1 + random.below(12));
  const std::string& other = seeds[random.below(std::ssize(seeds))];
  const std::size_t digit = std::min(text.find_first_of("0123456789", place), text.size());
  switch (random.below(5)) {
    case 0:
      text.replace(place, 1, 1, static_cast<char>(random.below(256)));
      break;
    case 1:
      text.erase(place, length);
      break;
    case 2:
      text.insert(place, other, random.below(std::ssize(other)), length);
      break;
    default:
      text.replace(digit, text.find_first_not_of("0123456789.", digit) - digit,
                   edges[random.below(std::ssize(edges))]);
  }
}

/// Both outcomes must be common, or the trials would show little.
void try_mutations(const std::string& reader, bool (*property)(std::string_view), int trials) {
  const std::vector<std::string> seeds = read_seeds(reader);
  for (const std::string& seed : seeds) {
    EXPECT_TRUE(property(seed)) << seed;
  }
  Random random(1);
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = seeds[trial % seeds.size()];
    for (std::int64_t changes = 1 + random.below(2); changes > 0; --changes) {
      mutate(text, seeds, random);
    }
    SCOPED_TRACE(text);
    accepted += property(text) ? 1 : 0;
  }
  EXPECT_GT(accepted, trials / 10);
  EXPECT_LT(accepted, trials - trials / 10);
}

TEST(AnyInput, IsRefusedAsAnExpressionOrMeansWhatItsPlainSpellingDoes) {
  try_mutations("expression", properties::expression, 5000);
}

TEST(AnyInput, IsRefusedAsAJobOrIsStoredAsAJobThatReadsBackTheSame) {
  try_mutations("job", properties::job, 1000);
}

TEST(AnyInput, YieldsAsAJournalOnlyWhatWasWrittenToIt) {
  try_mutations("journal", properties::journal, 400);
}

TEST(AJournal, WithARealForAWholeNumberInItsHeaderIsPassedOver) {
  for (const char* real : {"96.5", "6e19"}) {
    std::string text = read_seeds("journal").back();
    EXPECT_FALSE(properties::journal(text.replace(text.find("96"), 2, real))) << text;
  }
}

}  // namespace
}  // namespace chaosweep
