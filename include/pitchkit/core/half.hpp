// Conversions between `__half` and `float`. On the CPU they have no branches, so that loops of them vectorise.
#pragma once

#include <cuda_fp16.h>

#include <pitchkit/core/math.hpp>

namespace pitchkit::detail {

PITCHKIT_HOST_DEVICE float half_to_float(const __half& value) {
#ifdef __CUDA_ARCH__
  return __half2float(value);
#else
  const std::uint32_t bits = bit_cast<std::uint16_t>(value);
  const std::uint32_t size = bits & 0x7fffU;
  const auto mask_if = [](bool holds) { return 0U - static_cast<std::uint32_t>(holds); };
  const std::uint32_t normal = ((size << 13U) + (112U << 23U)) | (mask_if(size >= 0x7c00U) & 0x7f800000U);
  const auto subnormal = bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
  const std::uint32_t tiny = mask_if(size < 0x400U);
  return bit_cast<float>(((bits & 0x8000U) << 16U) | (subnormal & tiny) | (normal & ~tiny));
#endif
}

/// To nearest, ties to even.
PITCHKIT_HOST_DEVICE __half float_to_half(float value) {
#ifdef __CUDA_ARCH__
  return __float2half_rn(value);
#else
  // Adding a power of two whose last place is the half's last place rounds, and leaves the result in the low bits.
  const auto bits = bit_cast<std::uint32_t>(value);
  const std::uint32_t size = min(bits & 0x7fffffffU, bit_cast<std::uint32_t>(65536.0F));
  const std::uint32_t exponent = max(size >> 23U, 113U);
  const std::uint32_t shift = (exponent + 13U) << 23U;
  const std::uint32_t steps = bit_cast<std::uint32_t>(bit_cast<float>(size) + bit_cast<float>(shift)) - shift;
  const std::uint32_t nan = static_cast<std::uint32_t>((bits & 0x7fffffffU) > 0x7f800000U) << 9U;
  return bit_cast<__half>(
      static_cast<std::uint16_t>(((bits >> 16U) & 0x8000U) | (((exponent - 113U) << 10U) + steps) | nan));
#endif
}

}  // namespace pitchkit::detail
