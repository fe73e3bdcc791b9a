// Square roots at the speed of each processor's own instruction.
#pragma once

#include <cmath>
#include <pitchkit/core/config.hpp>

namespace pitchkit::detail {

/// Within 2 units in the last place for floats on the GPU, where the value must be zero or normal; otherwise exact.
template <std::floating_point T>
PITCHKIT_HOST_DEVICE T square_root(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  }
#endif
  return std::sqrt(value);
}

/// How many values `square_roots` takes.
inline constexpr int root_batch = 32;

/// Replaces each value by its square root. Compilers do not vectorise `sqrt` themselves, because it may set `errno`.
template <std::floating_point T>
void square_roots(T (&values)[root_batch]) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) {
#if defined(__AVX512F__)
    using Floats = float __attribute__((vector_size(64)));
#elif defined(__AVX__)
    using Floats = float __attribute__((vector_size(32)));
#else
    using Floats = float __attribute__((vector_size(16)));
#endif
    for (int first = 0; first < root_batch; first += sizeof(Floats) / sizeof(float)) {
      Floats vector;
      std::memcpy(&vector, values + first, sizeof vector);
#ifdef __AVX__
      asm("vsqrtps %0, %0" : "+v"(vector));
#else
      asm("sqrtps %0, %0" : "+x"(vector));
#endif
      std::memcpy(values + first, &vector, sizeof vector);
    }
    return;
  }
#endif
  for (T& value : values) value = std::sqrt(value);
}

}  // namespace pitchkit::detail
