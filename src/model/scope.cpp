#include "model/scope.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "expression/derivative.hpp"
#include "expression/formula.hpp"
#include "expression/letters.hpp"
#include "input/text.hpp"
#include "input/toml.hpp"

namespace chaosweep {
namespace {

/// Definitions are read by recursion, inside each other's brackets. This bounds the sum.
constexpr int max_total_nesting = 10 * max_nesting;
/// Each prime multiplies an expression's size, so a short text can ask for an enormous graph.
constexpr std::size_t max_differentiated = 10'000;

int bracket_depth(const std::vector<Token>& tokens) {
  const auto opens = [](const Token& token) {
    return token.is("(") || token.is("^") || token.is("-") || token.is("+");
  };
  return static_cast<int>(
      std::min<std::ptrdiff_t>(std::ranges::count_if(tokens, opens), max_nesting));
}

}  // namespace

Scope::Scope(const std::vector<Entry>& swept) : values_(swept.size(), std::nan("")) {
  for (const Entry& entry : swept) {
    swept_.push_back(entry.key);
  }
}

void Scope::define(const std::string& name, const Value& definition, const std::string& what) {
  if (!is_name(name)) {
    refuse(definition.where,
           quote(name) + " cannot be a name: use letters, digits and _, and begin with a letter");
  }
  if (is_reserved(name)) {
    refuse(definition.where, quote(name) + " has a meaning of its own in equations; give the " +
                                 what + " another name");
  }
  const auto [place, added] = names_.try_emplace(name, Name{definition, what, {}});
  if (!added) {
    const std::string& first = place->second.what;
    refuse(
        definition.where,
        fmt::format(
            "{} is defined twice, as {} and as {}{}", quote(name), first, what,
            first == "state" && what == "parameter" ? "; a state's start goes in [initial]" : ""));
  }
}

void Scope::define_state(const std::string& name, int index, const Where& where) {
  define(name, {.data = {}, .where = where}, "state");
  names_.at(name).meaning = graph_->leaf(Op::state, index);
}

Expr Scope::add_parameter(double value) {
  values_.push_back(value);
  return graph_->leaf(Op::parameter, static_cast<int>(values_.size()) - 1);
}

void Scope::set_rates(std::vector<Expr> rates) {
  std::vector<Expr> solved;
  for (std::size_t i = 0; i < rates_.size(); ++i) {
    if (rates_[i].op() == Op::unknown) {
      solved.push_back(rates[i]);
    }
  }
  for (auto& [name, entry] : names_) {
    entry.meaning = entry.meaning ? substitute(entry.meaning, Op::unknown, solved) : Expr();
  }
  rates_ = std::move(rates);
}

std::vector<Token> Scope::tokens(const Source& source) const {
  return tokenize(source, !has("dt"));
}

Vocabulary Scope::vocabulary() {
  return {
      .graph = *graph_,
      .look_up = [this](const std::string& name,
                        const Source& source) { return look_up(name, source); },
      .prime =
          [this](Expr value, const Source& source) {
            if (value.uses(Op::unknown)) {
              source.refuse("a derivative here is higher than the one that its equation defines");
            }
            if (!value.varies()) {
              source.refuse("a prime stands on something that does not change with time");
            }
            if (walk({&value, 1}).size() > max_differentiated) {
              source.refuse(fmt::format("a prime stands on more than the limit of {} operations",
                                        max_differentiated));
            }
            return time_derivative(value, rates_);
          },
      .exponent =
          [this](Expr power) {
            if (!power.is_constant() || depends_on_sweep(power)) {
              return power;
            }
            const double value = value_of(power);
            return value == std::floor(value) ? graph_->number(value) : power;
          }};
}

Expr Scope::expression(const Value& value, const std::string& name) {
  if (const auto* whole = value.as<std::int64_t>()) {
    return graph_->number(static_cast<double>(*whole));
  }
  if (const auto* real = value.as<double>()) {
    return graph_->number(*real);
  }
  if (value.as<std::string>() == nullptr) {
    refuse(value.where, name + " must be a number or an expression in quotes, not " +
                            quote(print_value(value)) +
                            (value.as<bool>() == nullptr ? "; several values go in [sweep]" : ""));
  }
  const Source source{*value.as<std::string>(), value.where};
  const std::vector<Token> words = tokens(source);
  const int outer = nesting_;
  nesting_ += bracket_depth(words);
  if (nesting_ > max_total_nesting || std::ssize(chain_) > max_nesting) {
    source.refuse(
        fmt::format("the nesting of definitions is deeper than the limit of {}", max_nesting));
  }
  const Expr result = parse_expression(words, source, vocabulary());
  nesting_ = outer;
  return result;
}

Comparison Scope::comparison(const Value& value, const std::string& name) {
  if (value.as<std::string>() == nullptr) {
    refuse(value.where, name + " must be a comparison in quotes, such as \"x > 1\"");
  }
  const Source source{*value.as<std::string>(), value.where};
  return parse_comparison(tokens(source), source, vocabulary());
}

Expr Scope::look_up(const std::string& name, const Source& source) {
  auto found = names_.find(name);
  if (found == names_.end()) {
    const std::string plain = plain_letters(name);
    if (plain != name && (plain == "t" || plain == "π")) {
      return plain == "t" ? graph_->leaf(Op::time) : graph_->number(std::numbers::pi);
    }
    found = std::ranges::find_if(
        names_, [&](const auto& entry) { return plain_letters(entry.first) == plain; });
  }
  if (found == names_.end()) {
    std::vector<std::string> known = names();
    known.insert(known.end(), {"t", "pi", "deg"});
    source.refuse("unknown name " + quote(name.substr(0, 60)) +
                  (name == "e" ? "; write exp(x) for e^x, or define it" : suggestion(name, known)));
  }
  return found->second.meaning ? found->second.meaning : resolve(found->first, found->second);
}

Expr Scope::resolve(const std::string& name, Name& entry) {
  if (entry.what == "parameter" && swept_index(name) >= 0) {
    return entry.meaning = graph_->leaf(Op::parameter, swept_index(name));
  }
  if (entry.open) {
    const std::vector<std::string> circle(std::ranges::find(chain_, name), chain_.end());
    refuse(entry.definition.where,
           "circular definition: " + excerpt(join(circle, " -> ") + " -> " + name));
  }
  entry.open = true;
  chain_.push_back(name);
  Expr meaning = expression(entry.definition, entry.what + " " + quote(name));
  chain_.pop_back();
  entry.open = false;
  if (meaning.op() == Op::number && !meaning.is(0) && std::isfinite(meaning.value())) {
    meaning = add_parameter(meaning.value());
  }
  return entry.meaning = meaning;
}

bool Scope::used(const std::string& name) const {
  return has(name) && names_.at(name).meaning;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> known;
  for (const auto& [name, entry] : names_) {
    known.push_back(name);
  }
  return known;
}

std::vector<std::string> Scope::used_names() const {
  std::vector<std::string> known = names();
  std::erase_if(known, [&](const std::string& name) { return !used(name); });
  return known;
}

int Scope::swept_index(const std::string& name) const {
  const auto found = std::ranges::find(swept_, name);
  return found == swept_.end() ? -1 : static_cast<int>(found - swept_.begin());
}

bool Scope::depends_on_sweep(Expr expression) const {
  return std::ranges::any_of(walk({&expression, 1}), [&](Expr node) {
    return node.op() == Op::parameter && node.index() < std::ssize(swept_);
  });
}

double Scope::value_of(Expr expression) const {
  return Formula(expression)(Inputs<double>{values_.data()})[0];
}

std::optional<Entry> Scope::definition_of(Expr expression) const {
  for (const auto& [name, entry] : names_) {
    if (entry.meaning && entry.meaning == expression && entry.what != "state") {
      return Entry{name, entry.definition};
    }
  }
  return std::nullopt;
}

}  // namespace chaosweep
