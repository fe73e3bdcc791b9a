// A user's own kernels: the 5x5 filter of the custom_kernel sample, and a lambda for each pixel.
#include <pitchkit/primitives/for_each.cuh>

#include "bench/checks.cuh"
#include "bench/peers.hpp"
#include "custom_kernel/filter5x5.cuh"

namespace bench {
namespace {

void custom_filter(Trial& trial, RingLayout from, RingLayout to) {
  using filter5x5::emboss;
  const Ring<float, 2> in(trial.size(), from);
  const Ring<float, 2> out(trial.size(), to);
  const Ring<float, 2> other(trial.size(), to);
  const auto naive = [&](int i) {
    pk::launch(filter5x5::naive, pk::covering(trial.size()), in[i], other[i], emboss, stream());
  };
  trial.ours(
      in.bytes() + out.bytes(),
      [&](int i) {
        pk::launch(filter5x5::walking, filter5x5::Walk::grid(trial.size()), in[i], out[i], emboss, stream());
      },
      [&] {
        naive(0);
        return equal(out[0], other[0]);
      });
  trial.peer("naive kernel", naive);
#ifdef PITCHKIT_HAVE_NPP
  const Ring<float, 1> weights(pk::shape(25));
  const NppiSize size = npp_size(trial.size());
  trial.peer("NPP", [&](int i) {
    check(nppiFilterBorder_32f_C1R_Ctx(in[i].data(), in.step(), size, {}, out[i].data(), out.step(), size,
                                       weights[0].data(), {5, 5}, {2, 2}, NPP_BORDER_REPLICATE, npp_context()));
  });
#endif
}

struct Doubling {
  pk::DeviceView<float, 2> in;
  pk::DeviceView<float, 2> out;

  __device__ void operator()(pk::Index at) const { out(at) = 2 * in(at); }
};

struct IsDoubled : Doubling {
  __device__ bool operator()(pk::Index at) const { return out(at) == 2 * in(at); }
};

void for_each_pixel(Trial& trial) {
  const Ring<float, 2> in(trial.size());
  const Ring<float, 2> out(trial.size());
  trial.ours(
      in.bytes() + out.bytes(), [&](int i) { pk::for_each(trial.size(), Doubling{in[i], out[i]}, stream()); },
      [&] { return all_of(trial.size(), IsDoubled{{in[0], out[0]}}); });
#ifdef PITCHKIT_HAVE_NPP
  trial.peer("NPP", [&](int i) {
    check(nppiMulC_32f_C1R_Ctx(in[i].data(), in.step(), 2, out[i].data(), out.step(), npp_size(trial.size()),
                               npp_context()));
  });
#endif
}

const Row rows[] = {
    {"custom kernel 5x5 f32", [](Trial& trial) { custom_filter(trial, {}, {}); }},
    {"custom kernel 5x5 f32, unaligned ROIs",
     [](Trial& trial) { custom_filter(trial, {.x_offset = 3}, {.x_offset = 9}); },
     {.sizes = {huge}}},
    {"custom kernel, for_each f32", for_each_pixel},
};

}  // namespace
}  // namespace bench
