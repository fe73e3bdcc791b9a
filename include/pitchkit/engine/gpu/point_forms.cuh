// Point ops on a lane's run of pixels: pixel by pixel, or in a packed form that gives the same result.
#pragma once

#include <pitchkit/engine/gpu/packed_rows.cuh>
#include <pitchkit/stages/fork.hpp>
#include <pitchkit/stages/magnitude.hpp>
#include <pitchkit/stages/saturate.hpp>

namespace pitchkit::detail::gpu {

/// The row that several rows make together.
template <int Pixels, class... Rows>
PITCHKIT_DEVICE auto joint_row(const Rows&... rows) {
  if constexpr (sizeof...(Rows) == 1) {
    return (rows, ...);
  } else {
    return make_run<Pixels>([&](int i) { return pitchkit::tuple_of(rows[i]...); });
  }
}

template <int Pixels, class Op, class Row>
PITCHKIT_DEVICE auto apply_point(const Op& op, const Row& row) {
  Op::Invocation::require_on_gpu();
  return make_run<Pixels>([&](int i) { return op(row[i]); });
}

/// Goes from halves to floats without the integers between.
template <int Pixels, class In, class Out, int Channels>
PITCHKIT_DEVICE auto apply_point(const MapOp<In, Out, Magnitude>& /*op*/,
                                 const HalfRow<In, Gradient<HalfPair>, Pixels, Channels>& row) {
  return make_run<Pixels>([&](int i) {
    return Magnitude::of<Out, false>([&](int c) {
      const Gradient<float> gradient = row.sample(i, c, [](__half value) { return __half2float(value); });
      return Vec<float, 2>{gradient.x, gradient.y};
    });
  });
}

/// Rounds, clamps and packs two floats an instruction.
template <int Pixels, class In, class Out, class T, class Row>
  requires(std::same_as<scalar_t<In>, float> && std::same_as<scalar_t<Out>, std::uint8_t> &&
           Pixels * channels_v<In> % 4 == 0)
PITCHKIT_DEVICE auto apply_point(const MapOp<In, Out, Saturate<T>>& /*op*/, const Row& row) {
  const auto sample = [&](int s) {
    const In pixel = row[s / channels_v<In>];
    return channel(pixel, s % channels_v<In>);
  };
  PackedRun<Out, Pixels> packed;
  PITCHKIT_UNROLL
  for (int s = 0; s < packed.bytes; s += 4) {
    packed.words[s / 4] = saturated_bytes(sample(s), sample(s + 1), sample(s + 2), sample(s + 3));
  }
  return packed;
}

/// The point ops of a chain from `First` on.
template <int Pixels, int First = 0, class Ops, class Row>
PITCHKIT_DEVICE auto apply_points(const Ops& ops, const Row& row);

template <int Pixels, class In, class... Chains, class Row>
PITCHKIT_DEVICE auto apply_point(const ForkOp<In, Chains...>& op, const Row& row) {
  return unpack(op.branches,
                [&](const Chains&... ops) { return joint_row<Pixels>(apply_points<Pixels>(ops, row)...); });
}

template <int Pixels, int First, class Ops, class Row>
PITCHKIT_DEVICE auto apply_points(const Ops& ops, const Row& row) {
  if constexpr (First == tuple_size<Ops>) {
    return row;
  } else {
    return apply_points<Pixels, First + 1>(ops, apply_point<Pixels>(get<First>(ops), row));
  }
}

/// Plane `I` of `Count`'s share of a row of results, packed.
template <int I, int Count, int Pixels, class Row>
PITCHKIT_DEVICE auto plane_row(const Row& row) {
  if constexpr (Count == 1) {
    return pack(row);
  } else {
    return pack(make_run<Pixels>([&](int i) {
      const auto pixel = row[i];
      return part<I>(pixel);
    }));
  }
}

}  // namespace pitchkit::detail::gpu
