#include <algorithm>
#include <functional>
#include <numeric>

#include <fmt/format.h>

#include "api/access.hpp"
#include "input/text.hpp"

namespace chaosweep {
inline namespace v0 {

double Array::at(const std::vector<std::size_t>& index) const {
  if (!std::ranges::equal(index, shape, std::less())) {
    throw std::out_of_range("the index does not fit the shape of the array");
  }
  std::size_t place = 0;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    place = place * shape[d] + index[d];
  }
  return values.at(place);
}

struct Result::State {
  ResultReader reader;
  std::vector<std::string> names = {};
  std::vector<std::vector<std::size_t>> shapes = {};

  std::size_t find(const std::string& name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw InputError("the result has no variable " + quote(name) + suggestion(name, names));
    }
    return found - names.begin();
  }

  /// The block of this shape that begins with value number `first`.
  Array read(const std::string& name, const std::vector<std::size_t>& shape,
             std::size_t first) const {
    const std::size_t size =
        std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    Array array{reader.dimensions(name), shape, {}, {}};
    if (const std::vector<std::string> words = reader.words(name); !words.empty()) {
      const auto part = std::span(words).subspan(first, size);
      array.words.assign(part.begin(), part.end());
    } else {
      array.values.resize(size);
      reader.read(name, Type::real, first, std::as_writable_bytes(std::span(array.values)));
    }
    return array;
  }
};

Result::Result(const std::filesystem::path& path) {
  State state{ResultReader(path)};
  for (const auto& [name, sizes] : state.reader.contents()) {
    state.names.push_back(name);
    state.shapes.emplace_back(sizes.begin(), sizes.end());
  }
  state_ = std::make_shared<const State>(std::move(state));
}

std::vector<std::string> Result::names() const {
  return state_->names;
}

std::vector<std::size_t> Result::shape(const std::string& name) const {
  return state_->shapes[state_->find(name)];
}

Array Result::read(const std::string& name) const {
  return state_->read(name, shape(name), 0);
}

Array Result::read(const std::string& name, std::size_t first, std::size_t count) const {
  std::vector<std::size_t> sizes = shape(name);
  const std::size_t rows = sizes.empty() ? 0 : sizes[0];
  if (sizes.empty() || first > rows || count > rows - first) {
    throw InputError(fmt::format("{} has {} rows, so {} cannot be read from row {} on", quote(name),
                                 rows, count, first));
  }
  sizes[0] = count;
  return state_->read(name, sizes,
                      std::accumulate(sizes.begin() + 1, sizes.end(), first, std::multiplies()));
}

std::string Result::attribute(const std::string& name, const std::string& attribute) const {
  return state_->reader.text(state_->names[state_->find(name)], attribute);
}

Job Result::job() const {
  return Job::parse(state_->reader.text("job"));
}

}  // namespace v0
}  // namespace chaosweep
