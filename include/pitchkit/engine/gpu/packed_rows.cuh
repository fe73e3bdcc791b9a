// Rows that keep two 8-bit pixels in a register, and the few instructions that convert between them.
//
// A *row* in the walk is any type with `value_type`, `operator[]` and an overload of `pack`. A lane's samples are
// numbered as they lie in memory. The rows here pair sample `s` with the one half a run further on, so that the
// neighbours of a pair are again a pair.
#pragma once

#include <cuda_fp16.h>

#include <pitchkit/primitives/lanes.cuh>
#include <pitchkit/stages/gradient.hpp>

namespace pitchkit::detail::gpu {

/// Two small integers as halves, with the arithmetic that ops use. It keeps a word rather than a `__half2`, which the
/// compiler would split into two registers wherever paths join.
struct HalfPair {
  HalfPair() = default;
  PITCHKIT_DEVICE explicit HalfPair(__half2 both) : bits(bit_cast<std::uint32_t>(both)) {}
  PITCHKIT_DEVICE explicit HalfPair(int both) : HalfPair(__float2half2_rn(static_cast<float>(both))) {}

  friend PITCHKIT_DEVICE HalfPair operator+(HalfPair a, HalfPair b) { return HalfPair(__hadd2(a.both(), b.both())); }
  friend PITCHKIT_DEVICE HalfPair operator-(HalfPair a, HalfPair b) { return HalfPair(__hsub2(a.both(), b.both())); }
  friend PITCHKIT_DEVICE HalfPair operator*(HalfPair a, HalfPair b) { return HalfPair(__hmul2(a.both(), b.both())); }

  [[nodiscard]] PITCHKIT_DEVICE __half2 both() const { return bit_cast<__half2>(bits); }
  [[nodiscard]] PITCHKIT_DEVICE __half half(bool high) const { return high ? __high2half(both()) : __low2half(both()); }

  std::uint32_t bits;
};

/// As a half, 0x64 above a byte is 1024 plus that byte.
inline constexpr std::uint32_t half_bias = 0x64006400;

/// 8-bit samples, each under a byte of `half_bias`.
template <class P, int Pixels>
struct BiasedRow {
  using value_type = P;
  static constexpr int pairs = Pixels * channels_v<P> / 2;

  PITCHKIT_DEVICE P operator[](int i) const {
    return make_pixel<P>([&](int c) {
      const int s = (i * channels_v<P>)+c;
      return static_cast<std::uint8_t>(words[s % pairs] >> (16 * (s / pairs)));
    });
  }

  std::uint32_t words[pairs];
};

template <class P, int Pixels>
PITCHKIT_DEVICE PackedRun<P, Pixels> pack(const BiasedRow<P, Pixels>& row) {
  constexpr int pairs = BiasedRow<P, Pixels>::pairs;
  // Samples `s` and `s + 1` in the low half, and their partners in the high half.
  const auto four = [&](int s) { return __byte_perm(row.words[s % pairs], row.words[(s % pairs) + 1], 0x6240); };
  PackedRun<P, Pixels> packed;
  PITCHKIT_UNROLL
  for (int s = 0; s < 2 * pairs; s += 4) {
    packed.words[s / 4] =
        __byte_perm(four(s), four(s + 2), (s < pairs ? 0x10 : 0x32) | (s + 2 < pairs ? 0x5400 : 0x7600));
  }
  return packed;
}

/// Derivatives of 8-bit pixels. `Value` is a `HalfPair` or a `Gradient` of them.
template <class P, class Value, int Pixels, int Channels>
struct HalfRow {
  using value_type = P;
  static constexpr int pairs = Pixels * Channels / 2;

  PITCHKIT_DEVICE P operator[](int i) const {
    P pixel;
    static_for<Channels>(
        [&](int c) { set_channel(pixel, c, sample(i, c, [](__half value) { return __half2int_rn(value); })); });
    return pixel;
  }

  /// Channel `c` of pixel `i`, with each half put through `convert`.
  template <class Convert>
  PITCHKIT_DEVICE auto sample(int i, int c, Convert convert) const {
    const int s = (i * Channels) + c;
    const auto one = [&](HalfPair pair) { return convert(pair.half(s >= pairs)); };
    if constexpr (std::same_as<Value, HalfPair>) {
      return one(values[s % pairs]);
    } else {
      return Gradient<decltype(convert(__half{}))>{one(values[s % pairs].x), one(values[s % pairs].y)};
    }
  }

  Run<Value, pairs> values;
};

template <class P, class Value, int Pixels, int Channels>
PITCHKIT_DEVICE PackedRun<P, Pixels> pack(const HalfRow<P, Value, Pixels, Channels>& row) {
  return pack(make_run<Pixels>([&](int i) { return row[i]; }));
}

/// Two 8-bit samples as the halves of a word, zero-extended.
template <class P, int Pixels>
PITCHKIT_DEVICE std::uint32_t sample_pair(const PackedRun<P, Pixels>& row, int low, int high) {
  if (low / 4 == high / 4) return __byte_perm(row.words[low / 4], 0, 0x4040 | (low % 4) | (high % 4 << 8));
  return __byte_perm(row.words[low / 4], row.words[high / 4], 0x0400 | (low % 4) | (high % 4 << 8)) & 0x00ff00ff;
}

template <class P, int Pixels>
PITCHKIT_DEVICE BiasedRow<P, Pixels> biased(const BiasedRow<P, Pixels>& row) {
  return row;
}

template <class P, int Pixels, template <class, int> class Row>
PITCHKIT_DEVICE BiasedRow<P, Pixels> biased(const Row<P, Pixels>& row) {
  const PackedRun<P, Pixels> packed = pack(row);
  BiasedRow<P, Pixels> result;
  PITCHKIT_UNROLL
  for (int s = 0; s < result.pairs; ++s) result.words[s] = sample_pair(packed, s, s + result.pairs) | half_bias;
  return result;
}

/// For each 16-bit lane of a `T`: the high half of `low`, under the low half of `high`.
template <class T>
PITCHKIT_DEVICE T straddle(const T& low, const T& high) {
  using Words = Run<std::uint32_t, sizeof(T) / 4>;
  return bit_cast<T>(make_run<sizeof(T) / 4>(
      [&](int i) { return __byte_perm(bit_cast<Words>(low)[i], bit_cast<Words>(high)[i], 0x5432); }));
}

/// The 8-bit pixels whose samples are the floats `sample(s)`, rounded, clamped and packed two an instruction.
template <class P, int Pixels, class Sample>
PITCHKIT_DEVICE PackedRun<P, Pixels> saturated_bytes(Sample sample) {
  PackedRun<P, Pixels> packed{};
  PITCHKIT_UNROLL
  for (int s = packed.bytes - 2; s >= 0; s -= 2) {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(packed.words[s / 4])
        : "r"(__float2int_rn(sample(s + 1))), "r"(__float2int_rn(sample(s))));
  }
  return packed;
}

}  // namespace pitchkit::detail::gpu
