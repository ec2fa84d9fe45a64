// The part of Scope that deals with indices and arrays.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "input/reader.hpp"
#include "input/text.hpp"
#include "input/toml.hpp"
#include "model/scope.hpp"

namespace chaosweep {
namespace {

constexpr std::size_t max_indices = 16;

std::string print_shape(const Indices& indices) {
  std::vector<std::string> sizes;
  for (const Index& index : indices) {
    sizes.push_back(std::to_string(index.size));
  }
  return join(sizes, " by ");
}

/// Appends the items of nested lists in order, and returns their shape.
Indices flatten(const Value& value, const std::string& name, std::vector<const Value*>& items) {
  const auto* list = value.as<Value::Array>();
  if (list == nullptr) {
    items.push_back(&value);
    return {};
  }
  if (list->empty()) {
    refuse(value.where, name + " has an empty list");
  }
  Indices shape = flatten(list->front(), name, items);
  for (std::size_t row = 1; row < list->size(); ++row) {
    if (flatten((*list)[row], name, items) != shape) {
      refuse(
          (*list)[row].where,
          fmt::format("{} has the wrong shape: its row {} is not as long as its row 0", name, row));
    }
  }
  shape.insert(shape.begin(), {"", static_cast<int>(list->size())});
  return shape;
}

std::map<std::string, Expr> values_of(const Indices& indices, int element, Graph& graph) {
  std::map<std::string, Expr> values;
  for (std::size_t d = 0; const int value : subscripts_of(indices, element)) {
    values[indices[d++].name] = graph.number(value);
  }
  return values;
}

}  // namespace

Notation read_notation(const Value& job, const std::vector<Entry>& swept) {
  const Value::Table entries = entries_of(job, "indices");
  Scope sizes(swept, {});
  for (const Entry& entry : entries.empty() ? entries : entries_of(job, "parameters")) {
    if (is_name(entry.key) && sizes.swept_index(entry.key) < 0) {
      sizes.define(entry.key, entry.value, "parameter");
    }
  }
  for (const Entry& entry : entries.empty() ? entries : swept) {
    if (is_name(entry.key) && entry.key != "t") {
      sizes.define(entry.key, entry.value, "parameter");
    }
  }
  Indices indices;
  for (const auto& [key, value] : entries) {
    const std::string name = "the size of the index " + quote(key);
    const Expr size = sizes.expression(value, name);
    if (!size.is_constant() || sizes.depends_on_sweep(size)) {
      refuse(value.where, name + " must be the same at every point, so it cannot be swept");
    }
    if (indices.size() == max_indices) {
      refuse(value.where,
             fmt::format("[indices] has more than the limit of {} names", max_indices));
    }
    indices.push_back({key, static_cast<int>(count_of({sizes.value_of(size), value.where}, name, 1,
                                                      max_elements))});
  }
  return {job, swept, std::move(indices)};
}

Indices Scope::written_indices(const Token& token, const Source& source) const {
  Indices indices = plain_indices(token, notation_.indices());
  if (indices.empty()) {
    source.refuse("the subscripts of a definition must be different names of [indices]");
  }
  return indices;
}

void Scope::for_each(const Indices& indices, const Where& where,
                     const std::function<void(int)>& use) {
  const int count = element_count(indices);
  if (count > max_elements) {
    refuse(where,
           fmt::format("these indices have more than the limit of {} combinations", max_elements));
  }
  const Locals outer = locals_;
  for (int element = 0; element < count; ++element) {
    for (const auto& [name, value] : values_of(indices, element, *graph_)) {
      locals_[name] = value;
    }
    use(element);
  }
  locals_ = outer;
}

Expr Scope::sum(const std::string& index, const std::function<Expr()>& term, const Source& source) {
  const auto found = std::ranges::find(notation_.indices(), index, &Index::name);
  if (found == notation_.indices().end()) {
    return Vocabulary::sum(index, term, source);
  }
  Expr total = graph_->number(0);
  for_each({*found}, source.where, [&](int /*element*/) { total = total + term(); });
  return total;
}

std::vector<Expr> Scope::elements(const Indices& indices, const Value& value,
                                  const std::string& name) {
  std::vector<const Value*> items;
  const Indices shape = indices.empty() ? indices : flatten(value, name, items);
  if (!shape.empty() && !std::ranges::equal(shape, indices, {}, &Index::size, &Index::size)) {
    refuse(value.where,
           fmt::format("{} has the wrong shape: it has {} values, and its indices need {}", name,
                       print_shape(shape), print_shape(indices)));
  }
  std::vector<Expr> values;
  for_each(indices, value.where, [&](int element) {
    values.push_back(expression(shape.empty() ? value : *items[element], name));
  });
  return values;
}

Indices Scope::free_indices_of(const Value& value) {
  std::vector<Token> words;
  for (const Value& item : notation_.indices().empty() ? Value::Array() : list_of(value)) {
    if (const auto* text = item.as<std::string>()) {
      std::ranges::move(tokens({*text, item.where}), std::back_inserter(words));
    }
  }
  Indices free = free_indices(words, notation_.indices(),
                              [&](const std::string& name) { return indices_of(name); });
  std::erase_if(free, [&](const Index& index) { return locals_.contains(index.name); });
  return free;
}

Indices Scope::indices_of(const std::string& name) {
  const auto found = names_.find(name);
  if (found == names_.end() || found->second.what == "index" || std::ssize(chain_) > max_nesting) {
    return {};
  }
  Name& entry = found->second;
  if (entry.indices) {
    return *entry.indices;
  }
  // A circular definition sees none, and is refused when it is read.
  entry.indices.emplace();
  Indices indices;
  if (const auto* text = entry.definition.as<std::string>();
      text != nullptr && !notation_.indices().empty()) {
    chain_.push_back(name);
    indices = free_indices(
        entry.body.empty() ? tokens({*text, entry.definition.where}) : entry.body,
        notation_.indices(), [&](const std::string& other) { return indices_of(other); });
    chain_.pop_back();
  } else if (entry.definition.as<Value::Array>() != nullptr && !notation_.indices().empty()) {
    std::vector<const Value*> items;
    indices = flatten(entry.definition, quote(name), items);
  }
  return entry.indices.emplace(std::move(indices));
}

int Scope::place_of(const Token& token, std::span<const Expr> subscripts, const Indices& indices,
                    const Source& source) const {
  if (subscripts.size() != indices.size()) {
    source.refuse(fmt::format(
        "{} has the wrong shape: it has {} subscript{}, and is written with {}", quote(token.text),
        indices.size(), indices.size() == 1 ? "" : "s", subscripts.size()));
  }
  if (element_count(indices) > max_elements) {
    source.refuse(
        fmt::format("{} has more than the limit of {} elements", quote(token.text), max_elements));
  }
  int element = 0;
  for (std::size_t d = 0; const Tokens part : split_at(token.subscript, ",")) {
    const Expr subscript = subscripts[d];
    const int size = indices[d++].size;
    const bool fixed =
        subscript.is_constant() && (subscript.op() == Op::number || !depends_on_sweep(subscript));
    const double value =
        subscript.op() == Op::number ? subscript.value() : (fixed ? value_of(subscript) : 0.5);
    if (value != std::floor(value) || std::abs(value) > 1e15) {
      source.refuse("a subscript of " + quote(token.text) +
                    " must be a whole number that is the same at every point and at all times");
    }
    const auto index = part.size() == 1
                           ? std::ranges::find(notation_.indices(), part[0].text, &Index::name)
                           : notation_.indices().end();
    if (index != notation_.indices().end() && index->size > size) {
      source.refuse(fmt::format("{} has the wrong shape: it has {} values, and the index {} has {}",
                                quote(token.text), print_shape(indices), quote(index->name),
                                index->size));
    }
    element = element * size + static_cast<int>(compute(Op::mod, value, size));
  }
  return element;
}

int Scope::place_of(const Token& token, const Indices& indices, const Source& source) {
  std::vector<Expr> subscripts;
  for (const Tokens part :
       token.subscript.empty() ? std::vector<Tokens>() : split_at(token.subscript, ",")) {
    subscripts.push_back(parse(part, source));
  }
  return indices.empty() && subscripts.empty() ? 0 : place_of(token, subscripts, indices, source);
}

Expr Scope::element(const Token& token, std::span<const Expr> subscripts, const Source& source) {
  if (notation_.indices().empty()) {
    source.refuse("a subscript needs [indices]; to multiply, use * and round brackets");
  }
  const auto found = names_.find(token.text);
  const bool is_state = found != names_.end() && found->second.first_state >= 0;
  Indices indices = indices_of(token.text);
  // One number stands for every element, except those that are given on their own.
  indices = indices.empty() && !is_state ? notation_.indices_of(token.text) : indices;
  if (indices.empty() && !is_state) {
    return look_up(token.text, source);
  }
  return resolve_element(token.text, indices, place_of(token, subscripts, indices, source), source);
}

/// A name without its subscripts stands for the element at its own indices.
Expr Scope::whole_array(const std::string& name, const Indices& indices, const Source& source) {
  int element = 0;
  for (const Index& index : indices) {
    const auto value = locals_.find(index.name);
    if (value == locals_.end() || value->second.op() != Op::number) {
      source.refuse(fmt::format("{} is an array, so it needs a subscript here, as in {}",
                                quote(name), excerpt(Family{name, indices}.element_name(0))));
    }
    element = element * index.size +
              static_cast<int>(compute(Op::mod, std::floor(value->second.value()), index.size));
  }
  return resolve_element(name, indices, element, source);
}

Expr Scope::resolve_element(const std::string& name, const Indices& indices, int element,
                            const Source& source) {
  const auto found = names_.find(name);
  if (found != names_.end() && found->second.first_state >= 0) {
    return graph_->leaf(Op::state, found->second.first_state + element);
  }
  const std::string own = Family{name, indices}.element_name(element);
  if (found == names_.end()) {
    return look_up(names_.contains(own) ? own : name, source);
  }
  Name& entry = found->second;
  entry.used = true;
  if (entry.elements.contains(element)) {
    return entry.elements.at(element);
  }
  if (names_.contains(own) || indices_of(name).empty()) {
    return entry.elements[element] = look_up(names_.contains(own) ? own : name, source);
  }
  const Value* definition = &entry.definition;
  if (definition->as<Value::Array>() != nullptr && !indices[0].name.empty()) {
    source.refuse("the list " + quote(name) + " needs no indices in its key");
  }
  for (const int subscript : subscripts_of(indices, element)) {
    const auto* list = definition->as<Value::Array>();
    definition = list != nullptr ? &list->at(subscript) : definition;
  }
  const Expr meaning = read(name, entry, *definition, values_of(indices, element, *graph_));
  return entry.elements[element] = meaning;
}

void Scope::check_lists() const {
  for (const auto& [name, entry] : names_) {
    const Indices wanted = notation_.indices_of(name);
    if (entry.definition.as<Value::Array>() != nullptr && entry.indices && !wanted.empty() &&
        std::ssize(entry.elements) == element_count(wanted) &&
        std::ssize(entry.elements) < element_count(*entry.indices)) {
      refuse(entry.definition.where,
             fmt::format("{} has the wrong shape: it has {} values, and its indices need {}",
                         quote(name), print_shape(*entry.indices), print_shape(wanted)));
    }
  }
}

}  // namespace chaosweep
