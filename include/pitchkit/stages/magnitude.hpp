// `magnitude`: the length of a gradient, or of the vector that several planes make.
#pragma once

#include <pitchkit/stages/components.hpp>
#include <pitchkit/stages/map.hpp>
#include <pitchkit/stages/square_root.hpp>

namespace pitchkit {

/// The functor of `magnitude()`.
class Magnitude {
 public:
  static constexpr const char* name = "magnitude";
  static constexpr bool is_built_in = true;

  template <class In>
  PITCHKIT_HOST_DEVICE auto operator()(const In& pixel) const {
    using Vector = detail::Components<In>;
    return of<typename Vector::Out, needs_scaling<In>>([&](int c) { return Vector::of(pixel, c); });
  }

  /// The same for vectors that are already floating: `vector_of(c)` gives channel `c`'s.
  PITCHKIT_CALLS_EITHER_SIDE
  template <class Out, bool Scaled, class VectorOf>
  static PITCHKIT_HOST_DEVICE Out of(VectorOf vector_of) {
    return make_pixel<Out>([&](int c) {
      const auto vector = vector_of(c);
      return rescaled<Scaled>(vector, detail::square_root(sum_of_squares<Scaled>(vector)));
    });
  }

  /// The same for a row on the CPU, in batches that vectorise.
  template <class In, Scalar Out>
    requires std::same_as<Out, typename detail::Components<In>::Out>
  PITCHKIT_VECTOR_LOOP void on_row(const In* __restrict__ in, Out* __restrict__ out, std::int64_t count) const {
    using Vector = detail::Components<In>;
    constexpr bool scaled = needs_scaling<In>;
    constexpr int batch = detail::root_batch;
    for (; count >= batch; count -= batch, in += batch, out += batch) {
      Out roots[batch];
      for (int x = 0; x < batch; ++x) roots[x] = sum_of_squares<scaled>(Vector::of(in[x], 0));
      detail::square_roots(roots);
      for (int x = 0; x < batch; ++x) out[x] = rescaled<scaled>(Vector::of(in[x], 0), roots[x]);
    }
    for (int x = 0; x < count; ++x) out[x] = (*this)(in[x]);
  }

 private:
  /// Whether a square could overflow or vanish.
  template <class In>
  static constexpr bool needs_scaling =
      detail::Components<In>::template has<float> || detail::Components<In>::template has<double> ||
      detail::Components<In>::template has<std::int64_t> || detail::Components<In>::template has<std::uint64_t>;

  /// The power of two, or with `Inverse` its reciprocal, that keeps the vector's squares normal.
  template <bool Inverse, class T, int N>
  static PITCHKIT_HOST_DEVICE T scale_of(const Vec<T, N>& vector) {
    constexpr bool single = std::same_as<T, float>;
    constexpr T huge = static_cast<T>(single ? 0x1p50 : 0x1p450);
    constexpr T factor = static_cast<T>(single ? 0x1p90 : 0x1p600);
    T largest = 0;
    for (int i = 0; i < N; ++i) largest = detail::max(largest, std::abs(vector[i]));
    const T if_small = Inverse ? 1 / factor : factor;
    const T unless_huge = largest < 1 / huge ? if_small : T{1};
    return largest > huge ? 1 / if_small : unless_huge;
  }

  template <bool Scaled, class T, int N>
  static PITCHKIT_HOST_DEVICE T sum_of_squares(Vec<T, N> vector) {
    if constexpr (Scaled) {
      const T scale = scale_of<false>(vector);
      for (int i = 0; i < N; ++i) vector[i] = detail::multiply(vector[i], scale);
    }
    T sum = detail::multiply(vector[0], vector[0]);
    for (int i = 1; i < N; ++i) sum = detail::multiply_add(vector[i], vector[i], sum);
    return sum;
  }

  template <bool Scaled, class T, int N>
  static PITCHKIT_HOST_DEVICE T rescaled(const Vec<T, N>& vector, T root) {
    return Scaled ? detail::multiply(root, scale_of<true>(vector)) : root;
  }
};

/// The functor of `magnitude_l1()`.
struct MagnitudeL1 {
  static constexpr const char* name = "magnitude_l1";
  static constexpr bool is_built_in = true;

  template <class In>
  PITCHKIT_HOST_DEVICE auto operator()(const In& pixel) const {
    using Vector = detail::Components<In>;
    return make_pixel<typename Vector::Out>([&](int c) {
      const auto vector = Vector::of(pixel, c);
      auto sum = std::abs(vector[0]);
      for (int i = 1; i < Vector::count; ++i) sum = detail::add(sum, std::abs(vector[i]));
      return sum;
    });
  }
};

/// The Euclidean norm, channel by channel, in `float`; in `double` for doubles.
inline auto magnitude() { return map(Magnitude{}); }

/// The sum of the absolute values, typed as `magnitude` is.
inline auto magnitude_l1() { return map(MagnitudeL1{}); }

}  // namespace pitchkit
