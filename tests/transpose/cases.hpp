// What the CPU and GPU tests share. A back end is a type with `space`, and `Buffer`: bytes in that space that are made
// from, and turned back into, a host vector.
#pragma once

#include <algorithm>
#include <numeric>
#include <pitchkit/memory/interleave.hpp>
#include <pitchkit/memory/transpose.hpp>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/trials.hpp"

namespace transpose_tests {

namespace pk = pitchkit;
using ByteVector = std::vector<std::uint8_t>;
template <int Size>
using Bytes = pk::Vec<std::uint8_t, Size>;

inline ByteVector random_bytes(std::int64_t count) {
  static std::mt19937_64 random(1);
  ByteVector bytes(count);
  std::uint64_t bits = 0;
  for (std::int64_t i = 0; i < count; ++i, bits >>= 8) {
    if (i % 8 == 0) bits = random();
    bytes[i] = static_cast<std::uint8_t>(bits);
  }
  return bytes;
}

/// Where an array lies in a buffer that ends with its last element. In units of the element's alignment.
struct Placement {
  int offset = 0;
  int gap = 0;           ///< after each row, slice and so on
  int row_multiple = 1;  ///< of which the row pitch is one
};

template <class T, int N>
struct Placed {
  Placed(const pk::Extent<N>& extent, Placement placement) : first(placement.offset * alignof(T)), layout{extent} {
    std::int64_t stride = sizeof(T);
    for (int axis = N - 1; axis >= 0; --axis) {
      layout.stride[axis] = stride;
      stride = pk::detail::round_up((stride * extent[axis]) + (placement.gap * std::int64_t{alignof(T)}),
                                    placement.row_multiple * alignof(T));
    }
    bytes = random_bytes(first + pk::span_bytes(layout));
  }

  template <pk::Space S>
  pk::View<T, N, S> in(std::uint8_t* buffer) const {
    return pk::View<T, N, S>::unchecked(reinterpret_cast<T*>(buffer + first), layout);
  }

  std::int64_t first;
  pk::Layout<N> layout;
  ByteVector bytes;
};

/// Calls `visit(index)` with each index of `extent`, an array of `N`.
template <int N, class Visit>
void for_each_index(const pk::Extent<N>& extent, Visit visit) {
  std::array<std::int64_t, N> index{};
  for (std::int64_t left = pk::element_count(extent); left > 0; --left) {
    visit(index);
    for (int axis = N - 1; axis >= 0 && ++index[axis] == extent[axis]; --axis) index[axis] = 0;
  }
}

/// Requires that `operation(src, dst)` leaves `expected` in the destination's whole buffer, gaps included.
template <class BackEnd, class Src, class Dst, class Operation>
void require_result(const Src& src, const Dst& dst, const ByteVector& expected, Operation operation) {
  typename BackEnd::Buffer from(src.bytes);
  typename BackEnd::Buffer to(dst.bytes);
  operation(src.template in<BackEnd::space>(from.data()), dst.template in<BackEnd::space>(to.data()));
  const ByteVector got = to.bytes();
  const auto first_wrong_byte = std::mismatch(got.begin(), got.end(), expected.begin()).first - got.begin();
  REQUIRE(first_wrong_byte == std::ssize(expected));
}

/// Requires that `operation` is the permutation `order`, as moving one element at a time defines it.
template <class BackEnd, class T, int N, class Operation>
void require_permutes(const std::array<int, std::size_t{N}>& order, const pk::Extent<N>& extent, Placement from,
                      Placement to, Operation operation) {
  CAPTURE(sizeof(T), extent, order, from.offset, from.gap, to.offset, to.gap);
  pk::Extent<N> permuted;
  for (int axis = 0; axis < N; ++axis) permuted[axis] = extent[order[axis]];
  const Placed<T, N> src(extent, from);
  const Placed<T, N> dst(permuted, to);
  ByteVector expected = dst.bytes;
  for_each_index(permuted, [&](const auto& index) {
    std::int64_t src_byte = src.first;
    std::int64_t dst_byte = dst.first;
    for (int axis = 0; axis < N; ++axis) {
      src_byte += index[axis] * src.layout.stride[order[axis]];
      dst_byte += index[axis] * dst.layout.stride[axis];
    }
    std::memcpy(&expected[dst_byte], &src.bytes[src_byte], sizeof(T));
  });
  require_result<BackEnd>(src, dst, expected, operation);
}

template <class BackEnd, class T>
void require_transposes(pk::Extent<2> extent, Placement from = {}, Placement to = {}) {
  require_permutes<BackEnd, T, 2>({1, 0}, extent, from, to, pk::Transpose{});
  // On the GPU, a small matrix takes the kernel of large ones only in a batch.
  if (pk::gpu_can_access(BackEnd::space) && pk::element_count(extent) < 300'000) {
    require_permutes<BackEnd, T, 3>({0, 2, 1}, pk::shape(2, extent.height, extent.width), from, to, pk::Transpose{});
  }
}

inline Placement random_placement(std::mt19937& random) {
  if (random() % 3 == 0) return {.row_multiple = random() % 2 == 0 ? 1 : 32};
  return {.offset = static_cast<int>(random() % 17), .gap = static_cast<int>(random() % 6)};
}

template <class BackEnd, class T>
void check_element_type() {
  require_transposes<BackEnd, T>({.width = 3, .height = 2});
  require_transposes<BackEnd, T>({.width = 33, .height = 65});
  require_transposes<BackEnd, T>({.width = 259, .height = 1031}, {.row_multiple = 32}, {.row_multiple = 32});
  require_transposes<BackEnd, T>({.width = 131, .height = 1031}, {.offset = 1}, {.offset = 3});
  constexpr std::int64_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 16, 31, 63, 64, 65, 67, 127, 128, 129, 132, 257, 515};
  std::mt19937 random(sizeof(T));
  for (int round = 0; round < 60; ++round) {
    if (skips_trial()) continue;
    const pk::Extent<2> extent{.width = sizes[random() % std::size(sizes)],
                               .height = sizes[random() % std::size(sizes)]};
    const Placement from = random_placement(random);
    require_transposes<BackEnd, T>(extent, from, random_placement(random));
  }
}

template <class BackEnd>
void check_misalignment() {
  for (int offset = 0; offset <= 16; ++offset) {
    for (const auto extent : {pk::shape(8, 17), pk::shape(140, 150)}) {
      require_transposes<BackEnd, std::uint8_t>(extent, {.offset = offset, .row_multiple = 128}, {.row_multiple = 128});
      require_transposes<BackEnd, std::uint8_t>(extent, {.row_multiple = 128}, {.offset = offset, .row_multiple = 128});
      require_transposes<BackEnd, std::uint8_t>(extent, {.offset = offset}, {.offset = 16 - offset});
    }
  }
}

template <class BackEnd>
void check_grid_limits() {
  for (const auto extent : {pk::shape(3'000'000, 3), pk::shape(1'108'992, 4), pk::shape(5, 8'400'000)}) {
    require_transposes<BackEnd, std::uint8_t>(extent);
  }
  require_transposes<BackEnd, std::uint8_t>({.width = 4, .height = 1'108'992}, {.gap = 4}, {});
  require_permutes<BackEnd, std::uint8_t, 3>({0, 2, 1}, pk::shape(65'536, 5, 6), {}, {}, pk::Transpose{});
  require_permutes<BackEnd, std::uint8_t, 3>({0, 2, 1}, pk::shape(65'536, 2, 3), {}, {}, pk::Transpose{});
}

template <class BackEnd, class T, int N>
void require_permutes(const std::array<int, std::size_t{N}>& order, const pk::Extent<N>& extent, Placement from,
                      Placement to) {
  require_permutes<BackEnd, T, N>(order, extent, from, to, [&](auto src, auto dst) { pk::permute(order, src, dst); });
}

template <class BackEnd, class T>
void check_every_order() {
  constexpr std::int64_t sizes[] = {1, 2, 3, 4, 9, 37};
  std::mt19937 random(4);
  std::array order{0, 1, 2, 3};
  do {
    for (int round = 0; round < 6; ++round) {
      if (skips_trial()) continue;
      pk::Extent<4> extent;
      for (int axis = 0; axis < 4; ++axis) extent[axis] = sizes[random() % std::size(sizes)];
      const Placement from = round < 2 ? Placement{} : random_placement(random);
      require_permutes<BackEnd, T, 4>(order, extent, from, round < 2 ? Placement{} : random_placement(random));
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

template <class BackEnd>
void check_lowest_and_high_ranks() {
  require_permutes<BackEnd, float, 1>({0}, pk::shape(100), {}, {.offset = 1});
  require_permutes<BackEnd, float, 8>({7, 6, 5, 4, 3, 2, 1, 0}, pk::shape(5, 2, 3, 2, 2, 3, 2, 6), {}, {.gap = 1});
}

template <class BackEnd, class P>
void check_interleaving() {
  constexpr int channels = pk::channels_v<P>;
  std::mt19937 random(channels);
  for (const std::int64_t width : {1, 2, 5, 64, 127, 512, 513, 519, 1030, 17'000}) {
    for (int round = 0; round < 4; ++round) {
      if (skips_trial()) continue;
      Placed<P, 3> pixels(pk::shape(2, 3, width), random_placement(random));
      Placed<pk::scalar_t<P>, 4> planes(pk::shape(2, channels, 3, width), random_placement(random));
      CAPTURE(sizeof(P), channels, width, round);
      ByteVector expected_pixels = pixels.bytes;
      ByteVector expected_planes = planes.bytes;
      for_each_index(planes.layout.extent, [&](const auto& index) {
        const auto [n, c, y, x] = index;
        const auto in_pixels = [&](ByteVector& bytes, auto... at) {
          return &pixels.template in<pk::Space::host>(bytes.data())(at...);
        };
        const auto in_planes = [&](ByteVector& bytes, auto... at) {
          return &planes.template in<pk::Space::host>(bytes.data())(at...);
        };
        constexpr std::size_t size = sizeof(pk::scalar_t<P>);
        std::memcpy(in_planes(expected_planes, n, c, y, x), &pk::channel(*in_pixels(pixels.bytes, n, y, x), c), size);
        std::memcpy(&pk::channel(*in_pixels(expected_pixels, n, y, x), c), in_planes(planes.bytes, n, c, y, x), size);
      });
      require_result<BackEnd>(pixels, planes, expected_planes, [](auto src, auto dst) { pk::deinterleave(src, dst); });
      require_result<BackEnd>(planes, pixels, expected_pixels, [](auto src, auto dst) { pk::interleave(src, dst); });
    }
  }
}

template <class BackEnd>
void check_aliasing() {
  const Placed<std::uint8_t, 2> placed({.width = 80, .height = 40}, {});
  typename BackEnd::Buffer buffer(placed.bytes);
  const auto image = placed.in<BackEnd::space>(buffer.data());
  const auto left = image.roi({.width = 40});
  CHECK_THROWS_AS(pk::transpose(left, left), pk::ShapeError);
  CHECK_THROWS_WITH(pk::transpose(left, image.roi({.x = 1, .width = 40})), ContainsSubstring("overlaps"));
  CHECK(buffer.bytes() == placed.bytes);

  ByteVector expected = placed.bytes;
  for_each_index(left.extent(), [&](auto at) { expected[(80 * at[0]) + 40 + at[1]] = expected[(80 * at[1]) + at[0]]; });
  pk::transpose(left, image.roi({.x = 40}));
  CHECK(buffer.bytes() == expected);
}

template <class BackEnd>
void check_every_element_type() {
  check_element_type<BackEnd, std::uint8_t>();
  check_element_type<BackEnd, std::uint16_t>();
  check_element_type<BackEnd, pk::Rgb8>();
  check_element_type<BackEnd, pk::Rgba8>();
  check_element_type<BackEnd, float>();
  check_element_type<BackEnd, pk::Vec<std::uint16_t, 3>>();
  check_element_type<BackEnd, Bytes<7>>();
  check_element_type<BackEnd, double>();
  check_element_type<BackEnd, float3>();
  check_element_type<BackEnd, float4>();
  check_element_type<BackEnd, Bytes<21>>();
  check_element_type<BackEnd, pk::Vec<double, 3>>();
}

template <class BackEnd>
void check_every_interleaving() {
  check_interleaving<BackEnd, Bytes<2>>();
  check_interleaving<BackEnd, pk::Rgb8>();
  check_interleaving<BackEnd, uchar4>();
  check_interleaving<BackEnd, Bytes<5>>();
  check_interleaving<BackEnd, pk::Vec<std::uint16_t, 3>>();
  check_interleaving<BackEnd, float3>();
  check_interleaving<BackEnd, double2>();
}

}  // namespace transpose_tests
