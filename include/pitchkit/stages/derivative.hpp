// What Sobel, Scharr and the Laplacian share: a difference along one axis, smoothed along the other.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/stages/gradient.hpp>
#include <pitchkit/stages/pipeline.hpp>

namespace pitchkit::detail {

/// Small integer taps, given from the outermost to the centre. `Sign` -1 negates those before the centre.
template <int Sign, int... Half>
struct IntegerTaps {
  static constexpr int radius = sizeof...(Half) - 1;
  /// The sum of the taps' absolute values.
  static constexpr int gain = [] {
    constexpr int sizes[] = {max(Half, -Half)...};
    return (2 * (max(Half, -Half) + ...)) - sizes[radius];
  }();

  /// Correlates `at(-radius)` to `at(radius)`, in `at`'s type. Zero taps read nothing.
  PITCHKIT_CALLS_EITHER_SIDE
  template <class At>
  static PITCHKIT_HOST_DEVICE auto apply(At at) {
    using T = decltype(at(0));
    T sum{};
    bool first = true;
    int distance = radius;
    const auto accumulate = [&](int tap) {
      const int d = distance--;
      if (tap == 0) return;
      T term = at(d);
      if (d != 0) term = Sign < 0 ? subtract(term, at(-d)) : add(term, at(-d));
      if (first) {
        sum = tap == 1 ? term : multiply(static_cast<T>(tap), term);
      } else {
        sum = multiply_add(static_cast<T>(tap), term, sum);
      }
      first = false;
    };
    (accumulate(Half), ...);
    return sum;
  }
};

/// Which derivatives an op gives.
enum class Axes : std::uint8_t { x, y, both, sum };

/// The type of a derivative of `T` whose taps' absolute values sum to `Gain`; half of them are positive.
template <class T, int Gain>
using derivative_t = std::conditional_t<sizeof(T) == 1 && 255 * (Gain / 2) <= highest<std::int16_t>, std::int16_t,
                                        std::conditional_t<std::same_as<T, double>, double, float>>;

template <class In, class Difference, class Smooth, Axes Which>
struct DerivativeTypes {
  static constexpr int gain = Difference::gain * Smooth::gain * (Which == Axes::sum ? 2 : 1);
  using Value = derivative_t<scalar_t<In>, gain>;
  using Single = with_scalar_t<In, Value>;
  using Out = std::conditional_t<Which == Axes::both, Gradient<Single>, Single>;
};

template <class In, class Difference, class Smooth, Axes Which,
          class Types = DerivativeTypes<In, Difference, Smooth, Which>>
struct DerivativeOp : OpBase<Kind::separable, In, typename Types::Out> {
  using Sample = std::conditional_t<std::integral<typename Types::Value>, std::int16_t, real_t<scalar_t<In>>>;
  static constexpr Reach reach{Difference::radius, Difference::radius};
  /// For 8-bit input, a bound on every value on the way.
  static constexpr int largest_value = 255 * max(Types::gain / 2, Smooth::gain);

  PITCHKIT_CALLS_EITHER_SIDE
  template <class At>
  static PITCHKIT_HOST_DEVICE auto column(At at) {
    if constexpr (Which == Axes::x) {
      return Smooth::apply(at);
    } else if constexpr (Which == Axes::y) {
      return Difference::apply(at);
    } else {
      return Gradient<decltype(at(0))>{Smooth::apply(at), Difference::apply(at)};
    }
  }

  PITCHKIT_CALLS_EITHER_SIDE
  template <class At>
  static PITCHKIT_HOST_DEVICE auto row(At at) {
    if constexpr (Which == Axes::x) {
      return Difference::apply(at);
    } else if constexpr (Which == Axes::y) {
      return Smooth::apply(at);
    } else {
      const decltype(at(0)) both{Difference::apply([&](int dx) { return at(dx).x; }),
                                 Smooth::apply([&](int dx) { return at(dx).y; })};
      if constexpr (Which == Axes::both) {
        return both;
      } else {
        return add(both.x, both.y);
      }
    }
  }
};

template <class Difference, class Smooth, Axes Which>
struct Derivative : Bordered {
  template <class In>
  [[nodiscard]] auto bind() const {
    static_assert(Pixel<In>, "filters take scalars, Vec and CUDA's vector types; map other pixels to one of those");
    DerivativeOp<In, Difference, Smooth, Which> op;
    op.name = name;
    return op;
  }

  const char* name;
};

template <class Taps, Axes Which>
auto derivative(const char* name) {
  return pipeline_of(Derivative<typename Taps::Difference, typename Taps::Smooth, Which>{{}, name});
}

}  // namespace pitchkit::detail
