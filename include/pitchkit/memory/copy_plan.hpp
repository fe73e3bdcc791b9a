// What a copy will do, worked out without touching a GPU.
#pragma once

#include <cstdint>
#include <limits>
#include <ostream>
#include <pitchkit/memory/byte_copy.hpp>
#include <pitchkit/memory/operands.hpp>
#include <pitchkit/memory/overlap.hpp>
#include <pitchkit/runtime/abi.hpp>
#include <utility>

namespace pitchkit {

enum class CopyRoute : std::uint8_t {
  nothing,     ///< there are no elements
  cpu,         ///< `memcpy`, on several threads if it is large
  cuda_calls,  ///< the plan's CUDA calls
  kernel,      ///< a kernel, which reaches pinned memory across the bus
  packed,      ///< a kernel that packs narrow rows on the GPU, and one `cudaMemcpy` to the host
  staged,      ///< threads that pack and unpack pageable memory through pinned chunks
};

/// A copy with its contiguous axes folded, the fewest CUDA calls that make it, and the route that `copy` takes.
/// `copy` resorts to the calls where the route is closed: staging is off or busy, or the operands are in two contexts.
class CopyPlan {
 public:
  CopyPlan(const detail::ByteCopy& copy, Space from, Space to, bool has_kernels)
      : copy_(copy),
        is_upload_(to == Space::device),
        call_axes_(choose_call_axes()),
        route_(choose_route(from, to, has_kernels)) {}

  [[nodiscard]] CopyRoute route() const { return route_; }
  [[nodiscard]] std::int64_t bytes() const { return copy_.bytes(); }

  /// The length of the contiguous runs.
  [[nodiscard]] std::int64_t row_bytes() const { return copy_.row_bytes; }

  /// 1 for `cudaMemcpy`, 2 for `cudaMemcpy2D`, 3 for `cudaMemcpy3D`.
  [[nodiscard]] int call_rank() const { return 1 + (call_axes_.rows >= 0 ? 1 : 0) + (call_axes_.slices >= 0 ? 1 : 0); }

  [[nodiscard]] std::int64_t call_count() const {
    return bytes() == 0 ? 0 : copy_.rows() / size_along(call_axes_.rows) / size_along(call_axes_.slices);
  }

  /// What one of the calls copies.
  [[nodiscard]] detail::ByteCopy call(std::int64_t index) const {
    detail::ByteCopy reordered = copy_;
    if (call_axes_.rows >= 0) std::swap(reordered.axes[0], reordered.axes[call_axes_.rows]);
    if (call_axes_.slices >= 0) std::swap(reordered.axes[1], reordered.axes[call_axes_.slices]);
    return reordered.part(call_rank() - 1, index);
  }

  [[nodiscard]] const detail::ByteCopy& folded() const { return copy_; }

  /// Whether, for pageable memory, the calls would spend their time on the rows rather than on the bytes.
  [[nodiscard]] bool has_slow_pageable_rows() const {
    if (call_count() >= 8) return true;
    if (!is_upload_) return copy_.rows() >= 32;
    if (row_bytes() <= 16) return copy_.rows() >= 2048;
    return row_bytes() % 32 != 0 && copy_.rows() >= 64 && bytes() >= 4096;
  }

  /// Prints one line, such as "1 cudaMemcpy2D of 1080 rows of 1000 bytes (pitch 1000 -> 1024)".
  friend std::ostream& operator<<(std::ostream& out, const CopyPlan& plan) {
    if (plan.route_ == CopyRoute::nothing) return out << "nothing to copy";
    if (plan.route_ == CopyRoute::cpu) {
      return out << plan.copy_.rows() << " memcpy of " << plan.row_bytes() << " bytes on the CPU";
    }
    if (plan.route_ == CopyRoute::kernel) out << "a kernel in place of ";
    if (plan.route_ == CopyRoute::packed) out << "a packing kernel and 1 cudaMemcpy in place of ";
    if (plan.route_ == CopyRoute::staged) out << "threads and pinned chunks in place of ";
    const detail::ByteCopy call = plan.call(0);
    const char* const names[] = {" cudaMemcpy of ", " cudaMemcpy2D of ", " cudaMemcpy3D of "};
    out << plan.call_count() << names[call.rank];
    if (call.rank > 1) out << call.axes[1].size << " slices of ";
    if (call.rank > 0) out << call.axes[0].size << " rows of ";
    out << call.row_bytes << " bytes";
    for (int axis = 0; axis < call.rank; ++axis) {
      out << (axis == 0 ? " (pitch " : ", slice pitch ") << call.axes[axis].src_stride << " -> "
          << call.axes[axis].dst_stride << (axis + 1 == call.rank ? ")" : "");
    }
    return out;
  }

 private:
  /// The axes that one call covers; -1 for none.
  struct CallAxes {
    int rows = -1;
    int slices = -1;
  };

  [[nodiscard]] std::int64_t size_along(int axis) const { return axis < 0 ? 1 : copy_.axes[axis].size; }

  /// CUDA limits a row pitch to 31 bits, and takes a slice pitch only as a number of rows.
  [[nodiscard]] CallAxes choose_call_axes() const {
    CallAxes best;
    const auto consider = [&](CallAxes axes) {
      if (size_along(axes.rows) * size_along(axes.slices) > size_along(best.rows) * size_along(best.slices))
        best = axes;
    };
    for (int rows = 0; rows < copy_.rank; ++rows) {
      const detail::CopyAxis& inner = copy_.axes[rows];
      if (detail::max(inner.src_stride, inner.dst_stride) > std::numeric_limits<std::int32_t>::max()) continue;
      consider({rows, -1});
      for (int slices = rows + 1; slices < copy_.rank; ++slices) {
        const detail::CopyAxis& outer = copy_.axes[slices];
        if (outer.src_stride % inner.src_stride == 0 && outer.dst_stride % inner.dst_stride == 0) {
          consider({rows, slices});
        }
      }
    }
    return best;
  }

  /// The sizes here and in the functions that it calls are where the routes break even on an H100.
  [[nodiscard]] CopyRoute choose_route(Space from, Space to, bool has_kernels) const {
    if (bytes() == 0) return CopyRoute::nothing;
    if (detail::runs_on_cpu(from, to)) return CopyRoute::cpu;
    if (from == Space::host || to == Space::host) {
      return bytes() >= (768 << 10) || has_slow_pageable_rows() ? CopyRoute::staged : CopyRoute::cuda_calls;
    }
    if (!has_kernels) return CopyRoute::cuda_calls;
    if (from == Space::mapped && to == from) return CopyRoute::kernel;  // CUDA's call would not be enqueued
    if (copy_.rank == 0) return CopyRoute::cuda_calls;
    if (from == to) return CopyRoute::kernel;
    return pinned_route();
  }

  /// The copy engine beats a kernel across the bus, except for many small calls and for narrow rows, each of which
  /// takes it as long as 64 bytes.
  [[nodiscard]] CopyRoute pinned_route() const {
    const std::int64_t calls = call_count();
    if (calls >= 4 && bytes() <= calls * (64 << 10) && copy_.rows() <= calls * 256) return CopyRoute::kernel;
    if (row_bytes() > 32 ||
        !copy_.is_gapless(is_upload_ ? &detail::CopyAxis::src_stride : &detail::CopyAxis::dst_stride)) {
      return CopyRoute::cuda_calls;
    }
    if (is_upload_) return copy_.rows() >= (row_bytes() <= 4 ? 2048 : 8192) ? CopyRoute::kernel : CopyRoute::cuda_calls;
    return copy_.rows() >= 32768 ? CopyRoute::packed : CopyRoute::cuda_calls;  // small writes would each cross the bus
  }

  detail::ByteCopy copy_;
  bool is_upload_;
  CallAxes call_axes_;
  CopyRoute route_;
};

inline namespace PITCHKIT_KERNEL_ABI {

/// The plan of `copy(src, dst)`. It reads no element and needs no GPU.
/// Throws `ShapeError` if the extents differ or the operands overlap.
template <Viewable Src, Viewable Dst>
CopyPlan plan_copy(Src&& src, Dst&& dst) {
  detail::check_same_elements<view_t<Src>, view_t<Dst>>();
  const detail::ByteCopy copy = detail::byte_copy(src.view(), dst.view());
  detail::check_no_overlap("copy", src.view(), dst.view());
  return {copy, view_t<Src>::space, view_t<Dst>::space, detail::has_kernels<>};
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
