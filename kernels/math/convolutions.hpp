// The inner sums of all the products of a large system, for one order, as a loop over a table.
// They have the bits of kernels/math/series.hpp.
#pragma once

#include "kernels/math/series.hpp"

namespace chaosweep::kernel {

/// `slots` holds the places in `w` of both factors of each product, and then that of each square's
/// one. The sums go to w[sums + i], the products' first.
template <class P, int Products, int Squares>
struct Convolutions {
  /// For a k from `First` to `Last`, in rising order.
  template <int First, int Last>
  CHAOSWEEP_INLINE void compute(int k) const {
    if constexpr (First <= Last) {
      k == Last ? compute_order<Last, (First < Last)>() : compute<First, Last - 1>(k);
    }
  }

  /// Loading the factors takes longer than multiplying them. So an odd order also sums what it can
  /// of the next, and keeps that behind the sums.
  template <int K, bool Follows>
  CHAOSWEEP_INLINE void compute_order() const {
    P* const sum = w + sums;
    P* const ahead = sum + Products + Squares;
    CHAOSWEEP_ROLL
    for (int i = 0; i < Products; ++i) {
      const P* a = w + slots[2 * i];
      const P* b = w + slots[2 * i + 1];
      if constexpr (Follows && K % 2 == 0 && K > 2) {
        sum[i] = add_pair(ahead[i], a, b, K, 1);
      } else {
        const P own = inner_product(a, b, Fixed<K>{});
        if constexpr (Follows && K > 2) {
          ahead[i] = inner_product<2>(a, b, Fixed<K + 1>{});
        }
        sum[i] = own;
      }
    }
    CHAOSWEEP_ROLL
    for (int i = 0; i < Squares; ++i) {
      sum[Products + i] = inner_square(w + slots[2 * Products + i], Fixed<K>{});
    }
  }

  P* w;
  const int* slots;
  int sums;
};

}  // namespace chaosweep::kernel
