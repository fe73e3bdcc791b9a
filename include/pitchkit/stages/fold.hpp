// How a pass reduces the samples along one axis. Every schedule folds from the lowest position up.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/core/saturate.hpp>

namespace pitchkit::detail {

/// The sum of taps times samples.
struct WeightedSum {
  static constexpr bool symmetric = false;  // floating sums depend on their order

  template <class In, class Out>
  using Sample = std::common_type_t<real_t<In>, real_t<Out>>;

  template <class T>
  static PITCHKIT_HOST_DEVICE T start() {
    return 0;
  }
  template <class T>
  static PITCHKIT_HOST_DEVICE T step(T sum, T tap, T sample) {
    return multiply_add(tap, sample, sum);
  }
  template <class Out, class T>
  static PITCHKIT_HOST_DEVICE Out finish(T sum) {
    return convert_scalar<Out>(sum);
  }
};

/// The smallest or largest sample that is not NaN. Taps count for nothing but their number.
template <bool Largest>
struct Extreme {
  static constexpr bool symmetric = false;  // which of 0 and -0 wins depends on their order

  template <class In, class Out>
  using Sample = std::conditional_t<std::same_as<In, __half>, float, In>;

  template <class T>
  static PITCHKIT_HOST_DEVICE T start() {
    if constexpr (std::integral<T>) {
      return Largest ? lowest<T> : highest<T>;
    } else {
      return Largest ? -infinity<T> : infinity<T>;
    }
  }
  template <class T>
  static PITCHKIT_HOST_DEVICE T step(T best, T /*tap*/, T sample) {
    return Largest ? detail::max(best, sample) : detail::min(best, sample);
  }
  template <class Out, class T>
  static PITCHKIT_HOST_DEVICE Out finish(T best) {
    if constexpr (std::integral<T>) {
      return static_cast<Out>(best);
    } else {
      return convert_scalar<Out>(best);
    }
  }

 private:
  template <class T>
  static constexpr T infinity = std::numeric_limits<T>::infinity();
};

/// A fold over `Size` taps, unrolled.
template <class Fold, class Tap, int Size>
struct Pass {
  static constexpr int radius = Size / 2;

  /// Reduces `at(-radius)` to `at(radius)`.
  PITCHKIT_CALLS_EITHER_SIDE
  template <class At>
  PITCHKIT_HOST_DEVICE auto operator()(At at) const {
    using T = decltype(at(0));
    T result = Fold::template start<T>();
    static_for<Size>([&](int k) { result = Fold::step(result, static_cast<T>(taps[k]), at(k - radius)); });
    return result;
  }

  Tap taps[Size];
};

}  // namespace pitchkit::detail
