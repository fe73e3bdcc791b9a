// The colour table of a PNG or BMP.
#pragma once

#include <pitchkit/io/failure.hpp>
#include <pitchkit/io/raster.hpp>

namespace pitchkit::detail::io {

/// Add the colours, then `expand` rows of indices to `channels()` samples a pixel.
class Palette {
 public:
  static constexpr std::size_t capacity = 256;

  void add(const Rgba8& colour) {
    gray_ = gray_ && colour == Rgba8{colour[0], colour[0], colour[0], white<std::uint8_t>};
    identity_ = identity_ && gray_ && colour[0] == size_;
    colours_[size_++] = colour;
  }

  [[nodiscard]] int channels() const { return gray_ ? 1 : 4; }

  /// The pixels of `count` indices, in `room` unless they are the indices. Throws `IoError` if one has no colour.
  const std::uint8_t* expand(const std::uint8_t* __restrict indices, std::size_t count,
                             std::uint8_t* __restrict room) const {
    if (size_ < capacity) {
      const std::size_t index = largest(indices, count);
      if (index >= size_) fail_corrupt(concat("a pixel has colour ", index, " of a palette of ", size_));
    }
    if (identity_) return indices;
    if (gray_) {
      for (std::size_t i = 0; i < count; ++i) room[i] = colours_[indices[i]][0];
    } else {
      for (std::size_t i = 0; i < count; ++i) std::memcpy(room + (4 * i), &colours_[indices[i]], 4);
    }
    return room;
  }

 private:
  Rgba8 colours_[capacity]{};
  std::size_t size_ = 0;
  bool gray_ = true;
  bool identity_ = true;  ///< whether each index is its own gray
};

}  // namespace pitchkit::detail::io
