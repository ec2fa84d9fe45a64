// A reset that keeps the orbit on its surface and changes its normal velocity. See
// model/resets.hpp.
#pragma once

#include <optional>

#include "model/system.hpp"

namespace chaosweep {

using Values = std::map<Expr, Expr>;

/// The states among an event's assignments.
Values state_values(const Event& event);

class Impact {
 public:
  /// Adds contact to the system, if the reset is of this kind.
  static std::optional<Impact> add_to(System& system, int event);

  /// Whether the reset turns back an orbit that meets it from here, moving towards the side
  /// `inwards`.
  Expr is_wall(Expr inwards) const;
  /// The states after it. An orbit that lies in a wall is moved out of it, and keeps its velocity
  /// if it is leaving.
  Values after(Expr inwards) const;
  /// Whether an orbit that has just been reset to these states bounces too little to count.
  Expr ends_in_contact(const System& system, const Values& states, Expr inwards,
                       double rounding) const;
  /// Whether an orbit starts in contact.
  Expr starts_in_contact(const System& system, Expr inwards) const;

  std::size_t hold;     ///< Its place among the system's.
  std::size_t release;  ///< The event that ends the contact.

 private:
  Impact() = default;

  Values values_;
  Expr guard_;
  Expr velocity_;      ///< The guard's rate.
  Expr acceleration_;  ///< The rate of that, in free flight.
  Expr restitution_;   ///< The slope of the velocity after the reset, against that before.
  Values kick_;        ///< The direction of the impulse, which changes the velocity at the rate 1.
  Values shift_;       ///< The direction in which that moves the positions.
};

}  // namespace chaosweep
