// The names of [indices], and the arrays that they run over. An element is named as in "A[1,2]".
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "expression/tokens.hpp"

namespace chaosweep {

inline constexpr int max_states = 4096;
/// In one array, or of the combinations of one line's indices.
inline constexpr int max_elements = 1 << 20;

struct Index {
  bool operator==(const Index&) const = default;

  std::string name;  ///< Empty for a dimension of a list.
  int size;
};

using Indices = std::vector<Index>;

/// At most `max_elements` + 1.
int element_count(const Indices& indices);
/// The subscripts of an element. The last runs fastest.
std::vector<int> subscripts_of(const Indices& indices, int element);

/// A name with all its elements, which lie together in some list. A plain name has one element.
struct Family {
  int size() const { return element_count(indices); }
  std::string element_name(int element) const;

  std::string name;
  Indices indices = {};
  int first = 0;
};

/// "x" for "x[2]".
std::string base_name(std::string_view name);
/// Whether the text is a name with whole numbers as its subscripts, and no spaces.
bool is_element_name(std::string_view text);

/// The token's subscripts, if they are different names among `all`. Else none.
Indices plain_indices(const Token& token, const Indices& all);

/// Those of `all` that the tokens use outside a sum over them, in the order of `all`. `of_name`
/// gives those that a name without subscripts brings with it.
Indices free_indices(Tokens tokens, const Indices& all,
                     const std::function<Indices(const std::string&)>& of_name = {});

}  // namespace chaosweep
