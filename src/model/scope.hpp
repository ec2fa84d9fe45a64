// The names of a model, and what they stand for.
//
// A parameter that is a plain number, or is swept, becomes a leaf of the graph, so that its value
// is an argument of the kernel. Any other is an expression that stands in its place, and so is each
// element of an array that is not swept. Functions and sums are written out.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expression/parser.hpp"
#include "model/notation.hpp"

namespace chaosweep {

/// Reads [indices], and from the model's text how it is to be read.
Notation read_notation(const Value& job, const std::vector<Entry>& swept);

class Scope final : public Vocabulary {
 public:
  /// The swept names are the first parameters, in this order.
  Scope(const std::vector<Entry>& swept, Notation notation);

  Graph& graph() const override { return *graph_; }
  const Notation& notation() const { return notation_; }

  /// `what` is "parameter" or "observable". The key may name indices, or one element.
  void define(const std::string& key, const Value& definition, const std::string& what);
  void define_state(const Family& family, const Where& where);
  /// A line such as `leak = ...`, `flux[i] = ...` or `gate(v, h) = ...`.
  void define_line(Tokens left, Tokens right, const Source& source);
  /// Gives a name that was defined without a value its meaning.
  void set_meaning(const std::string& name, Expr meaning) { names_.at(name).meaning = meaning; }
  /// A parameter leaf that no job can name, for an analysis to set.
  Expr add_parameter(double value);
  /// What primes mean from now on.
  void set_rates(std::vector<Expr> rates);
  /// Reads the lines that nothing has needed so far, to refuse their mistakes.
  void check_lines();
  /// Refuses a list that has elements which nothing reads. To be called once everything is read.
  void check_lists() const;

  /// A number, or an expression in quotes. `name` is what messages call the value.
  Expr expression(const Value& value, const std::string& name);
  Comparison comparison(const Value& value, const std::string& name);
  Surface surface(const Value& value, const std::string& name);
  /// An entry of [theory], which may use `ellipk` and the earlier entries.
  Expr closed_form(const Value& value, const std::string& name,
                   std::map<std::string, Expr> earlier);
  std::vector<Token> tokens(const Source& source) const { return notation_.tokens(source); }

  // These are in scope_arrays.cpp.

  /// Calls `use(element)` for each combination of the indices, which have its values meanwhile.
  void for_each(const Indices& indices, const Where& where, const std::function<void(int)>& use);
  /// One value for each element, from a list, or from one number or expression of the indices.
  std::vector<Expr> elements(const Indices& indices, const Value& value, const std::string& name);
  /// The indices that a value uses, and that do not have a value at present.
  Indices free_indices_of(const Value& value);
  /// Those of a defined name.
  Indices indices_of(const std::string& name);
  /// The element of an array with these indices that a token names.
  int place_of(const Token& token, const Indices& indices, const Source& source);
  Expr element(const Token& token, std::span<const Expr> subscripts, const Source& source) override;
  Expr sum(const std::string& index, const std::function<Expr()>& term,
           const Source& source) override;

  Expr look_up(const std::string& name, const Source& source) override;
  Expr prime(Expr value, const Source& source) override;
  Expr exponent(Expr power) override;
  bool allows_ellipk() const override { return in_theory_; }
  std::optional<int> arguments_of(const std::string& name) const override;
  std::vector<std::string> own_functions() const override;
  Expr apply(const std::string& name, std::span<const Expr> arguments,
             const Source& source) override;
  void count_operand(const Source& source) override;
  bool has(const std::string& name) const override {
    return names_.contains(name) || locals_.contains(name);
  }

  /// Whether anything read so far needed the name that this key defines.
  bool used(const std::string& key) const;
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
  /// The name of a parameter leaf.
  std::string name_of_parameter(Expr leaf) const;

 private:
  using Locals = std::map<std::string, Expr>;

  struct Name {
    Value definition;
    std::string what;
    Expr meaning = {};
    std::vector<Token> body = {};             ///< For a line of the equations: its right side.
    std::vector<std::string> arguments = {};  ///< For a function.
    std::optional<Indices> indices = {};      ///< Once they are known.
    std::map<int, Expr> elements = {};        ///< Those that have been read.
    int first_state = -1;
    bool used = false;
    bool open = false;  ///< It is being read, so a second visit is a circular definition.
  };

  Name& add(const std::string& name, const Value& definition, const std::string& what);
  Indices written_indices(const Token& token, const Source& source) const;
  Expr parse(Tokens words, const Source& source);
  /// Reads a name's definition, or the given item of its list, with only these local names.
  Expr read(const std::string& name, Name& entry, const Value& definition, Locals locals);
  Expr resolve(const std::string& name, Name& entry);
  Expr resolve_element(const std::string& name, const Indices& indices, int element,
                       const Source& source);
  Expr whole_array(const std::string& name, const Indices& indices, const Source& source);
  int place_of(const Token& token, std::span<const Expr> subscripts, const Indices& indices,
               const Source& source) const;
  Source comparison_text(const Value& value, const std::string& name) const;

  std::unique_ptr<Graph> graph_ = std::make_unique<Graph>();
  Notation notation_;
  std::map<std::string, Name> names_;
  Locals locals_;  ///< The arguments of a function, and the indices that have a value.
  std::map<std::string, int> swept_;
  std::vector<double> values_;
  std::vector<Expr> rates_;
  std::vector<std::string> chain_;  ///< The definitions being read, outermost first.
  int nesting_ = 0;
  std::int64_t operands_ = 0;
  bool in_theory_ = false;
};

}  // namespace chaosweep
