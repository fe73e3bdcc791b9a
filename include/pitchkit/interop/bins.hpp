// The bins of a histogram.
#pragma once

#include <cmath>
#include <pitchkit/core/error.hpp>
#include <pitchkit/core/math.hpp>

namespace pitchkit {

/// The values from `low` up to, but without, `high`, to be cut into bins of one width.
struct BinRange {
  double low = 0;
  double high = 0;
};

namespace detail {

class Bins {
 public:
  /// Throws `ShapeError` unless the range is finite and not empty, and there are from 1 to 2^30 bins.
  Bins(const BinRange& range, std::int64_t count)
      : range_(range),
        // A little too large, so that rounding never takes a value on an edge into the bin below it.
        scale_(static_cast<double>(count) / (range.high - range.low) * (1 + 0x1p-50)),
        count_(static_cast<int>(count)) {
    if (count < 1 || count > 1 << 30) fail<ShapeError>("histogram: there must be 1 to 2^30 bins, not ", count);
    if (!std::isnormal(scale_) || scale_ < 0) {
      fail<ShapeError>("histogram: the range from ", range.low, " to ", range.high, " cannot be cut into ", count,
                       " bins");
    }
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE int count() const { return count_; }

  /// -1 for NaN and for a value outside the range.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int of(double value) const {
    const bool inside = value >= range_.low && value < range_.high;
    return inside ? min(static_cast<int>((value - range_.low) * scale_), count_ - 1) : -1;
  }

 private:
  BinRange range_;
  double scale_;
  int count_;
};

}  // namespace detail
}  // namespace pitchkit
