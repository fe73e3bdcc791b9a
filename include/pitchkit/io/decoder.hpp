// What each format's reader provides.
#pragma once

#include <pitchkit/io/input.hpp>
#include <pitchkit/io/orientation.hpp>
#include <pitchkit/io/raster.hpp>

namespace pitchkit::detail::io {

/// What the caller of `load_image` asked for.
struct Request {
  std::int64_t max_pixels = 0;
  bool gray = false;  ///< lets a format that stores luma hand over only that
};

/// The size from a header. Throws `IoError` if it is empty or over the limit.
inline Extent<2> checked_extent(std::int64_t width, std::int64_t height, const Request& request) {
  constexpr std::int64_t addressable = std::int64_t{1} << 56;  // no count of bytes derived from it overflows
  const Extent<2> extent{.width = width, .height = height};
  if (width <= 0 || height <= 0) fail_corrupt(concat("its size is given as ", extent));
  const std::int64_t limit = min(request.max_pixels, addressable);
  if (width > limit / height) {
    fail<IoError>("its ", extent, " pixels are over the limit of ", limit, " (LoadOptions::max_pixels)");
  }
  return extent;
}

[[noreturn]] inline void fail_too_short_for(const Extent<2>& extent) {
  fail_truncated(concat("it is too short for the ", extent, " pixels that its header claims"));
}

/// Hands out an image's rows in the order in which they are stored. A constructor reads the header and makes sure that
/// the file can hold what it claims. Failures throw `IoError` with the cause, or for lack of memory.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// The samples of row `y`, aligned for their type and valid until the next call. Call once for each row, in order.
  virtual const void* row(std::size_t y) = 0;

  /// Checks what follows the last row.
  virtual void finish() {}

  Raster stored;
  Orientation orientation;
  int maxval = 0;  ///< the sample that means white, where that is not the depth's own
};

}  // namespace pitchkit::detail::io
