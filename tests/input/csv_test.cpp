#include "input/csv.hpp"

#include <bit>
#include <cmath>

#include <gtest/gtest.h>

#include "chaosweep/error.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

using Numbers = std::vector<double>;

CsvTable parse(std::string_view text, const CsvOptions& options = {}) {
  return parse_csv(text, {"t.csv", 1}, options);
}

std::string refusal(std::string_view text, const CsvOptions& options = {}) {
  try {
    return "accepted as " + print_csv(parse(text, options));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Csv, EveryUsualWayToSaveATableGivesTheSameTable) {
  for (const char* text : {
           "a,b\n0.5,-2\n1250,4\n",
           "a, b\n 0.5 , -2\n1250 ,4",
           "a;b\n0,5;-2\n1250;4\n",
           "a\tb\n0,5\t−2\n1 250\t+4\n",
           "a|b\n.5|-2.\n1.25E+03|4\n",
           "  a     b\n 0.5 \t-2\n1.25D3  4\n",
           "a b\n0,5 -2\n1250 4\n",
           "\"a\",\"b\"\n\"0,5\",\"-2\"\n\"1.250,0\",\"4\"\n",
           "'a','b'\n'0.5','-2'\n'1250','4'\n",
           "a,b\n0.5,-2\n\"1,250.00\",4\n",
           "sep=;\na;b\n0.5;-2\n1'250;4\n",
           "Starts of run 5, second try\n\na;b\n0,5;-2\n1250;4\n",
           "\"Two\nlines, \"\"quoted\"\"\",,\n,,\na,b,\n0.5,-2,\n,,\n\n1250,4,\n,,\n",
           "Author,Ann\nCount,2\na,b\n0.5,-2\n1250,4\n",
           "# my starts\n# a b\n0.5 -2\n1250 4\n",
           "### my starts\na b\n# first batch\n0.5 -2\n% a 2\" \"pipe\n1250 4\n",
           "```csv\na,b\n0.5,-2\n1250,4\n```\n",
           "id,a,b,remarks\nP1,0.5,-2,\nP2,1250,4,checked\n",
           ",a,b\n0,0.5,-2\n1,1250,4\n",
           ";;a;b\n;;0,5;-2\n;;1250;4\n",
           "| a | b |\n|---|---|\n| 0.5 | -2 |\n| 1250 | 4 |\n",
       }) {
    EXPECT_EQ(refusal(text), "accepted as a,b\n0.5,-2\n1250,4\n") << text;
  }
}

TEST(Csv, TheHeaderTellsASeparatorFromADecimalComma) {
  EXPECT_EQ(parse("a\n1,5\n2,25\n").numbers, (Numbers{1.5, 2.25}));
  EXPECT_EQ(parse("a,b\n1,5\n2,25\n").numbers, (Numbers{1, 5, 2, 25}));
  EXPECT_EQ(parse("My starts\nRun 5\na\n1\n2\n").numbers, (Numbers{1, 2}));
}

TEST(Csv, OtherCellsOrTheOptionSettleADoubtfulMark) {
  EXPECT_EQ(parse("a;b\n1,234;0,5\n").numbers, (Numbers{1.234, 0.5}));
  EXPECT_EQ(parse("a;b\n1.234;0.5\n").numbers, (Numbers{1.234, 0.5}));
  EXPECT_EQ(parse("a,b\n1.234,2\n").numbers, (Numbers{1.234, 2}));
  EXPECT_EQ(parse("a;b\n1,234;5.678\n", {',', {}}).numbers, (Numbers{1.234, 5678}));
  EXPECT_EQ(parse("a;b\n1,234;5.678\n", {'.', {}}).numbers, (Numbers{1234, 5.678}));
}

TEST(Csv, OnlyTheChosenColumnsNeedNumbers) {
  const CsvTable table = parse("id,a,b,note\nP1,1,2,\"x,\ny\"\n7,3,4\n", {0, {"b", "a"}});
  EXPECT_EQ(print_csv(table), "b,a\n2,1\n4,3\n");
}

TEST(Csv, WhatCouldBeMisreadIsRefusedWithItsLineAndCause) {
  for (const auto& [text, start] : std::vector<std::pair<const char*, const char*>>{
           {"\n \n", "t.csv: the table of points is empty"},
           {"1,2\n3,4\n", "t.csv: there is no header"},
           {"a,b\n", "t.csv:1: there are no rows"},
           {"a,b\nrad,rad/s\n1,2\n", "t.csv:2: `rad` in the column `a`"},
           {"a,b,c\n-,,-\n1,2,3\n", "t.csv:2: `-` in the column `a`"},
           {"a,a\n1,2\n", "t.csv:1: two columns are called `a`"},
           {"a;b\n1,234;2\n", "t.csv:2: `1,234` is ambiguous"},
           {"a;b\n1.234;2\n", "t.csv:2: `1.234` is ambiguous"},
           {"a\tb\n0,5\t2\n1.234\t2\n", "t.csv:3: `1.234` is ambiguous"},
           {"a;b\n0.5;2\n0,5;2\n", "t.csv:3: `0.5` and `0,5` have different decimal marks"},
           {"a,b\n0,5,1,5\n", "t.csv:2: the header has 2 cells, and this row has more; decimal"},
           {"a b c\n1 2 3\n4 5\n", "t.csv:3: the header has 3 cells, and this row has fewer"},
           {"a,b\n1,\n3,4\n", "t.csv:2: this row has no value for `b`"},
           {",b\n0.5,2\n", "t.csv:2: `0.5` is in a column without a name"},
           {"a,b\n1,2\nnan,nan\n3,4\n", "t.csv:3: `nan` in the column `a` is not a finite"},
           {"a,b\nnan,nan\n3,4\n", "t.csv:2: `nan` in the column `a`"},
           {"a,b\n1,2\n1e999,4\n", "t.csv:3: `1e999`"},
           {"a,b\n1,2\n#DIV/0!,4\n", "t.csv:3: `#DIV/0!`"},
           {"a,b\n1,2\n#N/A,4\n", "t.csv:3: `#N/A`"},
           {"a,b\n1,2\n####,4\n", "t.csv:3: `####`"},
           {"a,b\n1,2\na,b\n3,4\n5,6\n", "t.csv:3: `a` in the column `a`"},
           {"a,b\n1,2\n3,4\nTotal,6\n", "t.csv:4: `Total`"},
           {"a;b\n1.5.2024;2\n3;4\n", "t.csv:2: `1.5.2024`"},
           {"\"A\ntitle\"\na,b\n1,2\n\"3,4\n", "t.csv:5: `\"3`"},
       }) {
    EXPECT_TRUE(refusal(text).starts_with(start)) << text << refusal(text);
  }
}

TEST(Csv, APrintedTableReadsBackToTheSameBits) {
  Random random(1);
  CsvTable table{{"a", "b", "c"}, {1.234, -0.0, 5e-324}, {}};
  while (table.numbers.size() < 3000) {
    const auto number = std::bit_cast<double>(random.bits());
    table.numbers.push_back(std::isfinite(number) ? number : 0);
  }
  const CsvTable again = parse(print_csv(table));
  EXPECT_EQ(again.numbers, table.numbers);
  EXPECT_TRUE(std::signbit(again.numbers[1]));
}

}  // namespace
}  // namespace chaosweep
