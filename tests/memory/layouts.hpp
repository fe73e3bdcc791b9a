// Seeded random layouts in byte buffers, and element-by-element references for what works on them.
#pragma once

#include <cstring>
#include <pitchkit/memory/padding.hpp>
#include <random>
#include <vector>

namespace pk = pitchkit;

namespace layouts {

using Buffer = std::vector<std::byte>;

/// Where a view lies in a buffer of `bytes`.
template <class T, int N>
struct Placement {
  pk::Layout<N> layout;
  std::int64_t start = 0;
  std::int64_t bytes = 0;

  template <pk::Space S = pk::Space::host>
  [[nodiscard]] pk::View<T, N, S> in(std::byte* buffer) const {
    return pk::View<T, N, S>::unchecked(reinterpret_cast<T*>(buffer + start), layout);
  }

  /// The position in the buffer of the `index`th element.
  [[nodiscard]] std::int64_t offset(std::int64_t index) const {
    std::int64_t sum = start;
    for (int axis = N - 1; axis >= 0; index /= layout.extent[axis--]) {
      sum += index % layout.extent[axis] * layout.stride[axis];
    }
    return sum;
  }
};

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }

  Buffer bytes(std::int64_t count) {
    Buffer buffer(count);
    for (std::int64_t i = 0; i < count; i += 8) {
      const std::uint64_t bits = engine_();
      std::memcpy(&buffer[i], &bits, pk::detail::min<std::int64_t>(8, count - i));
    }
    return buffer;
  }

  template <int N>
  pk::Extent<N> extent(std::int64_t most_width, std::int64_t most_other) {
    pk::Extent<N> sizes;
    for (int axis = 0; axis < N; ++axis) sizes[axis] = between(1, axis == N - 1 ? most_width : most_other);
    if (between(0, 3) == 0) sizes.width = pk::detail::round_up(sizes.width, 16);
    return sizes;
  }

  /// Each axis is gapless, or padded by a few bytes, to 16 bytes, or by whole rows.
  template <class T, int N>
  Placement<T, N> placement(const pk::Extent<N>& extent) {
    constexpr std::int64_t unit = alignof(T);
    const bool is_aligned = between(0, 2) == 0;
    Placement<T, N> place{{extent}, is_aligned ? 16 : between(0, 20) * unit};
    place.layout.stride[N - 1] = sizeof(T);
    for (int axis = N - 2; axis >= 0; --axis) {
      const std::int64_t inner = place.layout.stride[axis + 1];
      const std::int64_t gaps[] = {0, 0, between(1, 9) * unit, between(1, 2) * inner};
      const std::int64_t stride = (inner * extent[axis + 1]) + gaps[between(0, 3)];
      place.layout.stride[axis] = pk::detail::round_up(stride, is_aligned ? 16 : 1);
    }
    place.bytes = place.start + pk::span_bytes(place.layout) + (between(0, 1) * 40);
    return place;
  }

  /// Crops and margins that may be wider than the source, with any border.
  template <int N>
  pk::Padding padding(const pk::Extent<N>& extent) {
    const pk::Border borders[] = {pk::Border::reflect101(), pk::Border::reflect(), pk::Border::replicate(),
                                  pk::Border::wrap(), pk::Border::constant(pk::Rgb8{11, 22, 33})};
    const auto side = [&](int inner, int most) { return inner < N ? between(-extent[N - 1 - inner] / 2, most) : 0; };
    return {{}, side(0, 40), side(0, 40), side(1, 7), side(1, 7), side(2, 2), side(2, 2), borders[between(0, 4)]};
  }

 private:
  std::mt19937_64 engine_;
};

/// A source and a destination in buffers of random bytes.
template <class T, int N>
struct Operands {
  Operands(Random& random, const pk::Extent<N>& src_extent, const pk::Extent<N>& dst_extent)
      : from(random.placement<T>(src_extent)),
        to(random.placement<T>(dst_extent)),
        src(random.bytes(from.bytes)),
        dst(random.bytes(to.bytes)) {}

  Operands(Random& random, const pk::Extent<N>& extent) : Operands(random, extent, extent) {}

  /// What `dst` must become if its `index`th element is set to `*element(index)`, for each.
  template <class Element>
  [[nodiscard]] Buffer written(Element element) const {
    Buffer result = dst;
    for (std::int64_t index = 0; index < pk::element_count(to.layout.extent); ++index) {
      std::memcpy(&result[to.offset(index)], element(index), sizeof(T));
    }
    return result;
  }

  [[nodiscard]] Buffer copied() const {
    return written([&](std::int64_t index) { return &src[from.offset(index)]; });
  }

  [[nodiscard]] Buffer filled(const T& value) const {
    return written([&](std::int64_t /*index*/) { return &value; });
  }

  [[nodiscard]] Buffer padded(const pk::Padding& padding) const {
    const T constant = padding.border.value<T>();
    const std::int64_t before[] = {padding.left, padding.top, padding.front};
    return written([&](std::int64_t index) -> const void* {
      std::int64_t offset = from.start;
      for (int axis = N - 1; axis >= 0; index /= to.layout.extent[axis--]) {
        const std::int64_t size = from.layout.extent[axis];
        const std::int64_t at = (index % to.layout.extent[axis]) - (axis < N - 3 ? 0 : before[N - 1 - axis]);
        if (padding.border.is_constant() && (at < 0 || at >= size)) return &constant;
        offset += padding.border.index(at, size) * from.layout.stride[axis];
      }
      return &src[offset];
    });
  }

  auto src_view() { return from.in(src.data()); }
  auto dst_view() { return to.in(dst.data()); }

  Placement<T, N> from;
  Placement<T, N> to;
  Buffer src;
  Buffer dst;
};

}  // namespace layouts
