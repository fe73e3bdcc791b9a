// sum, min_max, max_abs_diff and histogram. CUB's flat sum, which is given the padding too, stands for the rate at
// which the GPU can read.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <pitchkit/interop/histogram.cuh>
#include <pitchkit/interop/reduce.cuh>
#include <pitchkit/memory/clone.hpp>

#include "bench/peers.hpp"

namespace bench {
namespace {

using Byte = std::uint8_t;

/// Room for any peer's scratch and results.
struct Workspace {
  static constexpr std::size_t bytes = std::size_t{64} << 20;
  pk::DeviceArray<Byte, 1> scratch{pk::shape(bytes)};
  pk::DeviceArray<double, 1> results{pk::shape(256)};

  template <class T>
  T* result(int index = 0) {
    return reinterpret_cast<T*>(results.data() + index);
  }
};

template <class T>
void time_flat_read(Trial& trial, const Ring<T, 2>& in, Workspace& room) {
  const auto words = static_cast<int>((pk::span_bytes(in[0].layout()) - 16) / 4);
  trial.peer("CUB, flat sum of words", [&](int i) {
    std::size_t bytes = Workspace::bytes;
    const auto* first = pk::detail::add_bytes(in[i].data(), -reinterpret_cast<std::intptr_t>(in[i].data()) & 15);
    check(cub::DeviceReduce::Sum(room.scratch.data(), bytes, reinterpret_cast<const unsigned*>(first),
                                 room.result<unsigned>(), words, stream()));
  });
}

template <class T>
T first_of(const pk::DeviceArray<T, 1>& result) {
  return pk::to_host(result)(0);
}

template <class T>
void sum_of(Trial& trial, RingLayout layout) {
  using Total = std::conditional_t<std::integral<T>, std::uint64_t, double>;
  const Ring<T, 2> in(trial.size(), layout);
  pk::DeviceArray<Total, 1> total(pk::shape(1));
  trial.ours(
      in.bytes(), [&](int i) { pk::sum(in[i], total, stream()); },
      [&] {  // floats in [1, 2) add up exactly in doubles
        Total expected = 0;
        for (const T value : pk::to_host(in[0])) expected += value;
        return first_of(total) == expected;
      });
  Workspace room;
  time_flat_read(trial, in, room);
#ifdef PITCHKIT_HAVE_NPP
  trial.peer("NPP", [&](int i) {
    const auto npp = pk::get<std::integral<T> ? 0 : 1>(pk::tuple_of(&nppiSum_8u_C1R_Ctx, &nppiSum_32f_C1R_Ctx));
    check(npp(in[i].data(), in.step(), npp_size(trial.size()), room.scratch.data(), room.result<double>(),
              npp_context()));
  });
#endif
}

template <class T>
void min_max_of(Trial& trial) {
  const Ring<T, 2> in(trial.size());
  pk::DeviceArray<pk::MinMax<T>, 1> range(pk::shape(1));
  trial.ours(
      in.bytes(), [&](int i) { pk::min_max(in[i], range, stream()); },
      [&] {
        pk::MinMax<T> expected{pk::detail::highest<T>, 0};
        for (const T value : pk::to_host(in[0]))
          expected = {std::min(expected.min, value), std::max(expected.max, value)};
        return first_of(range).min == expected.min && first_of(range).max == expected.max;
      });
  Workspace room;
  time_flat_read(trial, in, room);
#ifdef PITCHKIT_HAVE_NPP
  trial.peer("NPP", [&](int i) {
    const auto npp = pk::get<std::integral<T> ? 0 : 1>(pk::tuple_of(&nppiMinMax_8u_C1R_Ctx, &nppiMinMax_32f_C1R_Ctx));
    check(npp(in[i].data(), in.step(), npp_size(trial.size()), room.result<T>(0), room.result<T>(1),
              room.scratch.data(), npp_context()));
  });
#endif
}

template <class T>
void max_abs_diff_of(Trial& trial) {
  const Ring<T, 2> a(trial.size());
  const Ring<T, 2> b(trial.size());
  pk::DeviceArray<T, 1> most(pk::shape(1));
  trial.ours(
      a.bytes() + b.bytes(), [&](int i) { pk::max_abs_diff(a[i], b[i], most, stream()); },
      [&] {
        const auto left = pk::to_host(a[0]);
        const auto right = pk::to_host(b[0]);
        T expected = 0;
        for (std::int64_t i = 0; i < left.size(); ++i) {
          expected = std::max(expected, static_cast<T>(std::abs(left.data()[i] - right.data()[i])));
        }
        return first_of(most) == expected;
      });
#ifdef PITCHKIT_HAVE_NPP
  Workspace room;
  trial.peer("NPP", [&](int i) {
    const auto npp =
        pk::get<std::integral<T> ? 0 : 1>(pk::tuple_of(&nppiNormDiff_Inf_8u_C1R_Ctx, &nppiNormDiff_Inf_32f_C1R_Ctx));
    check(npp(a[i].data(), a.step(), b[i].data(), b.step(), npp_size(trial.size()), room.result<double>(),
              room.scratch.data(), npp_context()));
  });
#endif
}

/// 256 bins over all of the ring's values.
template <class T>
void histogram_of(Trial& trial) {
  using Level = decltype(+T{});
  constexpr Level low = std::integral<T> ? 0 : 1;
  constexpr Level high = std::integral<T> ? 256 : 2;
  const Ring<T, 2> in(trial.size());
  pk::DeviceArray<std::uint64_t, 1> counts(pk::shape(256));
  trial.ours(
      in.bytes(), [&](int i) { pk::histogram({.low = low, .high = high}, in[i], counts, stream()); },
      [&] {
        std::uint64_t expected[256]{};
        for (const T value : pk::to_host(in[0])) ++expected[static_cast<int>((value - low) * (256 / (high - low)))];
        const auto got = pk::to_host(counts);
        return std::equal(got.begin(), got.end(), expected);
      });
  Workspace room;
  time_flat_read(trial, in, room);
  trial.peer("CUB", [&](int i) {
    std::size_t bytes = Workspace::bytes;
    check(cub::DeviceHistogram::HistogramEven(room.scratch.data(), bytes, in[i].data(), room.result<unsigned>(), 257,
                                              low, high, static_cast<int>(trial.size().width),
                                              static_cast<int>(trial.size().height), in[i].pitch(), stream()));
  });
}

const Row rows[] = {
    {"reduce: sum u8", [](Trial& trial) { sum_of<Byte>(trial, {}); }},
    {"reduce: sum f32", [](Trial& trial) { sum_of<float>(trial, {}); }},
    {"reduce: sum u8, unaligned ROI", [](Trial& trial) { sum_of<Byte>(trial, {.x_offset = 3}); }, {.sizes = {huge}}},
    {"reduce: min_max u8", min_max_of<Byte>},
    {"reduce: min_max f32", min_max_of<float>},
    {"reduce: max_abs_diff u8", max_abs_diff_of<Byte>},
    {"reduce: max_abs_diff f32", max_abs_diff_of<float>},
    {"reduce: histogram u8", histogram_of<Byte>},
    {"reduce: histogram f32", histogram_of<float>},
};

}  // namespace
}  // namespace bench
