// How a pass reduces the samples along one axis.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/core/saturate.hpp>

namespace pitchkit::detail {

/// The sum of taps times samples.
struct WeightedSum {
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

/// For taps that are their own mirror image. Unrolled, it adds opposite samples first, so that a mirrored image gives
/// exactly the mirrored result.
struct SymmetricSum : WeightedSum {};

/// Exact sums of 8-bit samples and integer taps, so that no order or back end changes them. The last pass leaves
/// `fraction_bits`.
struct FixedPointSum : WeightedSum {
  static constexpr int fraction_bits = 24;

  template <class In, class Out>
  using Sample = std::uint32_t;

  /// `sum` without its lowest `bits`, rounding half up.
  static PITCHKIT_HOST_DEVICE std::uint32_t shortened(std::uint32_t sum, int bits) {
    return (sum + ((1U << bits) >> 1U)) >> bits;
  }
  template <class Out>
  static PITCHKIT_HOST_DEVICE Out finish(std::uint32_t sum) {
    return static_cast<Out>(shortened(sum, fraction_bits));
  }
};

/// A pass's sum as the next pass takes it.
template <class Fold, class T>
PITCHKIT_HOST_DEVICE T between_passes(T sum, [[maybe_unused]] int dropped_bits) {
  if constexpr (std::same_as<Fold, FixedPointSum>) {
    return FixedPointSum::shortened(sum, dropped_bits);
  } else {
    return sum;
  }
}

/// The smallest or largest sample that is not NaN. Taps count for nothing but their number.
template <bool Largest>
struct Extreme {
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
    if constexpr (std::same_as<Fold, SymmetricSum>) {
      static_for<radius>([&](int k) { result = Fold::step(result, taps[k], add(at(k - radius), at(radius - k))); });
      return Fold::step(result, taps[radius], at(0));
    } else {
      static_for<Size>([&](int k) { result = Fold::step(result, static_cast<T>(taps[k]), at(k - radius)); });
      return result;
    }
  }

  /// The same fold for samples that come one at a time: `partial` keeps the sums that are under way, and the result is
  /// the one that `sample` completes.
  template <int Open>
  PITCHKIT_HOST_DEVICE Tap push(Tap (&partial)[Open], Tap sample) const {
    static_assert(Open == Size - 1);
    const Tap result = Fold::step(partial[Open - 1], taps[Open], sample);
    PITCHKIT_UNROLL
    for (int k = Open - 1; k > 0; --k) partial[k] = Fold::step(partial[k - 1], taps[k], sample);
    partial[0] = Fold::step(Fold::template start<Tap>(), taps[0], sample);
    return result;
  }

  Tap taps[Size];
};

}  // namespace pitchkit::detail
