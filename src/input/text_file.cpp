#include "input/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>

#include <fmt/format.h>
#include <iconv.h>

#include "input/text.hpp"
#include "input/value.hpp"

namespace chaosweep {
namespace {

/// Returns nothing if the bytes are not valid in the encoding `from`.
std::optional<std::string> convert_text(std::string& bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return std::nullopt;
  }
  // One byte of Windows-1252 can become three.
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return in_left == 0 ? std::optional(std::move(text)) : std::nullopt;
}

/// Returns nothing unless the bytes are UTF-16, UTF-8 or Windows-1252.
std::optional<std::string> to_utf8(std::string bytes) {
  // UTF-16 begins with a byte-order mark, or with a character that has a zero byte.
  const std::size_t zero = bytes.substr(0, 2).find('\0');
  if (bytes.starts_with("\xFF\xFE") || zero == 1) {
    return convert_text(bytes, "UTF-16LE", "UTF-8");
  }
  if (bytes.starts_with("\xFE\xFF") || zero == 0) {
    return convert_text(bytes, "UTF-16BE", "UTF-8");
  }
  // From UTF-8 to UTF-8, glibc would let code points beyond Unicode pass.
  const bool is_utf8 = std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; }) ||
                       convert_text(bytes, "UTF-8", "UTF-16LE");
  return is_utf8 ? std::move(bytes) : convert_text(bytes, "CP1252", "UTF-8");
}

void normalize_line_ends(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    // Python's csv module on Windows ends rows in \r\r\n.
    const std::string_view ahead = std::string_view(text).substr(i);
    if (text[i] != '\r' || !(ahead.starts_with("\r\n") || ahead.starts_with("\r\r\n"))) {
      text[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
  }
  text.resize(kept);
}

/// Gives a specific message for the binary formats that are most often mistaken for text.
void refuse_binary_formats(std::string_view bytes, const Where& where) {
  if (bytes.starts_with("\x89HDF")) {
    refuse(where, "this is an HDF5 file, not text; `chaosweep info --job` prints a result's job");
  }
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0") ||
      bytes.starts_with("{\\rtf")) {
    refuse(where, "this is a workbook, a document or an archive; save it as CSV or plain text");
  }
  if (bytes.starts_with("\x1F\x8B")) {
    refuse(where, "this file is compressed; unpack it with gunzip");
  }
}

}  // namespace

std::string read_text(const std::filesystem::path& path, const SizeLimit& limit) {
  const Where where{excerpt(path.string())};
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    refuse(where, "this is a folder, not a file");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    refuse(where, "cannot be read: " + std::generic_category().message(errno));
  }
  std::string bytes;
  std::vector<char> block(1U << 16U);
  std::size_t mib = limit.mib;
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    refuse_binary_formats(bytes, where);
    if (bytes.size() > mib << 20U && mib < limit.extended_mib &&
        bytes.find(limit.extended_by) != std::string::npos) {
      mib = limit.extended_mib;
    }
    if (bytes.size() > mib << 20U) {
      refuse(where, fmt::format("the file is larger than the limit of {} MiB", mib));
    }
  }
  if (file.bad()) {
    refuse(where, "cannot be read to its end: " + std::generic_category().message(errno));
  }
  return decode_text(std::move(bytes), where.source);
}

std::string decode_text(std::string bytes, const std::string& source) {
  std::optional<std::string> text = to_utf8(std::move(bytes));
  if (!text || text->find('\0') != std::string::npos) {
    refuse({source}, "this is not a text file; save it as plain text in UTF-8");
  }
  constexpr std::string_view order_mark = "\xEF\xBB\xBF";
  std::size_t start = 0;
  while (std::string_view(*text).substr(start).starts_with(order_mark)) {
    start += order_mark.size();
  }
  text->erase(0, start);
  // DOS's mark for the end of a file.
  if (text->ends_with('\x1A')) {
    text->pop_back();
  }
  normalize_line_ends(*text);
  return std::move(*text);
}

}  // namespace chaosweep
