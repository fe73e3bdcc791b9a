// Arrays in host memory.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <pitchkit/memory/array.hpp>
#include <pitchkit/memory/cuda_memory.hpp>

namespace pitchkit {

/// Ordinary memory. It needs no GPU or driver.
struct Pageable {
  static constexpr Space space = Space::host;

  static detail::Memory allocate(std::size_t bytes, std::size_t alignment) {
    // Huge pages make the first touch of a large array several times cheaper.
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    constexpr std::size_t cache_line = 64;
    const bool is_large = bytes >= 2 * huge_page;
    void* data = nullptr;
    if (posix_memalign(&data, detail::max(alignment, is_large ? huge_page : cache_line), bytes) != 0) {
      detail::fail<OutOfMemory>("allocating ", bytes, " bytes of host memory: out of memory");
    }
    if (is_large) madvise(data, bytes, MADV_HUGEPAGE);
    return {data, std::free};
  }
};

/// Page-locked memory, which enqueued copies reach at the speed of the bus. Slow to allocate; freeing waits for the
/// GPU. It belongs to the context that is current, and ends with it.
struct Pinned {
  static constexpr Space space = Space::pinned;

  static detail::Memory allocate(std::size_t bytes, std::size_t /*alignment*/) {
    return detail::allocate_pinned(bytes);
  }
};

/// Pinned memory that kernels read and write too, across the bus.
struct Mapped : Pinned {
  static constexpr Space space = Space::mapped;
};

/// Owns packed, uninitialised host memory.
template <class T, int N, class Alloc = Pageable>
class HostArray : public Array<T, N, Alloc::space> {
 public:
  HostArray() = default;

  /// Throws `ShapeError` for a size that is negative or overflows, and `OutOfMemory`.
  explicit HostArray(const Extent<N>& extent)
      : Array<T, N, Alloc::space>(detail::make_layout<T>(extent),
                                  [](std::size_t bytes) { return Alloc::allocate(bytes, alignof(T)); }) {}

  /// The element at the given indices, outermost first.
  template <std::integral... Indices>
  T& operator()(Indices... indices) {
    return this->view()(indices...);
  }
  template <std::integral... Indices>
  const T& operator()(Indices... indices) const {
    return this->view()(indices...);
  }

  /// All elements, in the order of their indices.
  [[nodiscard]] T* begin() { return this->data(); }
  [[nodiscard]] T* end() { return this->data() + this->size(); }
  [[nodiscard]] const T* begin() const { return this->data(); }
  [[nodiscard]] const T* end() const { return this->data() + this->size(); }
};

}  // namespace pitchkit
