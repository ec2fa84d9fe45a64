#include "input/text_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <iconv.h>

#include "input/text.hpp"
#include "input/value.hpp"

namespace chaosweep {
namespace {

bool is_utf8(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    if (static_cast<unsigned char>(text[position]) < 0x80) {
      ++position;
    } else if (next_code_point(text, position) == bad_code_point && position == start + 1) {
      return false;
    }
  }
  return true;
}

/// The encoding of `bytes`, or null for UTF-8.
const char* guess_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || (bytes.size() >= 2 && bytes[0] != 0 && bytes[1] == 0)) {
    return "UTF-16LE";
  }
  if (bytes.starts_with("\xFE\xFF") || (bytes.size() >= 2 && bytes[0] == 0 && bytes[1] != 0)) {
    return "UTF-16BE";
  }
  return is_utf8(bytes) ? nullptr : "CP1252";
}

bool convert_to_utf8(std::string& bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return false;
  }
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  bytes = std::move(text);
  return in_left == 0;
}

void make_line_ends_plain(std::string& text) {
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

/// Names the files that are most often given in place of text.
void check_kind(std::string_view bytes, const Where& where) {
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
    check_kind(bytes, where);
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
  const char* encoding = guess_encoding(bytes);
  if ((encoding != nullptr && !convert_to_utf8(bytes, encoding)) ||
      bytes.find('\0') != std::string::npos) {
    refuse({source}, "this is not a text file; save it as plain text in UTF-8");
  }
  constexpr std::string_view order_mark = "\xEF\xBB\xBF";
  std::size_t start = 0;
  while (std::string_view(bytes).substr(start).starts_with(order_mark)) {
    start += order_mark.size();
  }
  bytes.erase(0, start);
  // DOS's mark for the end of a file.
  if (bytes.ends_with('\x1A')) {
    bytes.pop_back();
  }
  make_line_ends_plain(bytes);
  return bytes;
}

}  // namespace chaosweep
