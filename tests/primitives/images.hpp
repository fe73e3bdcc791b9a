// Seeded images, and the references that the primitives are compared with.
#pragma once

#include <pitchkit/memory/host_array.hpp>
#include <pitchkit/primitives/bordered_read.hpp>
#include <random>

namespace pk = pitchkit;

inline const pk::Border all_borders[] = {pk::Border::reflect101(), pk::Border::reflect(), pk::Border::replicate(),
                                         pk::Border::wrap(), pk::Border::constant(7)};

/// Whole numbers from 0 to 255, so that sums of them are exact in any order.
template <class P, int N>
pk::HostArray<P, N> noise(const pk::Extent<N>& extent, unsigned seed = 1) {
  std::minstd_rand random(seed);
  pk::HostArray<P, N> image(extent);
  for (P& pixel : image) {
    pixel = pk::make_pixel<P>([&](int /*c*/) { return pk::saturate_cast<pk::scalar_t<P>>(random() % 256); });
  }
  return image;
}

/// How many pixels of `result` are not `function(n, index)`, where `n(dy, dx)` reads `source` through `border`.
template <class In, class Out, class Function>
int mismatches(const pk::HostView<In, 2>& source, const pk::Border& border, const pk::HostView<Out, 2>& result,
               Function function) {
  int count = 0;
  for (std::int64_t y = 0; y < source.extent().height; ++y) {
    for (std::int64_t x = 0; x < source.extent().width; ++x) {
      const auto n = [&](int dy, int dx) { return pk::read_bordered(source, border, y + dy, x + dx); };
      count += static_cast<int>(!(result(y, x) == function(n, pk::Index{x, y})));
    }
  }
  return count;
}
