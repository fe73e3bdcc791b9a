// What a filter sees outside the image.
#pragma once

#include <pitchkit/core/saturate.hpp>
#include <pitchkit/core/tuple.hpp>

namespace pitchkit {

/// A rule for the pixels outside an image, with OpenCV's meanings. It holds at any distance and for any size.
class Border {
 public:
  enum class Mode : std::uint8_t { reflect101, reflect, replicate, wrap, constant };

  /// The default, `reflect101`.
  constexpr Border() = default;

  /// `cb|abcd|cb`
  static PITCHKIT_HOST_DEVICE constexpr Border reflect101() { return Border(Mode::reflect101); }
  /// `ba|abcd|dc`
  static PITCHKIT_HOST_DEVICE constexpr Border reflect() { return Border(Mode::reflect); }
  /// `aa|abcd|dd`
  static PITCHKIT_HOST_DEVICE constexpr Border replicate() { return Border(Mode::replicate); }
  /// `cd|abcd|ab`
  static PITCHKIT_HOST_DEVICE constexpr Border wrap() { return Border(Mode::wrap); }

  /// `vv|abcd|vv`. A scalar stands for every channel; a pixel of up to four channels gives each its own value.
  template <Pixel P = double>
  static PITCHKIT_HOST_DEVICE Border constant(const P& value = 0) {
    static_assert(channels_v<P> <= max_channels, "a constant border has at most four different channels");
    Border border(Mode::constant);
    for (int c = 0; c < max_channels; ++c) {
      border.value_[c] = detail::convert_scalar<double>(channel(value, detail::min(c, channels_v<P> - 1)));
    }
    return border;
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE constexpr Mode mode() const { return mode_; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE constexpr bool is_constant() const { return mode_ == Mode::constant; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE constexpr bool wraps() const { return mode_ == Mode::wrap; }

  /// The constant as a `P`, saturated if that is an integer. A type without `PixelTraits` is value-initialised.
  template <class P>
  [[nodiscard]] PITCHKIT_HOST_DEVICE P value() const {
    if constexpr (Pixel<P>) {
      return make_pixel<P>(
          [&](int c) { return detail::convert_scalar<scalar_t<P>>(value_[detail::min(c, max_channels - 1)]); });
    } else if constexpr (detail::AnyTuple<P>) {
      return values(std::type_identity<P>{});
    } else {
      return P{};
    }
  }

  /// The position in `[0, size)` whose pixel stands at position `i`. For a constant border, the nearest one.
  template <std::signed_integral I>
  [[nodiscard]] PITCHKIT_HOST_DEVICE constexpr I index(I i, std::type_identity_t<I> size) const {
    if (contains(i, size)) return i;
    if (mode_ == Mode::replicate || mode_ == Mode::constant || size == 1) return i < 0 ? 0 : size - 1;
    const I repeats_edge = mode_ == Mode::reflect ? 1 : 0;
    const I period = wraps() ? size : 2 * (size - 1 + repeats_edge);
    if (i < -period || (i >= period && i - period >= period)) i %= period;  // rare, and slow on a GPU
    if (i < 0) i += period;
    if (i >= period) i -= period;
    return i < size ? i : period - repeats_edge - i;
  }

  /// Whether position `i` lies in `[0, size)`.
  template <std::signed_integral I>
  static PITCHKIT_HOST_DEVICE constexpr bool contains(I i, std::type_identity_t<I> size) {
    return static_cast<std::make_unsigned_t<I>>(i) < static_cast<std::make_unsigned_t<I>>(size);
  }

 private:
  static constexpr int max_channels = 4;

  PITCHKIT_HOST_DEVICE constexpr explicit Border(Mode mode) : mode_(mode) {}

  template <class... Members>
  [[nodiscard]] PITCHKIT_HOST_DEVICE Tuple<Members...> values(std::type_identity<Tuple<Members...>> /*tuple*/) const {
    return pitchkit::tuple_of(value<Members>()...);
  }

  double value_[max_channels]{};
  Mode mode_ = Mode::reflect101;
};

}  // namespace pitchkit
