// The 8-bit edge chain as NPP's three calls, if NPP is there.
#pragma once

#include "bench/peers.hpp"
#include "bench/pipelines.cuh"

#ifdef PITCHKIT_HAVE_NPP
namespace bench {

class NppEdges {
 public:
  enum class Blur : std::uint8_t { given_taps, fixed_mask };

  explicit NppEdges(Size size) : size_(npp_size(size)), blurred_(size), lengths_(size) {}

  /// On `stream()`.
  void enqueue(const pk::DeviceView<Byte, 2>& in, const pk::DeviceView<Byte, 2>& out, Blur blur) const {
    const auto in_step = static_cast<int>(in.pitch());
    check(blur == Blur::fixed_mask
              ? nppiFilterGaussBorder_8u_C1R_Ctx(in.data(), in_step, size_, {}, blurred_[0].data(), blurred_.step(),
                                                 size_, NPP_MASK_SIZE_7_X_7, NPP_BORDER_REPLICATE, npp_context())
              : nppiFilterGaussAdvancedBorder_8u_C1R_Ctx(in.data(), in_step, size_, {}, blurred_[0].data(),
                                                         blurred_.step(), size_, 7, taps_.data(), NPP_BORDER_REPLICATE,
                                                         npp_context()));
    check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
        blurred_[0].data(), blurred_.step(), size_, {}, nullptr, 0, nullptr, 0, lengths_[0].data(), lengths_.step(),
        nullptr, 0, size_, NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE, npp_context()));
    check(nppiConvert_16s8u_C1R_Ctx(lengths_[0].data(), lengths_.step(), out.data(), static_cast<int>(out.pitch()),
                                    size_, npp_context()));
  }

 private:
  NppiSize size_;
  Ring<Byte, 2> blurred_;
  Ring<std::int16_t, 2> lengths_;
  pk::DeviceArray<float, 1> taps_ = device_taps(7);
};

}  // namespace bench
#endif
