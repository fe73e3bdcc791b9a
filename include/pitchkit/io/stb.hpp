// A private copy of stb's JPEG and PNG routines and its writer. It lives in its own namespace and saves and restores
// stb's macros, so a program may include its own stb, configured in any way, before or after this header.
#pragma once

// stb includes these itself, which must not happen for the first time inside a namespace.
#include <cassert>
#include <climits>
#include <cstdint>
#include <memory_resource>
#include <span>
// NOLINTBEGIN(modernize-deprecated-headers)
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
// NOLINTEND(modernize-deprecated-headers)
#if defined(__x86_64__)
#include <emmintrin.h>
#elif defined(STBI_NEON)
#include <arm_neon.h>
#endif

#pragma GCC system_header

// clang-format off
#define PITCHKIT_PRAGMA_TEXT(text) _Pragma(#text)
#define PITCHKIT_PUSH_MACRO(name) PITCHKIT_PRAGMA_TEXT(push_macro(name))
#define PITCHKIT_POP_MACRO(name) PITCHKIT_PRAGMA_TEXT(pop_macro(name))
#define PITCHKIT_EACH_STB_MACRO(X) \
  X("STBI_INCLUDE_STB_IMAGE_H") X("STB_IMAGE_IMPLEMENTATION") X("STBIDEF") X("STBI_ASSERT") X("STBI_MAX_DIMENSIONS") \
  X("STBI_MALLOC") X("STBI_REALLOC") X("STBI_REALLOC_SIZED") X("STBI_FREE") X("STBI_SSE2") X("FAST_BITS") \
  X("STBI_ONLY_JPEG") X("STBI_ONLY_PNG") X("STBI_NO_JPEG") X("STBI_NO_PNG") X("STBI_NO_ZLIB") X("STBI_NO_BMP") \
  X("STBI_NO_PSD") X("STBI_NO_TGA") X("STBI_NO_GIF") X("STBI_NO_HDR") X("STBI_NO_PIC") X("STBI_NO_PNM") \
  X("STBI_NO_STDIO") X("STBI_NO_LINEAR") X("STBI_NO_FAILURE_STRINGS") X("stbi__err") X("STBI_THREAD_LOCAL") \
  X("INCLUDE_STB_IMAGE_WRITE_H") X("STB_IMAGE_WRITE_IMPLEMENTATION") X("STB_IMAGE_WRITE_STATIC") X("STBIWDEF") \
  X("STBIW_MALLOC") X("STBIW_REALLOC") X("STBIW_REALLOC_SIZED") X("STBIW_FREE") X("STBIW_MEMMOVE") X("STBIW_ASSERT") \
  X("STBIW_ZLIB_COMPRESS")
// clang-format on
PITCHKIT_EACH_STB_MACRO(PITCHKIT_PUSH_MACRO)

#undef STBIDEF
#undef STBIWDEF
#undef STBI_ASSERT
#undef STBI_MAX_DIMENSIONS
#undef STBI_MALLOC
#undef STBI_REALLOC
#undef STBI_REALLOC_SIZED
#undef STBI_FREE
#undef STBI_NO_JPEG
#undef STBI_NO_PNG
#undef STBI_NO_ZLIB
#undef STBIW_MALLOC
#undef STBIW_REALLOC
#undef STBIW_REALLOC_SIZED
#undef STBIW_FREE
#undef STBIW_ZLIB_COMPRESS
#undef INCLUDE_STB_IMAGE_WRITE_H

#define STBIDEF static
#define STBI_ASSERT(condition) static_cast<void>(0)
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS  // which leaves the routines without any state of their own
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_MALLOC(size) arena->allocate(size)
#define STBIW_REALLOC_SIZED grow
#define STBIW_FREE static_cast<void>

namespace pitchkit::detail::io::stb {

// stb's own declarations are extern "C" and would collide with a program's. These are all that its definitions need.
#define STBI_INCLUDE_STB_IMAGE_H
using stbi_uc = unsigned char;
using stbi_us = unsigned short;
struct stbi_io_callbacks {
  int (*read)(void* user, char* data, int size);
  void (*skip)(void* user, int count);
  int (*eof)(void* user);
};

/// Owns all that the compressor allocates, and is valid only within `compress`. Of the writers, only PNG's allocates.
inline thread_local std::pmr::memory_resource* arena = nullptr;

/// Throws if it cannot, as the compressor would write past a buffer that it failed to grow.
inline void* grow(const void* memory, size_t size, size_t new_size) {
  void* grown = arena->allocate(new_size);
  return memory == nullptr ? grown : memcpy(grown, memory, size);
}

#if __has_include(<stb_image.h>)
#include <stb_image.h>
#include <stb_image_write.h>
#else
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#endif

/// `bytes` as a zlib stream. That and the working buffers belong to `memory`, also after a `std::bad_alloc`.
inline std::span<const stbi_uc> compress(std::span<stbi_uc> bytes, int effort,
                                         std::pmr::monotonic_buffer_resource& memory) {
  arena = &memory;
  int size = 0;
  const stbi_uc* stream = stbi_zlib_compress(bytes.data(), static_cast<int>(bytes.size()), &size, effort);
  return {stream, static_cast<size_t>(size)};
}

}  // namespace pitchkit::detail::io::stb

PITCHKIT_EACH_STB_MACRO(PITCHKIT_POP_MACRO)
#undef PITCHKIT_EACH_STB_MACRO
#undef PITCHKIT_POP_MACRO
#undef PITCHKIT_PUSH_MACRO
#undef PITCHKIT_PRAGMA_TEXT
