// Where the threads of a direct schedule read, in few instructions. On a small image, fetching those takes the time.
#pragma once

#include <optional>
#include <pitchkit/engine/job.hpp>
#include <pitchkit/engine/tuning.hpp>

namespace pitchkit::detail {

/// `Border::index` along one axis, without a branch, for positions less than its size outside it.
class NearBorder {
 public:
  NearBorder(const Border& border, int size)
      : size_(size),
        before_(border.index(-1, size)),
        after_(border.index(size, size)),
        slope_(border.index(-1, 4) - border.index(-2, 4)) {}

  [[nodiscard]] PITCHKIT_HOST_DEVICE int index(int i) const {
    const int outside = i < 0 ? before_ + (slope_ * (i + 1)) : after_ + (slope_ * (i - size_));
    return Border::contains(i, size_) ? i : outside;
  }

 private:
  int size_;
  int before_;  ///< what stands next to each end
  int after_;
  int slope_;
};

struct DirectFrame {
  NearBorder columns;
  NearBorder rows;
  int left;  ///< of what the region's first pixel reads
  int top;
  int width;  ///< of the region
  int height;
  int front;
  bool is_constant;  ///< the border
};

/// None if the image is so small that the filter reaches past its mirror image.
inline std::optional<DirectFrame> direct_frame(const Frame& frame, const Border& border, const Reach& reach) {
  const auto& [image, region, placement] = frame;
  if (image.width <= reach.x || image.height <= reach.y) return std::nullopt;
  return DirectFrame{{border, static_cast<int>(image.width)},    {border, static_cast<int>(image.height)},
                     static_cast<int>(region.x.begin) - reach.x, static_cast<int>(region.y.begin) - reach.y,
                     static_cast<int>(region.x.size()),          static_cast<int>(region.y.size()),
                     static_cast<int>(region.z.begin),           border.is_constant()};
}

/// The samples that one block of a wide filter holds in shared memory, row by row.
template <bool IsSeparable, int Channels>
struct DirectTile {
  static constexpr int columns = 32;  ///< of results, in samples
  static constexpr int rows = 8;

  int width;  ///< of the filter
  int height;

  [[nodiscard]] PITCHKIT_HOST_DEVICE int line() const { return columns + ((width - 1) * Channels); }
  [[nodiscard]] PITCHKIT_HOST_DEVICE int samples() const { return line() * (rows + height - 1); }
  /// The sums along y, which follow the samples.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int column_sums() const { return IsSeparable ? line() * rows : 0; }

  /// A general kernel's, column by column; or else those along y and then those along x.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int taps() const { return IsSeparable ? width + height : width * height; }

  /// From a window's first sample to the one that `tap` weighs.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int offset_of(int tap) const {
    if (IsSeparable) return tap < height ? tap * line() : (tap - height) * Channels;
    return (tap % height * line()) + (tap / height * Channels);
  }

  /// The block's work, as a number of loads.
  [[nodiscard]] int loads() const {
    return (direct_tuning.setup_loads * (samples() + (rows * columns))) + (column_sums() * height) +
           (rows * columns * (IsSeparable ? width : taps()));
  }
};

}  // namespace pitchkit::detail
