// Rules for the operands of `copy`, `fill` and `pad`.
#pragma once

#include <pitchkit/core/view.hpp>
#include <pitchkit/runtime/stream.hpp>

namespace pitchkit::detail {

/// Whether work between two spaces is the CPU's. Two mapped operands are the GPU's.
constexpr bool runs_on_cpu(Space from, Space to) {
  return cpu_can_access(from) && cpu_can_access(to) && !(gpu_can_access(from) && gpu_can_access(to));
}

/// These checks return `auto` so that they are instantiated at once, and their message is the first error.
template <class Dst>
constexpr auto check_writable() {
  static_assert(!std::is_const_v<typename Dst::element_type>, "the destination is const: pass one that can be written");
}

template <class Src, class Dst>
constexpr auto check_same_elements() {
  check_writable<Dst>();
  static_assert(std::same_as<typename Src::value_type, typename Dst::value_type>,
                "the operands' element types differ: convert with pk::run(pk::saturate<T>(), src, dst)");
  static_assert(Src::rank == Dst::rank, "the operands' ranks differ: take a slice of the higher one");
}

template <class Src, class Dst>
constexpr void check_takes_stream() {
  static_assert(!runs_on_cpu(Src::space, Dst::space), "work on host memory is the CPU's, and takes no stream");
}

/// Orders the CPU's work after the default stream's, which may still be using a pinned or mapped operand.
template <class Src, class Dst>
void await_default_stream() {
  if constexpr (Src::space != Space::host || Dst::space != Space::host) StreamRef().synchronize();
}

/// The address that decides the context of a call: by preference one in device memory.
template <class Src, class Dst>
const void* deciding_address(const Src& src, const Dst& dst) {
  if constexpr (Dst::space == Space::device) {
    return dst.data();
  } else {
    return src.data();
  }
}

}  // namespace pitchkit::detail
