// Bytes, the numbers that they spell, and buffers to hold them.
#pragma once

#include <memory>
#include <pitchkit/memory/host_array.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace pitchkit::detail::io {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "like CUDA, image files need a little-endian host");

using ByteSpan = std::span<const std::uint8_t>;
using ByteVector = std::vector<std::uint8_t>;

inline ByteSpan bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view text_of(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline void append(ByteVector& to, ByteSpan bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

template <class T>
T little_endian(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <std::unsigned_integral T>
T swap_bytes(T value) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4);
  if constexpr (sizeof(T) == 2) {
    return __builtin_bswap16(value);
  } else {
    return __builtin_bswap32(value);
  }
}

template <std::unsigned_integral T>
T big_endian(const std::uint8_t* bytes) {
  return swap_bytes(little_endian<T>(bytes));
}

/// Copies `size` bytes, reversing each `T` among them. Neither side need be aligned.
template <std::unsigned_integral T>
void copy_swapped(const void* from, std::size_t size, void* to) {
  for (std::size_t at = 0; at < size; at += sizeof(T)) {
    const T value = big_endian<T>(static_cast<const std::uint8_t*>(from) + at);
    std::memcpy(static_cast<std::uint8_t*>(to) + at, &value, sizeof(T));
  }
}

template <std::integral T>
void append_little_endian(ByteVector& to, T value) {
  for (std::size_t i = 0; i < sizeof(T); ++i) to.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

template <std::unsigned_integral T>
void append_big_endian(ByteVector& to, T value) {
  append_little_endian(to, swap_bytes(value));
}

template <class T>
using Buffer = std::shared_ptr<T[]>;

/// Leaves the elements untouched, so that a header which claims too much costs no time. Throws `OutOfMemory`.
template <class T>
Buffer<T> make_buffer(std::size_t count) {
  return std::static_pointer_cast<T[]>(Pageable::allocate(count * sizeof(T), alignof(T)));
}

}  // namespace pitchkit::detail::io
