// How a wide separable filter of 8-bit pixels is laid out on a block, and its taps as the tensor cores take them.
#pragma once

#include <optional>
#include <pitchkit/engine/tuning.hpp>
#include <pitchkit/stages/box.hpp>

namespace pitchkit::detail {

/// The rows of a band, and the side of the squares that warps take.
inline constexpr int band_rows = 32;

/// An odd number of 16 bytes, so that eight rows lie in different banks.
PITCHKIT_HOST_DEVICE constexpr int band_pitch(int line) { return line + 16; }

/// A strip of the image, which a block takes a band at a time. Widths are in samples.
struct BandShape {
  int left;     ///< the samples that are loaded before the strip's own; keeps the loads aligned
  int width;    ///< of the strip
  int line;     ///< the room for a row of it with its halo, and the threads of its block
  int x_steps;  ///< the squares that one square of results reads, along each axis
  int y_steps;

  [[nodiscard]] PITCHKIT_HOST_DEVICE int loaded() const { return width + ((x_steps - 1) * band_rows); }
  /// Bands of the source: those in use, and one on its way.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int slots() const { return y_steps + 1; }
  /// With two more bands for what the first pass hands to the second.
  [[nodiscard]] int shared_bytes() const { return (slots() + 2) * band_rows * band_pitch(line); }
};

/// The shape for rows of `samples`, if one fits `shared_bytes`. Whether one does is the same for all `samples`.
inline std::optional<BandShape> band_shape(const Reach& reach, int channels, std::int64_t samples, int shared_bytes) {
  if (max(reach.x * channels, reach.y) > band_tuning.max_reach) return std::nullopt;
  const int left = round_up(reach.x * channels, 16);
  const int halo = round_up(left + (reach.x * channels), band_rows);
  BandShape shape{left, 0, band_tuning.long_line, 1 + (halo / band_rows), 1 + ceil_div(2 * reach.y, band_rows)};
  if (halo <= band_tuning.short_line_halo || shape.shared_bytes() > shared_bytes) shape.line = band_tuning.short_line;
  if (halo >= shape.line || shape.shared_bytes() > shared_bytes) return std::nullopt;
  shape.width = static_cast<int>(round_up(ceil_div(samples, ceil_div(samples, shape.line - halo)), band_rows));
  return shape;
}

/// Integer taps, cut into planes of bytes. Each plane has a zero for every sample that its axis does not weigh.
struct BandTaps {
  static constexpr int most_planes = 2;
  static constexpr int most_steps = 1 + ceil_div((2 * band_tuning.max_reach) + 16, band_rows);
  /// The weight of the sample `k` after the first that a square's first result may read is `string[k + band_rows]`.
  using String = std::uint8_t[((most_steps + 1) * band_rows) + 16];

  alignas(4) String x[most_planes];
  alignas(4) String y[most_planes];
  int planes;
  int dropped_bytes;   ///< of a column's sum, which is rounded and then fits two bytes
  int fraction_bytes;  ///< of a row's sum
  float share;         ///< for a mean, what its sum is multiplied by; otherwise 0
};

/// Whether an op may have `band_taps`.
template <class Op>
concept ByteSum = std::same_as<typename Op::Fold, FixedPointSum> || WideByteMean<Op>;

/// The taps of a Gaussian or a mean of 8-bit pixels, if they fit the planes.
template <ByteSum Op>
std::optional<BandTaps> band_taps(const Op& op, const BandShape& shape) {
  constexpr int channels = channels_v<typename Op::In>;
  constexpr bool is_mean = WideByteMean<Op>;
  const bool sums_fit = is_mean ? op.taps.y.size() <= 257 && sums_exactly(op.taps) : op.taps.dropped_bits <= 8;
  if (!sums_fit) return std::nullopt;
  BandTaps taps{};
  taps.dropped_bytes = op.taps.dropped_bits / 8;
  taps.fraction_bytes = is_mean ? 0 : FixedPointSum::fraction_bits / 8;
  taps.share = is_mean ? mean_share(op.taps) : 0.0F;

  int all_bits = 0;
  // Taps that all end in a zero byte lose it, if their sums were to lose one.
  const auto cut = [&](const Taps& axis, BandTaps::String* planes, int first, int stride, int& dropped) {
    const std::span<const double> weights = axis.weights();
    const auto tap = [](double weight) { return is_mean ? 1 : static_cast<int>(weight); };
    int bits = 0;
    for (const double weight : weights) bits |= tap(weight);
    const int shift = dropped > 0 && bits % 256 == 0 ? 8 : 0;
    dropped -= shift / 8;
    all_bits |= bits >> shift;
    for (int at = band_rows + first; const double weight : weights) {
      const int value = tap(weight) >> shift;
      planes[0][at] = static_cast<std::uint8_t>(value);
      planes[1][at] = static_cast<std::uint8_t>(value >> 8);
      at += stride;
    }
  };
  cut(op.taps.y, taps.y, 0, 1, taps.dropped_bytes);
  cut(op.taps.x, taps.x, shape.left - (op.taps.x.radius() * channels), channels, taps.fraction_bytes);
  taps.planes = all_bits < 256 ? 1 : 2;
  return all_bits < 65536 ? std::optional(taps) : std::nullopt;
}

}  // namespace pitchkit::detail
