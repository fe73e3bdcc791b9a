// A filter's weights, counted at compile time or at run time, and the limits on them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <pitchkit/core/error.hpp>
#include <span>
#include <vector>

namespace pitchkit {

/// The most taps that a filter has along one axis, and that a `filter2d` kernel has in all.
inline constexpr int max_taps = 65533;

namespace detail {

/// The most taps along an axis that are unrolled at compile time, and so can fuse with other stages.
inline constexpr int max_unrolled_taps = 9;

/// The sizes at which an op whose size is known at run time also has an unrolled form.
template <int... Size>
struct Sizes {};
using UnrolledSizes = Sizes<3, 5, 7, 9>;

/// Throws `ShapeError` unless `size` is odd, positive and at most `max_taps`.
inline int checked_size(const char* filter, std::int64_t size) {
  if (size <= 0 || size % 2 == 0) fail<ShapeError>(filter, ": the size must be odd and positive, not ", size);
  if (size > max_taps) fail<ShapeError>(filter, ": the size ", size, " is past the limit of ", max_taps, " taps");
  return static_cast<int>(size);
}

template <int Size>
consteval void check_size() {
  static_assert(Size > 0 && Size % 2 == 1, "a filter's size must be odd and positive");
  static_assert(Size <= max_taps, "a filter's size is at most pitchkit::max_taps");
}

/// Immutable weights that copies share.
class Taps {
 public:
  /// The single tap 1.
  Taps() = default;
  explicit Taps(std::vector<double> weights)
      : weights_(std::make_shared<const std::vector<double>>(std::move(weights))) {}

  [[nodiscard]] std::span<const double> weights() const {
    static constexpr std::array<double, 1> unit{1};
    return weights_ ? std::span<const double>(*weights_) : unit;
  }
  [[nodiscard]] int size() const { return static_cast<int>(weights().size()); }
  [[nodiscard]] int radius() const { return size() / 2; }

 private:
  std::shared_ptr<const std::vector<double>> weights_;
};

/// A copy of users' weights. Throws `ShapeError` for one that is not finite.
template <class Range>
std::vector<double> checked_weights(const char* filter, const Range& weights) {
  std::vector<double> copy(std::begin(weights), std::end(weights));
  for (const double weight : copy) {
    if (!std::isfinite(weight)) fail<ShapeError>(filter, ": a tap is ", weight, ", but taps must be finite");
  }
  return copy;
}

/// The taps of a separable filter along each axis.
struct AxisTaps {
  Taps x;
  Taps y;
  Taps z{};
  int dropped_bits = 0;  ///< for fixed-point taps: by how much sums are shortened between passes
};

}  // namespace detail
}  // namespace pitchkit
