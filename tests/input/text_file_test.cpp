#include "input/text_file.hpp"

#include <gtest/gtest.h>

#include "chaosweep/error.hpp"

namespace chaosweep {
namespace {

using namespace std::string_literals;

TEST(TextFile, EveryEncodingGivesTheSameText) {
  for (const std::string& bytes : {
           "a€é\n"s,
           "\uFEFFa€é\r\n"s,
           "a\x80\xE9\r\x1A"s,
           "\xFF\xFE\x61\0\xAC\x20\xE9\0\n\0"s,
           "\xFE\xFF\0a\x20\xAC\0\xE9\0\n"s,
           "a\0\xAC\x20\xE9\0\n\0"s,
           "\0a\x20\xAC\0\xE9\0\n"s,
       }) {
    EXPECT_EQ(decode_text(bytes, "t"), "a€é\n") << bytes;
  }
  EXPECT_EQ(decode_text("𝜔\uFFFD", "t"), "𝜔\uFFFD");
  EXPECT_EQ(decode_text("", "t"), "");
}

TEST(TextFile, WhatOnlyResemblesUtf8IsWindows1252) {
  EXPECT_EQ(decode_text("\xF6\xB0\xB0\xB0", "t"), "ö°°°");  // Beyond Unicode.
  EXPECT_EQ(decode_text("\xED\xB0\xB0", "t"), "í°°");       // A surrogate.
  EXPECT_EQ(decode_text("\xC0\xB0", "t"), "À°");            // Overlong.
  EXPECT_EQ(decode_text("a\xC3", "t"), "aÃ");               // Cut off.
}

TEST(TextFile, OtherBytesAreRefused) {
  for (const std::string& bytes : {"ab\0c"s, "\0\0"s, "a\0b"s, "\xFF\xFE\0\0a\0\0\0"s}) {
    EXPECT_THROW(decode_text(bytes, "t"), InputError) << bytes;
  }
}

}  // namespace
}  // namespace chaosweep
