// A block's tile of an image or a volume in shared memory, with a halo.
#pragma once

#include <pitchkit/core/border.hpp>
#include <pitchkit/core/neighbors.hpp>
#include <pitchkit/core/view.hpp>

namespace pitchkit {

/// `Width` by `Height` pixels and all within `Radius` of them; with a `Depth` above 0, a box of a volume. Put it in
/// shared memory.
template <class T, int Radius, int Width, int Height, int Depth = 0>
class HaloTile {
  static constexpr int rank = Depth > 0 ? 3 : 2;
  static constexpr int radius_z = Depth > 0 ? Radius : 0;
  static constexpr int columns = Width + (2 * Radius);
  static constexpr int rows = Height + (2 * Radius);
  static constexpr int slices = Depth > 0 ? Depth + (2 * Radius) : 1;

 public:
  /// Fills the tile from `corner` on, with `border` outside `source`, whose sides must be under 2^30.
  /// All `Threads` of the block must call. Ends with a `__syncthreads`; to load again, put another one first.
  template <int Threads>
  PITCHKIT_DEVICE void load(const DeviceView<const T, rank>& source, const Index& corner, const Border& border) {
    const int width = static_cast<int>(source.extent().width);
    const int height = static_cast<int>(source.extent().height);
    const int depth = rank == 3 ? static_cast<int>(source.extent()[0]) : 1;
    const int left = static_cast<int>(corner.x) - Radius;
    const int top = static_cast<int>(corner.y) - Radius;
    const int front = rank == 3 ? static_cast<int>(corner.z) - radius_z : 0;
    const auto pixel_at = [&](int z, int y, int x) {
      if constexpr (rank == 3) {
        return source(z, y, x);
      } else {
        return source(y, x);
      }
    };
    if (left >= 0 && top >= 0 && front >= 0 && left + columns <= width && top + rows <= height &&
        front + slices <= depth) {
      fill<Threads>([&](int z, int y, int x) { return pixel_at(front + z, top + y, left + x); });
    } else {
      fill<Threads>([&](int z, int y, int x) {
        const bool inside = Border::contains(front + z, depth) && Border::contains(top + y, height) &&
                            Border::contains(left + x, width);
        if (!inside && border.is_constant()) return border.value<T>();
        return pixel_at(border.index(front + z, depth), border.index(top + y, height), border.index(left + x, width));
      });
    }
    __syncthreads();
  }

  /// The neighbourhood of the pixel `x`, `y` and `z` from the corner. `index` is what its `index()` gives.
  [[nodiscard]] PITCHKIT_DEVICE Neighbors<T, Radius, rank> around(int z, int y, int x, const Index& index = {}) const {
    return {&pixels_[((((z + radius_z) * rows) + y + Radius) * columns) + x + Radius], index, columns * sizeof(T),
            rows * columns * sizeof(T)};
  }
  [[nodiscard]] PITCHKIT_DEVICE Neighbors<T, Radius> around(int y, int x, const Index& index = {}) const
    requires(Depth == 0)
  {
    return around(0, y, x, index);
  }

 private:
  /// Loads several pixels before it stores any, so that their latencies overlap.
  template <int Threads, class PixelAt>
  PITCHKIT_DEVICE void fill(PixelAt pixel_at) {
    constexpr int count = slices * rows * columns;
    constexpr int batch = sizeof(T) <= 16 ? 4 : 1;
    const int thread = static_cast<int>((((threadIdx.z * blockDim.y) + threadIdx.y) * blockDim.x) + threadIdx.x);
#pragma unroll 1
    for (int first = thread; first < count; first += batch * Threads) {
      T values[batch];
      PITCHKIT_UNROLL
      for (int k = 0; k < batch; ++k) {
        const int i = detail::min(first + (k * Threads), count - 1);
        values[k] = pixel_at(i / (rows * columns), i / columns % rows, i % columns);
      }
      PITCHKIT_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + (k * Threads) < count) pixels_[first + (k * Threads)] = values[k];
      }
    }
  }

  T pixels_[slices * rows * columns];
};

}  // namespace pitchkit
