// `saturate`: the only stage that narrows a type.
#pragma once

#include <pitchkit/stages/map.hpp>

namespace pitchkit {

/// The functor of `saturate<T>()`.
template <class T>
struct Saturate {
  static constexpr const char* name = "saturate";
  static constexpr bool is_built_in = true;

  template <Pixel P>
  PITCHKIT_HOST_DEVICE auto operator()(const P& pixel) const {
    if constexpr (Scalar<T>) {
      return saturate_cast<with_scalar_t<P, T>>(pixel);
    } else {
      return saturate_cast<T>(pixel);
    }
  }
};

/// Converts as `saturate_cast` does, to a pixel type or, keeping the channels, to a scalar type.
template <Pixel T>
auto saturate() {
  return map(Saturate<T>{});
}

}  // namespace pitchkit
