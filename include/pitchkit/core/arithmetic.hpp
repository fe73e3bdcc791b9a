// Floating-point steps that round exactly once each. The GPU compiler would otherwise contract a product in one stage
// with a sum in the next, and fused results would differ from staged ones.
#pragma once

#include <pitchkit/core/config.hpp>

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

namespace pitchkit::detail {

/// The floating type in which values of `T` are computed: `float` where that holds them all.
template <class T>
using real_t = std::conditional_t<std::same_as<T, double> || (std::integral<T> && sizeof(T) > 2), double, float>;

/// `a + b`. For integers and packed lanes, which are exact, it is the plain operator; so are its siblings.
template <class T>
PITCHKIT_HOST_DEVICE T add(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) return __fadd_rn(a, b);
  if constexpr (std::same_as<T, double>) return __dadd_rn(a, b);
#endif
  return static_cast<T>(a + b);
}

template <class T>
PITCHKIT_HOST_DEVICE T subtract(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) return __fsub_rn(a, b);
  if constexpr (std::same_as<T, double>) return __dsub_rn(a, b);
#endif
  return static_cast<T>(a - b);
}

template <class T>
PITCHKIT_HOST_DEVICE T multiply(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) return __fmul_rn(a, b);
  if constexpr (std::same_as<T, double>) return __dmul_rn(a, b);
#endif
  return static_cast<T>(a * b);
}

/// `a * b + c`, fused wherever the processor that the code is built for can fuse it.
template <class T>
PITCHKIT_HOST_DEVICE T multiply_add(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
  if constexpr (std::same_as<T, float>) return ::fmaf(a, b, c);
  if constexpr (std::same_as<T, double>) return ::fma(a, b, c);
#endif
  return static_cast<T>((a * b) + c);
}

}  // namespace pitchkit::detail
