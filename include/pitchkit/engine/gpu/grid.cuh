// Grids of tiles, free of CUDA's limits on the second and third dimensions.
#pragma once

#include <pitchkit/engine/job.hpp>
#include <pitchkit/runtime/divisor.hpp>
#include <pitchkit/runtime/launch.cuh>

namespace pitchkit::detail::gpu {

/// Tiles numbered across, then down, then in depth; one block takes each.
class TileGrid {
 public:
  struct Tile {
    int x;
    int y;
    int z;
  };

  /// Throws `ShapeError` for 2^31 tiles or more.
  TileGrid(std::int64_t across, std::int64_t down, std::int64_t deep)
      : count_(checked(across * down * deep)),
        across_(static_cast<unsigned>(across)),
        down_(static_cast<unsigned>(down)) {}

  [[nodiscard]] dim3 blocks() const { return {count_}; }

  /// Whether a GPU that runs `resident` blocks at once has room for those of a next launch like this one too.
  [[nodiscard]] bool leaves_room(int resident) const { return count_ <= static_cast<unsigned>(resident / 2); }

  [[nodiscard]] PITCHKIT_DEVICE Tile tile() const {
    return tile([](const Divisor& divisor, unsigned number) { return divisor.divide(number).quotient; });
  }

  /// The same by slow divisions, which the assembler does not repeat in a kernel's loop to save registers.
  [[nodiscard]] PITCHKIT_DEVICE Tile lasting_tile() const {
    return tile([](const Divisor& divisor, unsigned number) { return number / divisor.value(); });
  }

 private:
  static unsigned checked(std::int64_t count) {
    if (count > highest<int>) {
      fail<ShapeError>("the work has ", count, " tiles, past the limit of ", highest<int>, " for one call");
    }
    return static_cast<unsigned>(count);
  }

  template <class Quotient>
  [[nodiscard]] PITCHKIT_DEVICE Tile tile(Quotient quotient) const {
    const unsigned row = quotient(across_, blockIdx.x);
    const unsigned z = quotient(down_, row);
    return {static_cast<int>(blockIdx.x - (row * across_.value())), static_cast<int>(row - (z * down_.value())),
            static_cast<int>(z)};
  }

  unsigned count_;
  Divisor across_;
  Divisor down_;
};

/// The first images of a stack.
template <class T>
PITCHKIT_HOST_DEVICE DeviceView<T, 3> volume_of(const Stack<T>& stack, const Extent<3>& extent) {
  return DeviceView<T, 3>::unchecked(stack.data, {extent, {stack.slice_pitch, stack.row_pitch, sizeof(T)}});
}

/// Slice `z` of a stack.
template <class T>
PITCHKIT_DEVICE DeviceView<T, 2> slice_of(const Stack<T>& stack, std::int64_t z, std::int64_t width,
                                          std::int64_t height) {
  return DeviceView<T, 2>::unchecked(stack.row(z, 0),
                                     {{.width = width, .height = height}, {stack.row_pitch, sizeof(T)}});
}

/// The block's dynamic shared memory.
template <class T>
PITCHKIT_DEVICE T* dynamic_shared() {
  extern __shared__ __align__(32) unsigned char pitchkit_shared_bytes[];
  return reinterpret_cast<T*>(pitchkit_shared_bytes);
}

/// How many pixels before `pixel` the last address that is a multiple of `Alignment` lies; 0 if no pixel lies at one.
template <int Alignment, class T>
PITCHKIT_HOST_DEVICE int pixels_past_alignment(const T* pixel) {
  constexpr unsigned step = min<unsigned>(sizeof(T) & -sizeof(T), Alignment);
  constexpr unsigned odd = sizeof(T) / step;
  constexpr unsigned inverse = odd * odd * odd * odd * odd * odd * odd;  // of `odd` modulo 32, where odd^8 is 1
  static_assert(Alignment <= 32);
  const auto past = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(pixel) % Alignment);
  return past % step == 0 ? static_cast<int>(past / step * inverse % (Alignment / step)) : 0;
}

}  // namespace pitchkit::detail::gpu
