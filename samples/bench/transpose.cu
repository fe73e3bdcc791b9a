// Rows for transpose, permute, interleave and deinterleave.
#include <algorithm>
#include <pitchkit/memory/host_array.hpp>
#include <pitchkit/memory/interleave.hpp>
#include <pitchkit/memory/transpose.hpp>

#include "bench/checks.cuh"
#include "bench/peers.hpp"

namespace {

using bench::Ring;
using bench::RingLayout;
using bench::Trial;
using std::uint16_t;
using std::uint8_t;

template <class T, int N>
struct IsPermutation {
  pk::DeviceView<T, N> src;
  pk::DeviceView<T, N> dst;
  std::int64_t src_stride[3]{};  ///< along the destination's x, y and z

  __device__ bool operator()(pk::Index at) const {
    const auto element = [&](const T* first, const std::int64_t* stride) {
      return *pk::detail::add_bytes(first, (at.x * stride[0]) + (at.y * stride[1]) + (at.z * stride[2]));
    };
    const std::int64_t dst_stride[] = {sizeof(T), dst.pitch(), dst.layout().stride[0]};
    return bench::same_bytes(element(src.data(), src_stride), element(dst.data(), dst_stride));
  }
};

template <class T, int N>
bool is_permutation(const pk::AxisOrder<N>& order, pk::DeviceView<T, N> src, pk::DeviceView<T, N> dst) {
  IsPermutation<T, N> holds{src, dst};
  for (int axis = 0; axis < N; ++axis) holds.src_stride[N - 1 - axis] = src.layout().stride[order[axis]];
  return bench::all_of(dst.extent(), holds);
}

template <class T>
void add_transposing_peers([[maybe_unused]] Trial& trial, [[maybe_unused]] const Ring<T, 2>& in,
                           [[maybe_unused]] const Ring<T, 2>& out) {
#ifdef PITCHKIT_HAVE_NPP
  const auto npp = [&]<class S, class... Rest>(NppStatus (*call)(const S*, Rest...)) {
    trial.peer("NPP", [&](int i) {
      bench::check(call(reinterpret_cast<S*>(in[i].data()), in.step(), reinterpret_cast<S*>(out[i].data()), out.step(),
                        bench::npp_size(in[i].extent()), bench::npp_context()));
    });
  };
  if constexpr (sizeof(T) == 1) npp(nppiTranspose_8u_C1R_Ctx);
  if constexpr (sizeof(T) == 2) npp(nppiTranspose_16u_C1R_Ctx);
  if constexpr (sizeof(T) == 3) npp(nppiTranspose_8u_C3R_Ctx);
  if constexpr (sizeof(T) == 4) npp(nppiTranspose_32f_C1R_Ctx);
  if constexpr (sizeof(T) == 8) npp(nppiTranspose_16u_C4R_Ctx);
  if constexpr (sizeof(T) == 16) npp(nppiTranspose_32f_C4R_Ctx);
#endif
#ifdef PITCHKIT_HAVE_CUBLAS
  if constexpr (std::floating_point<T>) {
    const T one = 1;
    const T zero = 0;
    const int lead = out.step() / sizeof(T);
    const auto geam = std::get<std::same_as<T, double>>(std::pair(&cublasSgeam, &cublasDgeam));
    trial.peer("cuBLAS", [&](int i) {
      bench::check(geam(bench::cublas(), CUBLAS_OP_T, CUBLAS_OP_N, in[i].extent().height, in[i].extent().width, &one,
                        in[i].data(), in.step() / sizeof(T), &zero, out[i].data(), lead, out[i].data(), lead));
    });
  }
#endif
}

template <class T>
auto transposing(RingLayout layout = {}) {
  return [=](Trial& trial) {
    const Ring<T, 2> in(trial.size(), layout);
    const Ring<T, 2> out(pk::transposed(trial.size()), layout);
    trial.ours(
        2 * in.bytes(), [&](int i) { pk::transpose(in[i], out[i], bench::stream()); },
        [&] { return is_permutation({1, 0}, in[0], out[0]); });
    add_transposing_peers(trial, in, out);
  };
}

template <class T>
auto permuting(const pk::AxisOrder<3>& order, pk::Extent<3> extent) {
  return [=](Trial& trial) {
    const Ring<T, 3> in(extent, {.packed = true});
    const Ring<T, 3> out(pk::permuted(order, extent), {.packed = true});
    trial.ours(
        2 * in.bytes(), [&](int i) { pk::permute(order, in[i], out[i], bench::stream()); },
        [&] { return is_permutation(order, in[0], out[0]); });
  };
}

template <class T, bool ToPlanes>
auto interleaving(RingLayout layout = {}) {
  return [=](Trial& trial) {
    const Ring<pk::Vec<T, 3>, 2> pixels(trial.size(), layout);
    const Ring<T, 3> planes(pk::planar(trial.size(), 3), layout);
    const auto call = [&](int i) {
      ToPlanes ? pk::deinterleave(pixels[i], planes[i], bench::stream())
               : pk::interleave(planes[i], pixels[i], bench::stream());
    };
    trial.ours(2 * pixels.bytes(), call,
               [&] { return is_permutation({2, 0, 1}, pk::detail::as_scalars(pixels[0]), planes[0]); });
#ifdef PITCHKIT_HAVE_NPP
    trial.peer("NPP", [&](int i) {
      constexpr bool is_float = std::same_as<T, float>;
      T* const each[] = {planes[i].slice(0).data(), planes[i].slice(1).data(), planes[i].slice(2).data()};
      T* const first = reinterpret_cast<T*>(pixels[i].data());
      const auto split = std::get<is_float>(std::pair(&nppiCopy_8u_C3P3R_Ctx, &nppiCopy_32f_C3P3R_Ctx));
      const auto merge = std::get<is_float>(std::pair(&nppiCopy_8u_P3C3R_Ctx, &nppiCopy_32f_P3C3R_Ctx));
      const NppiSize size = bench::npp_size(trial.size());
      bench::check(ToPlanes ? split(first, pixels.step(), each, planes.step(), size, bench::npp_context())
                            : merge(each, planes.step(), first, pixels.step(), size, bench::npp_context()));
    });
#endif
  };
}

template <class T>
void transpose_on_cpu(Trial& trial) {
  pk::HostArray<T, 2> in(trial.size());
  pk::HostArray<T, 2> out(pk::transposed(in.extent()));
  pk::HostArray<T, 2> plain(out.extent());
  std::generate(in.begin(), in.end(), [i = std::int64_t{0}]() mutable { return static_cast<T>(i++ % 251); });
  const auto plain_loop = [&](int) {
    for (std::int64_t y = 0; y < in.extent().height; ++y) {
      for (std::int64_t x = 0; x < in.extent().width; ++x) plain(x, y) = in(y, x);
    }
  };
  plain_loop(0);
  trial.ours(
      2 * in.size() * sizeof(T), [&](int) { pk::transpose(in, out); },
      [&] { return std::equal(out.begin(), out.end(), plain.begin()); });
  trial.peer("a plain loop", plain_loop);
}

constexpr RingLayout packed{.packed = true};
constexpr RingLayout roi{.x_offset = 1};
const bench::RowOptions odd{.sizes = {{.width = 1921, .height = 1079}, {.width = 16383, .height = 16383}}};
const bench::RowOptions cpu{.clock = bench::Clock::cpu, .sizes = {bench::full_hd, bench::ultra_hd}};
constexpr auto cube = pk::shape(512, 512, 512);
constexpr auto batch = pk::shape(4096, 224, 224);

const bench::Row rows[] = {
    {"transpose u8", transposing<uint8_t>()},
    {"transpose u16", transposing<uint16_t>()},
    {"transpose RGB8", transposing<pk::Rgb8>()},
    {"transpose f32", transposing<float>()},
    {"transpose f64", transposing<double>()},
    {"transpose f32x4", transposing<float4>()},
    {"transpose u8, odd", transposing<uint8_t>(), odd},
    {"transpose u8, odd and packed", transposing<uint8_t>(packed), odd},
    {"transpose u8, unaligned ROI", transposing<uint8_t>(roi), odd},
    {"transpose u16, odd and packed", transposing<uint16_t>(packed), odd},
    {"transpose u16, unaligned ROI", transposing<uint16_t>(roi), odd},
    {"transpose RGB8, odd and packed", transposing<pk::Rgb8>(packed), odd},
    {"transpose RGB8, unaligned ROI", transposing<pk::Rgb8>(roi), odd},
    {"transpose f32, odd and packed", transposing<float>(packed), odd},
    {"transpose f32, unaligned ROI", transposing<float>(roi), odd},
    {"transpose u8, batch", permuting<uint8_t>({0, 2, 1}, batch), {.shape = "4096 of 224x224"}},
    {"transpose f32, batch", permuting<float>({0, 2, 1}, batch), {.shape = "4096 of 224x224"}},
    {"permute f32 (0, 2, 1)", permuting<float>({0, 2, 1}, cube), {.shape = "512x512x512"}},
    {"permute f32 (1, 0, 2)", permuting<float>({1, 0, 2}, cube), {.shape = "512x512x512"}},
    {"permute f32 (1, 2, 0)", permuting<float>({1, 2, 0}, cube), {.shape = "512x512x512"}},
    {"permute f32 (2, 0, 1)", permuting<float>({2, 0, 1}, cube), {.shape = "512x512x512"}},
    {"permute f32 (2, 1, 0)", permuting<float>({2, 1, 0}, cube), {.shape = "512x512x512"}},
    {"deinterleave RGB8", interleaving<uint8_t, true>()},
    {"deinterleave RGB8, unaligned ROI", interleaving<uint8_t, true>(roi), odd},
    {"deinterleave f32x3", interleaving<float, true>()},
    {"interleave RGB8", interleaving<uint8_t, false>()},
    {"interleave RGB8, unaligned ROI", interleaving<uint8_t, false>(roi), odd},
    {"interleave f32x3", interleaving<float, false>()},
    {"CPU transpose u8", transpose_on_cpu<uint8_t>, cpu},
    {"CPU transpose f32", transpose_on_cpu<float>, cpu},
};

}  // namespace
