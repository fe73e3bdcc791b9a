// A gradient, or the pixels of several planes, read as a vector for each channel.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/stages/gradient.hpp>

namespace pitchkit::detail {

template <class T, class In, int... I>
constexpr bool has_scalar(std::integer_sequence<int, I...> /*parts*/) {
  return (std::same_as<scalar_t<part_t<I, In>>, T> || ...);
}

template <class In>
struct Components {
  static_assert(part_count<In> >= 2, "this stage takes a gradient or several planes: put sobel() or zip() before it");
  static constexpr int count = part_count<In>;
  using Part = part_t<0, In>;
  static constexpr int channels = channels_v<Part>;

  template <class T>
  static constexpr bool has = has_scalar<T, In>(std::make_integer_sequence<int, count>{});

  using Real = std::conditional_t<has<double>, double, float>;
  /// One `Real` for each channel.
  using Out = with_scalar_t<Part, Real>;

  /// The vector of channel `c`.
  static PITCHKIT_HOST_DEVICE Vec<Real, count> of(const In& pixel, int c) {
    return make_pixel<Vec<Real, count>>([&](auto i) {
      const auto& component = part<decltype(i)::value>(pixel);
      static_assert(channels_v<std::remove_cvref_t<decltype(component)>> == channels, "the planes' channels differ");
      return convert_scalar<Real>(channel(component, c));
    });
  }
};

}  // namespace pitchkit::detail
