// Expressions as a directed acyclic graph in which equal subexpressions share one node. Nodes are
// never removed. A Graph is not thread-safe, but a Formula made from it is.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "expression/op.hpp"

namespace chaosweep {

class Graph;

/// A node of a graph.
class Expr {
 public:
  Expr() = default;
  Expr(Graph* graph, int id) : graph_(graph), id_(id) {}

  explicit operator bool() const { return graph_ != nullptr; }
  bool operator==(const Expr& other) const { return id_ == other.id_; }
  bool operator<(const Expr& other) const { return id_ < other.id_; }

  Graph& graph() const { return *graph_; }
  int id() const { return id_; }
  Op op() const;
  Expr operand(int i) const;
  /// A number's value.
  double value() const;
  /// Which parameter, state or other leaf this is.
  int index() const { return static_cast<int>(value()); }
  bool is(double number) const { return op() == Op::number && value() == number; }

  /// Whether the expression contains a leaf of this kind.
  bool uses(Op leaf) const;
  /// Whether its value can change within an integration step.
  bool varies() const { return uses(Op::state) || uses(Op::time) || uses(Op::unknown); }
  /// Whether its value is constant along an orbit.
  bool is_constant() const { return !varies() && !uses(Op::turns) && !uses(Op::discrete); }

 private:
  Graph* graph_ = nullptr;
  int id_ = -1;
};

class Graph {
 public:
  Expr number(double value);
  Expr leaf(Op op, int index = 0);
  std::size_t size() const { return nodes_.size(); }
  /// Folds constants, simplifies identities such as x * 1, and turns integer powers into products.
  Expr make(Op op, Expr a, Expr b = {}, Expr c = {});

 private:
  friend class Expr;

  struct Node {
    Op op;
    std::array<int, 3> operands;
    double value;
    unsigned leaves;  ///< One bit for each kind of leaf that it uses.
  };

  struct Key {
    bool operator==(const Key&) const = default;

    Op op;
    std::array<int, 3> operands;  ///< Those of a sum or a product are sorted.
    std::uint64_t bits;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept;
  };

  Expr intern(Op op, std::array<int, 3> operands, double value);
  Expr simplify(Op op, Expr a, Expr b);
  Expr whole_power(Expr base, int exponent);

  std::vector<Node> nodes_;
  std::unordered_map<Key, int, Hash> ids_;
};

Expr call(Op op, Expr a, Expr b = {});
Expr operator-(Expr a);
Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
Expr operator+(double a, Expr b);
Expr operator-(double a, Expr b);
Expr operator*(double a, Expr b);
Expr operator/(double a, Expr b);

/// All nodes that the roots depend on, in topological order: each comes after its operands. The
/// operands of a node for which `opaque` is true are not visited.
std::vector<Expr> walk(std::span<const Expr> roots, const std::function<bool(Expr)>& opaque = {});

/// Rebuilds the roots from the leaves up. `rule` gets each node and its copy with rebuilt
/// operands, and returns its replacement.
std::vector<Expr> rewrite(std::span<const Expr> roots,
                          const std::function<Expr(Expr original, Expr rebuilt)>& rule);

/// Replaces each of these nodes wherever it occurs.
std::vector<Expr> replace(std::span<const Expr> roots, const std::map<Expr, Expr>& replacements);
Expr replace(Expr root, const std::map<Expr, Expr>& replacements);

/// Replaces each leaf of the kind `leaf` by `replacements[i]`, where i is the index of that leaf.
Expr substitute(Expr root, Op leaf, std::span<const Expr> replacements);

}  // namespace chaosweep
