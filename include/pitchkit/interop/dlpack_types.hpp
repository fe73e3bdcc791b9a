// How DLPack names pixels and memory spaces.
#pragma once

#include <dlpack/dlpack.h>

#include <memory>
#include <pitchkit/core/error.hpp>
#include <pitchkit/core/pixel.hpp>
#include <pitchkit/core/space.hpp>
#include <string>

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "pitchkit needs dlpack.h of version 1.x"
#endif

namespace pitchkit {
namespace detail {

struct CallDeleter {
  void operator()(DLManagedTensorVersioned* tensor) const noexcept {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

/// The type of a pixel's channels.
template <class P>
constexpr DLDataType dlpack_type() {
  static_assert(Pixel<P>, "DLPack takes scalars, Vec and CUDA's vector types: describe others with PixelTraits");
  using T = scalar_t<P>;
  static_assert(sizeof(P) == channels_v<P> * sizeof(T) && sizeof(T) <= 8, "DLPack has no name for this pixel type");
  const DLDataTypeCode integer = std::is_signed_v<T> ? kDLInt : kDLUInt;
  const DLDataTypeCode number = std::integral<T> ? integer : kDLFloat;
  return {static_cast<std::uint8_t>(std::same_as<T, bool> ? kDLBool : number), 8 * sizeof(T), 1};
}

/// A pixel that is no scalar has its channels as one more axis, the innermost.
template <class P, int N>
inline constexpr int dlpack_rank = Scalar<std::remove_const_t<P>> ? N : N + 1;

/// As NumPy writes it, such as "float32".
inline std::string dlpack_name(DLDataType type) {
  const char* const kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string kind = type.code <= kDLBool ? kinds[type.code] : concat("code ", int{type.code}, " of bits ");
  return concat(kind, int{type.bits}, type.lanes == 1 ? "" : concat('x', type.lanes));
}

inline std::string dlpack_name(DLDeviceType device) {
  if (device == kDLCPU) return "kDLCPU";
  if (device == kDLCUDA) return "kDLCUDA";
  if (device == kDLCUDAHost) return "kDLCUDAHost";
  return device == kDLCUDAManaged ? "kDLCUDAManaged" : concat("of type ", static_cast<int>(device));
}

constexpr DLDeviceType dlpack_device(Space space) {
  if (space == Space::device) return kDLCUDA;
  return space == Space::host ? kDLCPU : kDLCUDAHost;
}

}  // namespace detail

/// Owns a DLPack tensor, and calls its deleter at its end. `release()` hands it on, as to a Python capsule.
using DlpackTensor = std::unique_ptr<DLManagedTensorVersioned, detail::CallDeleter>;

}  // namespace pitchkit
