// The Harris corner response: two functors of the user's among three built-in stages.
#pragma once

#include <pitchkit/pitchkit.hpp>

namespace harris {

namespace pk = pitchkit;

/// The entries xx, xy and yy of the structure tensor.
using Tensor = pk::Vec<float, 3>;

struct Products {
  static constexpr const char* name = "products";

  PITCHKIT_HOST_DEVICE Tensor operator()(pk::Gradient<std::int16_t> gradient) const {
    constexpr float unit = 1.0F / 1020;  // of the steepest 8-bit edge
    const float x = unit * static_cast<float>(gradient.x);
    const float y = unit * static_cast<float>(gradient.y);
    return {x * x, x * y, y * y};
  }
};

struct Response {
  static constexpr const char* name = "response";

  PITCHKIT_HOST_DEVICE float operator()(Tensor t) const {
    const float trace = t[0] + t[2];
    return (t[0] * t[2]) - (t[1] * t[1]) - (0.04F * trace * trace);
  }
};

/// Positive at corners, negative along edges, and near zero where the image is flat.
inline auto response() {
  return pk::to_gray() | pk::sobel() | pk::map(Products{}) | pk::gaussian<5>() | pk::map(Response{});
}

}  // namespace harris
