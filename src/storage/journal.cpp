#include "storage/journal.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <xxhash.h>
#include <nlohmann/json.hpp>

#include "model/grid.hpp"

namespace chaosweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JournalHeader, format, numerics, job, layout, points, tile_size,
                                   shards, threads, replaces, began)

namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "journals are little-endian");

constexpr std::string_view magic = "chaosweep-jrnl\n\n";
constexpr std::int64_t header_number = -1;
constexpr std::chrono::seconds sync_interval(3);

struct Frame {
  std::int64_t number;
  std::uint64_t length;
  std::int64_t nanoseconds;
  std::uint64_t payload_sum;
  std::uint64_t own_sum;

  std::uint64_t checksum() const { return XXH3_64bits(this, offsetof(Frame, own_sum)); }
};

std::optional<Frame> read_frame(const File& file, std::uint64_t offset) {
  Frame frame{};
  const std::uint64_t size = file.size();
  const bool sound = offset + sizeof frame <= size &&
                     file.read(offset, std::as_writable_bytes(std::span(&frame, 1))) &&
                     frame.own_sum == frame.checksum() &&
                     frame.length <= size - offset - sizeof frame;
  return sound ? std::optional(frame) : std::nullopt;
}

std::optional<Bytes> read_payload(const File& file, std::uint64_t offset) {
  const std::optional<Frame> frame = read_frame(file, offset);
  Bytes payload(frame ? frame->length : 0);
  const bool sound = frame && file.read(offset + sizeof(Frame), payload) &&
                     XXH3_64bits(payload.data(), payload.size()) == frame->payload_sum;
  return sound ? std::optional(std::move(payload)) : std::nullopt;
}

std::optional<JournalHeader> read_header(const fs::path& path) {
  const std::optional<File> file = File::open(path);
  const std::optional<Bytes> payload = file ? read_payload(*file, magic.size()) : std::nullopt;
  if (!payload) {
    return std::nullopt;
  }
  try {
    const auto json = nlohmann::json::parse(
        std::string_view(reinterpret_cast<const char*>(payload->data()), payload->size()));
    if (json.at("format").get<int>() > journal_format) {
      throw InputError(path.string() +
                       " was written by a later version of chaosweep; use that one");
    }
    const auto header = json.get<JournalHeader>();
    const bool sane = header.points > 0 && header.points <= max_points && header.tile_size > 0 &&
                      header.shards >= 0 && header.threads > 0;
    return sane ? std::optional(header) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

File create_in(const fs::path& folder) {
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) {
    throw RunError("cannot create " + folder.string() + ": " + error.message());
  }
  return File::create_unique(folder / "", ".journal");
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    paths.push_back(next->path());
  }
  return paths;
}

}  // namespace

bool JournalHeader::matches(const JournalHeader& other) const {
  return numerics == other.numerics && job == other.job && layout == other.layout &&
         points == other.points && tile_size == other.tile_size;
}

fs::path parts_folder(const fs::path& result) {
  return result.string() + ".parts";
}

JournalWriter::JournalWriter(const fs::path& folder, JournalHeader header)
    : file_(create_in(folder)) {
  header.began = std::chrono::duration_cast<std::chrono::milliseconds>(
                     std::chrono::system_clock::now().time_since_epoch())
                     .count();
  file_.append(std::as_bytes(std::span(magic)));
  const std::string text = nlohmann::json(header).dump();
  append(header_number, std::as_bytes(std::span(text)));
}

void JournalWriter::append(std::int64_t number, std::span<const std::byte> payload,
                           std::chrono::nanoseconds cost) {
  Frame frame{number, payload.size(), cost.count(), XXH3_64bits(payload.data(), payload.size()), 0};
  frame.own_sum = frame.checksum();
  file_.append(std::as_bytes(std::span(&frame, 1)));
  file_.append(payload);
  if (std::chrono::steady_clock::now() - synced_ > sync_interval) {
    sync();
    synced_ = std::chrono::steady_clock::now();
  }
}

Journals::Journals(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::path& path : files_in(folder_)) {
    if (std::optional<JournalHeader> header =
            path.extension() == ".journal" ? read_header(path) : std::nullopt) {
      journals_.push_back({path, std::move(*header)});
    }
  }
  std::ranges::sort(journals_, {}, [](const Journal& journal) { return journal.header.began; });
}

void Journals::index(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify) {
  for (std::size_t j = 0; j < journals_.size(); ++j) {
    const std::optional<File> file =
        journals_[j].header.matches(header) ? File::open(journals_[j].path) : std::nullopt;
    for (std::uint64_t offset = magic.size(); file;) {
      const std::optional<Frame> frame = read_frame(*file, offset);
      if (!frame) {
        break;
      }
      if (frame->number < header.tiles() &&
          (!verify(frame->number) || read_payload(*file, offset))) {
        seconds_ += frame->number < 0 || has(frame->number)
                        ? 0
                        : static_cast<double>(frame->nanoseconds) * 1e-9;
        places_.emplace(frame->number, Place{j, offset});
      }
      offset += sizeof(Frame) + frame->length;
    }
  }
}

std::optional<Bytes> Journals::read(std::int64_t number) {
  for (auto place = places_.find(number); place != places_.end(); place = places_.find(number)) {
    const std::optional<File> file = File::open(journals_[place->second.journal].path);
    if (std::optional<Bytes> payload =
            file ? read_payload(*file, place->second.offset) : std::nullopt) {
      return payload;
    }
    places_.erase(place);
  }
  return std::nullopt;
}

void Journals::remove_all() const {
  std::error_code ignored;
  for (const fs::path& path : files_in(folder_)) {
    if (path.extension() == ".journal" || path.extension() == ".unfinished") {
      fs::remove(path, ignored);
    }
  }
  if (fs::is_directory(folder_, ignored)) {
    fs::remove(folder_, ignored);
  }
}

}  // namespace chaosweep
