#include "storage/journal.hpp"

#include <fstream>

#include <gtest/gtest.h>

#include "backends/native/compiler.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

class Journal : public ::testing::Test {
 protected:
  static constexpr int tiles = 6;

  static Bytes payload(std::int64_t tile) {
    return Bytes(20 + tile, static_cast<std::byte>(tile));
  }  // NOLINT(modernize-return-braced-init-list)

  void write(const JournalHeader& whose) const {
    JournalWriter writer(folder.path(), whose);
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      writer.append(tile, payload(tile));
    }
  }

  /// The number of tiles that can be read, each of which must be right.
  int recovered() const {
    Journals journals(folder.path());
    journals.index(header, [](std::int64_t /*number*/) { return false; });
    int count = 0;
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      if (const std::optional<Bytes> read = journals.read(tile)) {
        EXPECT_EQ(*read, payload(tile));
        ++count;
      }
    }
    return count;
  }

  const ScratchFolder folder{fs::temp_directory_path()};
  const JournalHeader header{.job = "a job", .layout = "", .points = tiles};
};

TEST_F(Journal, CutAnywhereKeepsTheWholeRecordsBeforeTheCut) {
  write(header);
  const fs::path path = *fs::directory_iterator(folder.path());
  int before = recovered();
  EXPECT_EQ(before, tiles);
  for (std::uintmax_t size = fs::file_size(path); size-- > 0;) {
    fs::resize_file(path, size);
    const int after = recovered();
    EXPECT_TRUE(after < tiles && (after == before || after == before - 1));
    before = after;
  }
}

TEST_F(Journal, WithAnyByteDamagedYieldsNoWrongTileAndADuplicateMendsIt) {
  write(header);
  const fs::path path = *fs::directory_iterator(folder.path());
  const auto flip = [&](std::streamoff place) {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(place).get();
    file.seekp(place).put(static_cast<char>(byte ^ (1 << place % 8)));
  };
  const auto size = static_cast<std::streamoff>(fs::file_size(path));
  // The first 16 bytes only name the kind of file.
  for (std::streamoff place = 16; place < size; ++place) {
    flip(place);
    EXPECT_LT(recovered(), tiles);
    flip(place);
  }
  flip(size - 1);
  write(header);
  EXPECT_EQ(recovered(), tiles);
}

TEST_F(Journal, OfAnotherJobOrOtherNumericsGivesNoTile) {
  JournalHeader other = header;
  other.job = "another";
  write(other);
  other = header;
  ++other.numerics;
  write(other);
  EXPECT_EQ(recovered(), 0);
}

}  // namespace
}  // namespace chaosweep
