// `to_gray`: colour to luma.
#pragma once

#include <pitchkit/core/luma.hpp>
#include <pitchkit/stages/map.hpp>

namespace pitchkit {

/// The functor of `to_gray()`.
struct ToGray {
  static constexpr const char* name = "to_gray";
  static constexpr bool is_built_in = true;

  template <Pixel P>
  PITCHKIT_HOST_DEVICE scalar_t<P> operator()(const P& pixel) const {
    return luma(pixel);
  }
};

/// The `luma` of RGB or RGBA pixels, in their scalar type.
inline auto to_gray() { return map(ToGray{}); }

}  // namespace pitchkit
