// Small helpers that, unlike their namesakes in the standard library, may be called in a kernel.
#pragma once

#include <pitchkit/core/config.hpp>

namespace pitchkit::detail {

template <class T>
PITCHKIT_HOST_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PITCHKIT_HOST_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
PITCHKIT_HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return detail::min(detail::max(value, low), high);
}

template <class T>
PITCHKIT_HOST_DEVICE constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
PITCHKIT_HOST_DEVICE constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return detail::ceil_div(value, multiple) * multiple;
}

template <class To, class From>
PITCHKIT_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

/// `pointer` moved by a number of bytes.
template <class T>
PITCHKIT_HOST_DEVICE T* add_bytes(T* pointer, std::int64_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(pointer) + bytes);
}

/// An index known at compile time.
template <int I>
struct Constant {
  static constexpr int value = I;
  PITCHKIT_HOST_DEVICE constexpr operator int() const { return I; }  // NOLINT(google-explicit-constructor)
};

PITCHKIT_CALLS_EITHER_SIDE
template <class Body, int... I>
PITCHKIT_HOST_DEVICE constexpr void static_for(Body& body, std::integer_sequence<int, I...> /*indices*/) {
  (body(Constant<I>{}), ...);
}

/// Calls `body(Constant<0>{})` to `body(Constant<Count - 1>{})`.
template <int Count, class Body>
PITCHKIT_HOST_DEVICE constexpr void static_for(Body body) {
  detail::static_for(body, std::make_integer_sequence<int, Count>{});
}

}  // namespace pitchkit::detail
