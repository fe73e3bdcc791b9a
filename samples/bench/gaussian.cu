// Gaussians, with their sizes given at run time unless the row says otherwise.
#include "bench/peers.hpp"
#include "bench/pipelines.cuh"

namespace bench {
namespace {

#ifdef PITCHKIT_HAVE_NPP
/// NPP's two Gaussians for a pixel type: with taps, and with one of its fixed masks.
template <class P>
auto npp_gaussians() {
  if constexpr (std::same_as<P, Byte>) {
    return std::pair{&nppiFilterGaussAdvancedBorder_8u_C1R_Ctx, &nppiFilterGaussBorder_8u_C1R_Ctx};
  } else if constexpr (std::same_as<P, pk::Rgb8>) {
    return std::pair{&nppiFilterGaussAdvancedBorder_8u_C3R_Ctx, &nppiFilterGaussBorder_8u_C3R_Ctx};
  } else if constexpr (std::same_as<P, pk::Rgba8>) {
    return std::pair{&nppiFilterGaussAdvancedBorder_8u_C4R_Ctx, &nppiFilterGaussBorder_8u_C4R_Ctx};
  } else if constexpr (std::same_as<P, std::uint16_t>) {
    return std::pair{&nppiFilterGaussAdvancedBorder_16u_C1R_Ctx, &nppiFilterGaussBorder_16u_C1R_Ctx};
  } else {
    return std::pair{&nppiFilterGaussAdvancedBorder_32f_C1R_Ctx, &nppiFilterGaussBorder_32f_C1R_Ctx};
  }
}

template <class P>
void time_npp(Trial& trial, const Images<P, P>& images, int size) {
  const NppiSize extent = npp_size(trial.size());
  const auto call = [&](auto function, auto... filter) {
    return [&images, function, extent, filter...](int i) {
      using T = pk::scalar_t<P>;
      check(function(reinterpret_cast<const T*>(images.in[i].data()), images.in.step(), extent, {},
                     reinterpret_cast<T*>(images.out[i].data()), images.out.step(), extent, filter...,
                     NPP_BORDER_REPLICATE, npp_context()));
    };
  };
  const auto [with_taps, with_mask] = npp_gaussians<P>();
  const auto taps = device_taps(size);
  if constexpr (std::same_as<P, float>) {
    const Ring<float, 2> rows(trial.size());
    trial.peer("NPP, rows then columns", [&](int i) {
      check(nppiFilterRowBorder_32f_C1R_Ctx(images.in[i].data(), images.in.step(), extent, {}, rows[0].data(),
                                            rows.step(), extent, taps.data(), size, size / 2, NPP_BORDER_REPLICATE,
                                            npp_context()));
      check(nppiFilterColumnBorder_32f_C1R_Ctx(rows[0].data(), rows.step(), extent, {}, images.out[i].data(),
                                               images.out.step(), extent, taps.data(), size, size / 2,
                                               NPP_BORDER_REPLICATE, npp_context()));
    });
    if (size > 15) return;  // its one-call Gaussian takes a large part of a second
  }
  trial.peer("NPP", call(with_taps, size, taps.data()));
  constexpr std::array masks{NPP_MASK_SIZE_3_X_3,   NPP_MASK_SIZE_5_X_5,   NPP_MASK_SIZE_7_X_7,  NPP_MASK_SIZE_9_X_9,
                             NPP_MASK_SIZE_11_X_11, NPP_MASK_SIZE_13_X_13, NPP_MASK_SIZE_15_X_15};
  if (size <= 15) trial.peer("NPP, fixed mask", call(with_mask, masks.at((size / 2) - 1)));
}
#endif

template <class P, class Pipeline>
auto beside_npp(const Pipeline& pipeline, [[maybe_unused]] int size) {
  return [=](Trial& trial) {
    const Images<P, P> images(trial.size());
    images.time(trial, pipeline);
#ifdef PITCHKIT_HAVE_NPP
    time_npp(trial, images, size);
#endif
  };
}

template <class P>
auto taps(int size) {
  return beside_npp<P>(pk::gaussian(0, size), size);
}

const auto seven = pk::gaussian<7>();
const pk::Extent<3> thumbnails = pk::shape(4096, 224, 224);
constexpr RingLayout packed{.packed = true};

const Row rows[] = {
    {"gaussian u8, 3 taps", taps<Byte>(3)},
    {"gaussian u8, 5 taps", taps<Byte>(5)},
    {"gaussian u8, 7 taps", taps<Byte>(7)},
    {"gaussian u8, 9 taps", taps<Byte>(9)},
    {"gaussian u8, 15 taps", taps<Byte>(15)},
    {"gaussian u8, 31 taps", taps<Byte>(31)},
    {"gaussian u8, 61 taps", alone<Byte>(pk::gaussian(0, 61)), large_only},
    {"gaussian<7> u8", beside_npp<Byte>(seven, 7)},
    {"gaussian<7> RGB8", beside_npp<pk::Rgb8>(seven, 7)},
    {"gaussian<7> RGBA8", beside_npp<pk::Rgba8>(seven, 7)},
    {"gaussian<7> u16", beside_npp<std::uint16_t>(seven, 7)},
    {"gaussian<15> RGB8", beside_npp<pk::Rgb8>(pk::gaussian<15>(), 15)},
    {"gaussian<7> f32", beside_npp<float>(seven, 7)},
    {"gaussian f32, 3 taps", taps<float>(3)},
    {"gaussian f32, 7 taps", taps<float>(7)},
    {"gaussian f32, 11 taps", taps<float>(11)},
    {"gaussian f32, 15 taps", taps<float>(15)},
    {"gaussian f32, 31 taps", taps<float>(31)},
    {"gaussian f32, 101 taps", taps<float>(101)},
    {"gaussian3d<7> f32", stacked<float>(pk::gaussian3d<7>(), pk::shape(512, 512, 512)), {.shape = "512x512x512"}},
    {"gaussian<7> u8, replicate", alone<Byte>(seven.with_border(pk::Border::replicate())), large_only},
    {"gaussian<7> u8, wrap", alone<Byte>(seven.with_border(pk::Border::wrap())), large_only},
    {"gaussian<7> u8, constant", alone<Byte>(seven.with_border(pk::Border::constant(9))), large_only},
    {"gaussian<7> u8, odd width", alone<Byte>(seven), odd_width},
    {"gaussian<7> u8, packed rows", alone<Byte>(seven, packed, packed), odd_width},
    {"gaussian<7> u8, unaligned ROIs", alone<Byte>(seven, {.x_offset = 3}, {.x_offset = 9}), large_only},
    {"gaussian<7> u8, batch", stacked<Byte>(seven, thumbnails), {.shape = "4096 of 224x224"}},
    {"gaussian<7> RGB8, packed rows", alone<pk::Rgb8>(seven, packed, packed), odd_width},
    {"gaussian<7> RGB8, batch", stacked<pk::Rgb8>(seven, thumbnails), {.shape = "4096 of 224x224"}},
    {"gaussian<7> f32, packed rows", alone<float>(seven, packed, packed), odd_width},
    {"gaussian<7> f32, unaligned ROIs", alone<float>(seven, {.x_offset = 3}, {.x_offset = 9}), large_only},
    {"gaussian<7> f32, batch", stacked<float>(seven, thumbnails), {.shape = "4096 of 224x224"}},
    {"gaussian u8, 31 taps, packed rows", alone<Byte>(pk::gaussian(0, 31), packed, packed), odd_width},
    {"gaussian u8, 31 taps, batch", stacked<Byte>(pk::gaussian(0, 31), thumbnails), {.shape = "4096 of 224x224"}},
    {"gaussian f32, 101 taps, batch", stacked<float>(pk::gaussian(0, 101), thumbnails), {.shape = "4096 of 224x224"}},
    {"gaussian f32, 101 taps, constant", alone<float>(pk::gaussian(0, 101).with_border(pk::Border::constant(9))),
     large_only},
    {"gaussian<15> f32, packed rows", alone<float>(pk::gaussian<15>(), packed, packed), odd_width},
    {"gaussian<15> f32, batch", stacked<float>(pk::gaussian<15>(), thumbnails), {.shape = "4096 of 224x224"}},
};

}  // namespace
}  // namespace bench
