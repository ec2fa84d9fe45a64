#include "model/indices.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "input/text.hpp"

namespace chaosweep {
namespace {

/// The parser refuses deeper nesting.
constexpr int max_sums = 200;

void find_free(Tokens tokens, std::vector<std::string> bound,
               const std::function<Indices(const std::string&)>& of_name,
               std::set<std::string>& found) {
  const auto note = [&](const std::string& name) {
    if (std::ranges::count(bound, name) == 0) {
      found.insert(name);
    }
  };
  std::vector<int> depths;  // At which each sum began.
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    depth += token.is("(") ? 1 : (token.is(")") ? -1 : 0);
    if (token.is(")") && !depths.empty() && depths.back() == depth) {
      depths.pop_back();
      bound.pop_back();
    } else if (token.text == "sum" && i + 2 < tokens.size() && tokens[i + 1].is("(") &&
               std::ssize(depths) < max_sums) {
      depths.push_back(depth);
      bound.push_back(tokens[i + 2].text);
    } else if (!token.subscript.empty()) {
      find_free(token.subscript, bound, of_name, found);
    } else if (token.kind == Token::Kind::name) {
      note(token.text);
      for (const Index& index : of_name ? of_name(token.text) : Indices()) {
        note(index.name);
      }
    }
  }
}

}  // namespace

int element_count(const Indices& indices) {
  std::int64_t count = 1;
  for (const Index& index : indices) {
    count = std::min<std::int64_t>(count * index.size, max_elements + 1);
  }
  return static_cast<int>(count);
}

std::vector<int> subscripts_of(const Indices& indices, int element) {
  std::vector<int> subscripts(indices.size());
  for (std::size_t d = indices.size(); d-- > 0; element /= indices[d].size) {
    subscripts[d] = element % indices[d].size;
  }
  return subscripts;
}

std::string Family::element_name(int element) const {
  return indices.empty()
             ? name
             : fmt::format("{}[{}]", name, fmt::join(subscripts_of(indices, element), ","));
}

std::string base_name(std::string_view name) {
  return std::string(name.substr(0, name.find('[')));
}

bool is_element_name(std::string_view text) {
  const std::size_t bracket = text.find('[');
  return bracket != std::string_view::npos && is_name(text.substr(0, bracket)) &&
         text.size() > bracket + 2 &&
         text.find_first_not_of("0123456789,", bracket + 1) == text.size() - 1 &&
         text.back() == ']';
}

Indices plain_indices(const Token& token, const Indices& all) {
  Indices plain;
  for (const Tokens part : split_at(token.subscript, ",")) {
    const auto index =
        part.size() == 1 ? std::ranges::find(all, part[0].text, &Index::name) : all.end();
    if (index == all.end() || std::ranges::count(plain, *index) > 0) {
      return {};
    }
    plain.push_back(*index);
  }
  return plain;
}

Indices free_indices(Tokens tokens, const Indices& all,
                     const std::function<Indices(const std::string&)>& of_name) {
  std::set<std::string> found;
  if (!all.empty()) {
    find_free(tokens, {}, of_name, found);
  }
  Indices free = all;
  std::erase_if(free, [&](const Index& index) { return !found.contains(index.name); });
  return free;
}

}  // namespace chaosweep
