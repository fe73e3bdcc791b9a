// The row walk made short: a function of each pixel's `Neighbors`, with the window in registers.
#pragma once

#include <pitchkit/core/neighbors.hpp>
#include <pitchkit/primitives/grid.hpp>
#include <pitchkit/primitives/row_reader.cuh>
#include <pitchkit/primitives/row_walk.cuh>
#include <pitchkit/primitives/row_writer.cuh>

namespace pitchkit {
namespace detail {

/// The most pixels, a power of two up to 8, that fit in 16 bytes.
PITCHKIT_HOST_DEVICE constexpr int lane_pixels(int pixel_bytes) {
  int pixels = 8;
  while (pixels > 1 && pixels * pixel_bytes > 16) pixels /= 2;
  return pixels;
}

}  // namespace detail

/// Each block is one warp, which walks down a strip of `Pixels` columns to a lane:
///
///     using Walk = pk::StencilWalk<float, float, 1>;
///     __global__ void slope(pk::DeviceView<const float, 2> in, pk::DeviceView<float, 2> out) {
///       Walk::run(in, out, pk::Border::replicate(), [](const auto& n) { return n(0, 1) - n(0, -1); });
///     }
///     pk::launch(slope, Walk::grid(in.extent()), in, out);
template <class In, class Out, int Radius, int Pixels = detail::lane_pixels(detail::max(sizeof(In), sizeof(Out)))>
class StencilWalk {
  static_assert(Radius >= 0 && Radius <= 3, "past a radius of 3 the window outgrows the registers: use a HaloTile");
  static constexpr int halo = detail::round_up(Radius, Pixels);
  static constexpr int columns = (warp_size * Pixels) - (2 * halo);
  static constexpr int window_rows = (2 * Radius) + 1;
  static constexpr int group = detail::round_up(5, window_rows);  // whole turns of the window

 public:
#ifndef __CUDACC_RTC__
  /// Strips of at most `most_rows`, and shorter ones where that fills a GPU better. Throws `ShapeError` for a side of
  /// 2^29 or more.
  static Grid grid(const Extent<2>& extent, int most_rows = 3 * group) {
    if (detail::min(extent.width, extent.height) < 0 || detail::max(extent.width, extent.height) >= 1 << 29) {
      detail::fail<ShapeError>("a walk takes sides from 0 to ", (1 << 29) - 1, ", not ", extent);
    }
    constexpr int enough_warps = 2048;
    const std::int64_t across = detail::ceil_div(extent.width, columns);
    const std::int64_t rows = detail::min<std::int64_t>(extent.height * across / enough_warps, most_rows);
    const std::int64_t down = detail::ceil_div(extent.height, detail::max<std::int64_t>(rows / group, 1) * group);
    return covering(shape(across * down * warp_size), warp_size);
  }
#endif

  /// Sets each pixel of `destination` to `function(n)`, saturated, where `n` is the `Neighbors<In, Radius>` of that
  /// pixel in `source`. The two have the grid's extent and do not overlap. `function` must be pure, as it is also
  /// called past the edges, and is fast only if its offsets are constants or its loops unroll.
  ///
  /// Every thread of `grid(extent)` must call. The only barriers are `__syncwarp`.
  template <class Function>
  static PITCHKIT_DEVICE void run(const DeviceView<const In, 2>& source, const DeviceView<Out, 2>& destination,
                                  const Border& border, Function function) {
    using Reader = RowReader<In, Pixels, walk_slots(Radius, group)>;
    using Writer = RowWriter<Out, Pixels, group>;
    __shared__ typename Reader::Storage read_lines;
    __shared__ typename Writer::Storage written_lines;

    const auto width = static_cast<int>(detail::min(source.extent().width, destination.extent().width));
    const auto height = static_cast<int>(detail::min(source.extent().height, destination.extent().height));
    const unsigned across = detail::max(detail::ceil_div(width, columns), 1);
    const int rows = detail::round_up(detail::ceil_div(height, detail::max(gridDim.x / across, 1U)), group);
    const int x = static_cast<int>(blockIdx.x % across * columns) - halo;
    const int top = static_cast<int>(blockIdx.x / across) * rows;
    if (width == 0 || top >= height) return;

    const Reader reader(read_lines, source, x, Radius, border);
    Writer writer(written_lines, destination, top, x, halo);
    using Row = Run<In, Pixels + (2 * Radius)>;
    Run<Row, window_rows> window{};
    const auto push = [&](const typename Reader::Row& row, const WalkStep& step) {
      PITCHKIT_UNROLL
      for (int k = 0; k + 1 < window_rows; ++k) window.pixels[k] = window.pixels[k + 1];
      window.pixels[window_rows - 1] = with_halo<Radius>(make_run<Pixels>([&](int i) { return row[i]; }));
      return pack(make_run<Pixels>([&](int i) -> Out {
        const Index index{detail::clamp(x + (lane_index() * Pixels) + i, 0, width - 1),
                          detail::max(step.y - Radius, 0)};
        const auto value =
            function(Neighbors<In, Radius>(&window.pixels[Radius].pixels[Radius + i], index, sizeof(Row)));
        if constexpr (Pixel<Out> && Pixel<std::remove_const_t<decltype(value)>>) {
          return detail::convert<Out>(value);
        } else {
          return value;
        }
      }));
    };
    walk_rows<Radius, group>(reader, writer, top, detail::min(top + rows, height), push,
                             [](int /*y*/) { return Radius <= 2; });
  }
};

}  // namespace pitchkit
