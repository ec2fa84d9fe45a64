#include <fstream>

#include <gtest/gtest.h>

#include "backends/native/compiler.hpp"
#include "model/random.hpp"
#include "storage/result_reader.hpp"
#include "storage/result_writer.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

/// A result whose statuses lie in three compressed chunks, with a variable of words beside them.
class DamagedResult : public ::testing::Test {
 protected:
  DamagedResult() {
    const CheckedJob job = parse_job(R"(
      model.equations = "x' = -k*x"
      sweep.k = { from = 0, to = 1, points = 600 }
      sweep.x = { from = 0, to = 1, points = 1000 }
      escape.when = "x > 1")",
                                     "job");
    Layout layout = job.layout;
    layout.variables = {layout.variables.back()};
    layout.tables = {{make_variable("word", Type::text, "word", "", {{"word", 2}}), {}, words_}};
    ResultWriter writer(path_, folder_.path());
    writer.add(*job.problem, layout);
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
      statuses_[i] = static_cast<std::byte>(1 + i / 1000 % 4);
    }
    writer.append(0, statuses_);
    writer.finish();
    std::ifstream file(path_, std::ios::binary);
    sound.assign(std::istreambuf_iterator<char>(file), {});
  }

  /// Whether a file of these bytes is refused. If it is not, its statuses must be right.
  bool refused(const std::string& bytes, bool with_statuses) const {
    std::ofstream(path_, std::ios::binary) << bytes;
    try {
      const ResultReader reader(path_);
      EXPECT_EQ(reader.words("word").size(), words_.size());
      EXPECT_EQ(reader.dimensions("status").size(), 2U);
      if (with_statuses) {
        std::vector<std::byte> read(statuses_.size());
        reader.read("status", Type::flag, 0, read);
        EXPECT_TRUE(read == statuses_);
      }
      return false;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with(path_.string())) << error.what();
      return true;
    }
  }

  std::string flipped(std::size_t place, std::int64_t bit) const {
    std::string bytes = sound;
    bytes.at(place) = static_cast<char>(bytes.at(place) ^ (1 << bit));
    return bytes;
  }

  std::string sound;

 private:
  const ScratchFolder folder_{fs::temp_directory_path()};
  const fs::path path_ = folder_.path() / "result.h5";
  const std::vector<std::string> words_{"up", ""};
  std::vector<std::byte> statuses_ = std::vector<std::byte>(600'000);
};

TEST_F(DamagedResult, WithAnySizeInItsHeapChangedIsRefused) {
  ASSERT_FALSE(refused(sound, true));
  constexpr std::size_t head = 16;
  int objects = 0;
  for (std::size_t place = sound.find("GCOL") + head;; ++objects) {
    for (const int bit : {0, 4, 11, 40}) {
      EXPECT_TRUE(refused(flipped(place + 8 + bit / 8, bit % 8), false)) << place << " " << bit;
    }
    if (sound[place] == 0) {
      break;
    }
    std::uint64_t size = 0;
    sound.copy(reinterpret_cast<char*>(&size), sizeof size, place + 8);
    place += head + (size + 7) / 8 * 8;
  }
  EXPECT_GT(objects, 10);
}

TEST_F(DamagedResult, WithItsIndexOfChunksChangedIsRefusedOrReadRight) {
  constexpr std::size_t three_entries = 180;
  // The statuses are written last, after the two axes.
  const std::size_t index = sound.rfind("TREE");
  int count = 0;
  for (std::size_t i = 0; i < three_entries; ++i) {
    SCOPED_TRACE(i);
    count += refused(flipped(index + i, i % 4 == 0 ? 0 : i % 8), true) ? 1 : 0;
  }
  EXPECT_GT(count, 60);
}

TEST_F(DamagedResult, CutAnywhereIsRefusedAndFlippedAnywhereDoesNoHarm) {
  Random random(1);
  int count = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto place = static_cast<std::size_t>(random.below(std::ssize(sound)));
    EXPECT_TRUE(refused(sound.substr(0, place), false)) << place;
    count += refused(flipped(place, random.below(8)), trial % 4 == 0) ? 1 : 0;
  }
  EXPECT_GT(count, 10);
}

}  // namespace
}  // namespace chaosweep
