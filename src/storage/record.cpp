#include "storage/record.hpp"

#include <algorithm>
#include <bit>

#include <xxhash.h>
#include <nlohmann/json.hpp>

#include "model/grid.hpp"

namespace chaosweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JournalHeader, format, numerics, layout, points, tile_size,
                                   shards, threads, replaces, began)

namespace record {
namespace {

static_assert(std::endian::native == std::endian::little, "journals are little-endian");

constexpr std::int64_t header_number = -1;
/// A job longer than this follows the header as a record of its own.
constexpr std::size_t longest_inline_job = std::size_t{1} << 16U;
constexpr std::int64_t job_number = -(std::int64_t{1} << 59);

std::uint64_t checksum(const Frame& frame) {
  return XXH3_64bits(&frame, offsetof(Frame, frame_checksum));
}

bool is_valid(const JournalHeader& header) {
  return header.points > 0 && header.points <= max_points && header.tile_size > 0 &&
         header.tile_size <= max_points && header.shards >= 0 && header.shards <= most_shards &&
         header.shard >= -1 && header.shard < header.shards && header.threads > 0;
}

}  // namespace

void write(File& file, std::int64_t number, std::span<const std::byte> payload,
           std::chrono::nanoseconds cost) {
  Frame frame{number, payload.size(), cost.count(), XXH3_64bits(payload.data(), payload.size()), 0};
  frame.frame_checksum = checksum(frame);
  file.append(std::as_bytes(std::span(&frame, 1)));
  file.append(payload);
}

void write_header(File& file, const JournalHeader& header) {
  nlohmann::json json(header);
  json["shard"] = header.shard;
  const std::string& job = header.job.str();
  const bool is_long = job.size() > longest_inline_job;
  if (is_long) {
    json["job_sum"] = XXH3_64bits(job.data(), job.size());
  } else {
    json["job"] = job;
  }
  const std::string text = json.dump();
  file.append(std::as_bytes(std::span(magic)));
  write(file, header_number, std::as_bytes(std::span(text)), {});
  if (is_long) {
    write(file, job_number, std::as_bytes(std::span(job)), {});
  }
}

std::optional<Frame> read_frame(const File& file, std::uint64_t offset, std::uint64_t size) {
  Frame frame{};
  const bool sound = offset + sizeof frame <= size &&
                     file.read(offset, std::as_writable_bytes(std::span(&frame, 1))) &&
                     frame.frame_checksum == checksum(frame) &&
                     frame.length <= size - offset - sizeof frame;
  return sound ? std::optional(frame) : std::nullopt;
}

std::optional<Bytes> read_payload(const File& file, std::uint64_t offset) {
  const std::optional<Frame> frame = read_frame(file, offset, file.size());
  Bytes payload(frame ? frame->length : 0);
  const bool sound = frame && file.read(offset + sizeof(Frame), payload) &&
                     XXH3_64bits(payload.data(), payload.size()) == frame->payload_checksum;
  return sound ? std::optional(std::move(payload)) : std::nullopt;
}

std::optional<JournalHeader> read_header(const std::filesystem::path& path,
                                         std::map<std::uint64_t, SharedText>& long_jobs) {
  const std::optional<File> file = File::open(path);
  const std::optional<Bytes> payload = file ? read_payload(*file, magic.size()) : std::nullopt;
  if (!payload) {
    return std::nullopt;
  }
  try {
    const auto json = nlohmann::json::parse(as_text(*payload));
    if (json.at("format").is_number_integer() && json.at("format") > journal_format) {
      throw InputError(path.string() +
                       " was written by a later version of chaosweep; use that one");
    }
    // All numbers in a header are integers. Converting a real to one could overflow.
    if (std::any_of(json.begin(), json.end(),
                    [](const nlohmann::json& value) { return value.is_number_float(); })) {
      return std::nullopt;
    }
    auto header = json.get<JournalHeader>();
    header.shard = json.value("shard", header.shard);
    if (json.contains("job")) {
      header.job = json.at("job").get<std::string>();
    } else if (const auto sum = json.at("job_sum").get<std::uint64_t>(); long_jobs.contains(sum)) {
      header.job = long_jobs.at(sum);
    } else if (const std::optional<Bytes> job =
                   read_payload(*file, magic.size() + sizeof(Frame) + payload->size());
               job && XXH3_64bits(job->data(), job->size()) == sum) {
      header.job = long_jobs[sum] = std::string(as_text(*job));
    } else {
      return std::nullopt;
    }
    return is_valid(header) ? std::optional(header) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace record
}  // namespace chaosweep
