// The edge chain: Gaussian 7x7, Sobel, magnitude.
#include "bench/npp_edges.cuh"

namespace bench {
namespace {

const auto smooth_edges = pk::gaussian<7>() | pk::sobel() | pk::magnitude();
const auto byte_edges = smooth_edges | pk::saturate<Byte>();

void edges_u8(Trial& trial) {
  const Images<Byte, Byte> images(trial.size());
  images.time(trial, byte_edges);
#ifdef PITCHKIT_HAVE_NPP
  const NppEdges npp(trial.size());
  trial.peer("NPP, 3 calls", [&](int i) { npp.enqueue(images.in[i], images.out[i], NppEdges::Blur::given_taps); });
  trial.peer("NPP, 3 calls, fixed mask",
             [&](int i) { npp.enqueue(images.in[i], images.out[i], NppEdges::Blur::fixed_mask); });
#endif
}

void edges_f32(Trial& trial) {
  const Images<float, float> images(trial.size());
  images.time(trial, smooth_edges);
#ifdef PITCHKIT_HAVE_NPP
  const Ring<float, 2> blurred(trial.size());
  const NppiSize size = npp_size(trial.size());
  const auto taps = device_taps(7);
  trial.peer("NPP, 2 calls", [&](int i) {
    check(nppiFilterGaussAdvancedBorder_32f_C1R_Ctx(images.in[i].data(), images.in.step(), size, {}, blurred[0].data(),
                                                    blurred.step(), size, 7, taps.data(), NPP_BORDER_REPLICATE,
                                                    npp_context()));
    check(nppiGradientVectorSobelBorder_32f_C1R_Ctx(
        blurred[0].data(), blurred.step(), size, {}, nullptr, 0, nullptr, 0, images.out[i].data(), images.out.step(),
        nullptr, 0, size, NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE, npp_context()));
  });
#endif
}

template <class In, class Pipeline>
auto on_cpu(const Pipeline& pipeline) {
  return [=](Trial& trial) {
    pk::HostArray<In, 2> in(trial.size());
    pk::HostArray<pk::result_t<Pipeline, In>, 2> out(trial.size());
    for (std::int64_t i = 0; i < in.size(); ++i) in.data()[i] = static_cast<In>(3 * (i % in.extent().width) % 250);
    const auto ramp_is_found = [&] { return in.extent().width < 30 || out(0, 20) == 24; };
    trial.ours(
        in.size() * std::int64_t{sizeof(In) + sizeof(out(0, 0))}, [&](int /*i*/) { pk::run(pipeline, in, out); },
        ramp_is_found);
  };
}

const pk::Extent<3> thumbnails = pk::shape(4096, 224, 224);

const Row rows[] = {
    {"edges u8", edges_u8, {.sizes = {vga, {.width = 1242, .height = 1238}, full_hd, ultra_hd, huge}}},
    {"edges f32", edges_f32},
    {"CPU edges u8", on_cpu<Byte>(byte_edges), {.clock = Clock::cpu}},
    {"CPU edges f32", on_cpu<float>(smooth_edges), {.clock = Clock::cpu}},
    {"edges RGB8 to gray", alone<pk::Rgb8>(pk::to_gray() | byte_edges), large_only},
    {"edges u8, reflect", alone<Byte>(byte_edges.with_border(pk::Border::reflect())), large_only},
    {"edges u8, replicate", alone<Byte>(byte_edges.with_border(pk::Border::replicate())), large_only},
    {"edges u8, wrap", alone<Byte>(byte_edges.with_border(pk::Border::wrap())), large_only},
    {"edges u8, constant", alone<Byte>(byte_edges.with_border(pk::Border::constant(9))), large_only},
    {"edges u8, odd width", alone<Byte>(byte_edges), odd_width},
    {"edges u8, packed rows", alone<Byte>(byte_edges, {.packed = true}, {.packed = true}), odd_width},
    {"edges u8, unaligned ROIs", alone<Byte>(byte_edges, {.x_offset = 3}, {.x_offset = 9}), large_only},
    {"edges u8, batch", stacked<Byte>(byte_edges, thumbnails), {.shape = "4096 of 224x224"}},
    {"edges f32, packed rows", alone<float>(smooth_edges, {.packed = true}, {.packed = true}), odd_width},
    {"edges f32, batch", stacked<float>(smooth_edges, thumbnails), {.shape = "4096 of 224x224"}},
};

}  // namespace
}  // namespace bench
