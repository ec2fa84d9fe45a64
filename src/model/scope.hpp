// The names of a model, and what they stand for.
//
// A parameter that is a plain number, or is swept, becomes a leaf of the graph, so that its value
// is an argument of the kernel. Any other is an expression that stands in its place.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expression/parser.hpp"

namespace chaosweep {

class Scope {
 public:
  /// The swept names are the first parameters, in this order.
  explicit Scope(const std::vector<Entry>& swept);

  Graph& graph() const { return *graph_; }

  /// `what` is "state", "parameter" or "observable".
  void define(const std::string& name, const Value& definition, const std::string& what);
  void define_state(const std::string& name, int index, const Where& where);
  /// A parameter leaf that no job can name, for an analysis to set.
  Expr add_parameter(double value);
  /// What primes mean from now on.
  void set_rates(std::vector<Expr> rates);

  /// A number, or an expression in quotes. `name` is what messages call the value.
  Expr expression(const Value& value, const std::string& name);
  Comparison comparison(const Value& value, const std::string& name);
  Expr look_up(const std::string& name, const Source& source);
  Vocabulary vocabulary();
  std::vector<Token> tokens(const Source& source) const;

  bool has(const std::string& name) const { return names_.contains(name); }
  /// Whether anything read so far needed this name.
  bool used(const std::string& name) const;
  std::vector<std::string> names() const;
  std::vector<std::string> used_names() const;

  /// Each parameter leaf's value; NaN for a swept one.
  const std::vector<double>& values() const { return values_; }
  /// The place of a swept name among the parameters, or -1.
  int swept_index(const std::string& name) const;
  bool depends_on_sweep(Expr expression) const;
  /// The value of an expression of the parameters that are not swept.
  double value_of(Expr expression) const;
  /// The parameter or observable that stands for this expression, with its definition.
  std::optional<Entry> definition_of(Expr expression) const;

 private:
  struct Name {
    Value definition;
    std::string what;
    Expr meaning;
    bool open = false;  ///< It is being read, so a second visit is a circular definition.
  };

  Expr resolve(const std::string& name, Name& entry);

  std::unique_ptr<Graph> graph_ = std::make_unique<Graph>();
  std::map<std::string, Name> names_;
  std::vector<std::string> swept_;
  std::vector<double> values_;
  std::vector<Expr> rates_;
  std::vector<std::string> chain_;  ///< The definitions being read, outermost first.
  int nesting_ = 0;
};

}  // namespace chaosweep
