// A 5x5 filter as a user would write it: with pitchkit's primitives, and without them.
#pragma once

#include <pitchkit/primitives/bordered_read.hpp>
#include <pitchkit/primitives/launch.cuh>
#include <pitchkit/primitives/stencil_walk.cuh>

namespace filter5x5 {

namespace pk = pitchkit;
using Source = pk::DeviceView<const float, 2>;
using Destination = pk::DeviceView<float, 2>;
using Walk = pk::StencilWalk<float, float, 2>;

struct Weights {
  float at[5][5];

  /// The weighted sum of `n(-2, -2)` to `n(2, 2)`.
  __device__ float operator()(const auto& n) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 25; ++i) sum = fmaf(at[i / 5][i % 5], n((i / 5) - 2, (i % 5) - 2), sum);
    return sum;
  }
};

/// Launch it on `Walk::grid(extent)`.
static __global__ void walking(Source in, Destination out, Weights weights) {
  Walk::run(in, out, pk::Border::replicate(), weights);
}

/// One thread for each pixel, which reads its 25 neighbours itself. Launch it on `pk::covering(extent)`.
static __global__ void naive(Source in, Destination out, Weights weights) {
  const pk::Index at = pk::thread_index<2>();
  if (!pk::contains(out.extent(), at)) return;
  if (at.x >= 2 && at.y >= 2 && at.x + 2 < in.extent().width && at.y + 2 < in.extent().height) {
    out(at) = weights([&](int dy, int dx) { return in(at.y + dy, at.x + dx); });
  } else {
    out(at) =
        weights([&](int dy, int dx) { return pk::read_bordered(in, pk::Border::replicate(), at.y + dy, at.x + dx); });
  }
}

/// An embossing filter, which does not separate into rows and columns.
inline constexpr Weights emboss{
    {{-3, -2, -1, -1, 0}, {-2, -4, -2, 0, 1}, {-1, -2, 1, 2, 1}, {-1, 0, 2, 4, 2}, {0, 1, 1, 2, 3}}};

}  // namespace filter5x5
