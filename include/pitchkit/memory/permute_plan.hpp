// A reordering of axes as plain data: either rows that are copied whole, or a batch of matrices to transpose.
#pragma once

#include <array>
#include <pitchkit/memory/row_words.hpp>

namespace pitchkit {

/// For each axis of a destination, outermost first, the source's axis that it takes, as in NumPy's `transpose`.
template <int N>
class AxisOrder {
 public:
  /// Throws `ShapeError` unless each of 0 to `N - 1` is named once.
  AxisOrder(const std::array<int, N>& axes) : axes_(axes) {  // NOLINT(google-explicit-constructor)
    bool named[N]{};
    for (const int axis : axes) {
      if (axis < 0 || axis >= N) detail::fail<ShapeError>("an array of rank ", N, " has no axis ", axis);
      if (std::exchange(named[axis], true)) detail::fail<ShapeError>("axis ", axis, " is named twice");
    }
  }

  template <std::same_as<int>... Axes>
    requires(sizeof...(Axes) == N)
  AxisOrder(Axes... axes) : AxisOrder(std::array<int, N>{axes...}) {}  // NOLINT(google-explicit-constructor)

  /// Takes one axis to another place, and keeps the others in their order.
  static AxisOrder moving(int from, int to) {
    std::array<int, N> axes{};
    for (int axis = 0, next = 0; axis < N; ++axis) {
      if (next == from) ++next;
      axes[axis] = axis == to ? from : next++;
    }
    return axes;
  }

  int operator[](int axis) const { return axes_[axis]; }

 private:
  std::array<int, N> axes_;
};

/// The extent that `permute(order, ...)` needs of a destination.
template <int N>
Extent<N> permuted(const std::type_identity_t<AxisOrder<N>>& order, const Extent<N>& source) {
  Extent<N> extent;
  for (int axis = 0; axis < N; ++axis) extent[axis] = source[order[axis]];
  return extent;
}

namespace detail {

struct PermutePlan {
  ByteCopy copy;
  /// If so, the copy's rows are single elements, and its first two axes are those of `Matrices`.
  bool transposes = false;
};

/// The views are not empty, and their extents agree with `order`.
template <class Src, class Dst>
PermutePlan plan_permutation(const AxisOrder<Src::rank>& order, const Src& src, const Dst& dst) {
  constexpr std::int64_t element_size = sizeof(typename Src::value_type);
  ByteCopy copy{reinterpret_cast<const std::byte*>(src.data()), reinterpret_cast<std::byte*>(dst.data()), element_size};
  for (int axis = Src::rank - 1; axis >= 0; --axis) {
    copy.fold({dst.extent()[axis], src.layout().stride[order[axis]], dst.layout().stride[axis]});
  }
  if (copy.row_bytes != element_size || copy.axes[0].dst_stride != element_size) return {copy};
  for (int axis = 1; axis < copy.rank; ++axis) {
    if (copy.axes[axis].src_stride != element_size) continue;
    for (; axis > 1; --axis) std::swap(copy.axes[axis], copy.axes[axis - 1]);
    return {copy, true};
  }
  return {copy};
}

/// Matrices of one shape, to be transposed.
struct Matrices {
  CopyAxis down;    ///< the source's rows, which are contiguous in the destination
  CopyAxis across;  ///< the source's columns, which are contiguous there
  RowGrid batch;    ///< where each matrix starts
  std::int64_t count;

  template <class T>
  [[nodiscard]] PITCHKIT_HOST_DEVICE DeviceView<const T, 2> source(const RowGrid::Position& at) const {
    return DeviceView<const T, 2>::unchecked(reinterpret_cast<const T*>(batch.src_row(at)),
                                             {shape(down.size, across.size), {down.src_stride, sizeof(T)}});
  }

  template <class T>
  [[nodiscard]] PITCHKIT_HOST_DEVICE DeviceView<T, 2> destination(const RowGrid::Position& at) const {
    return DeviceView<T, 2>::unchecked(reinterpret_cast<T*>(batch.dst_row(at)),
                                       {shape(across.size, down.size), {across.dst_stride, sizeof(T)}});
  }
};

/// Calls `visit(Matrices)` once, or more often if there are more batch axes than a `RowGrid` holds.
template <class Visit>
void for_each_batch(const ByteCopy& transposition, Visit visit) {
  constexpr int kept = 2 + RowGrid::max_rank;
  for (std::int64_t index = 0, parts = transposition.parts(kept); index < parts; ++index) {
    const ByteCopy part = transposition.part(kept, index);
    ByteCopy batch{part.src, part.dst, part.row_bytes};
    for (int axis = 2; axis < part.rank; ++axis) batch.push(part.axes[axis]);
    visit(Matrices{part.axes[0], part.axes[1], RowGrid(batch), batch.rows()});
  }
}

/// Matrices with a side of `Channels` scalars that follow each other without a gap, as interleaved pixels do.
/// `ToPlanes` says whether they do so in the source.
template <int Channels, bool ToPlanes>
struct Interleaving {
  static constexpr int channels = Channels;
  static constexpr bool to_planes = ToPlanes;

  static bool describes(const Matrices& matrices, std::int64_t element_size) {
    const CopyAxis& planes = ToPlanes ? matrices.across : matrices.down;
    return planes.size == Channels &&
           (ToPlanes ? matrices.down.src_stride : matrices.across.dst_stride) == Channels * element_size;
  }

  static PITCHKIT_HOST_DEVICE std::int64_t pixels(const Matrices& matrices) {
    return ToPlanes ? matrices.down.size : matrices.across.size;
  }

  static PITCHKIT_HOST_DEVICE std::int64_t plane_pitch(const Matrices& matrices) {
    return ToPlanes ? matrices.across.dst_stride : matrices.down.src_stride;
  }
};

/// Calls `visit(Interleaving<...>{})` and returns true if one of two to four channels describes the matrices.
template <int ElementSize, class Visit>
bool visit_interleaving(const Matrices& matrices, Visit visit) {
  if constexpr (8 % ElementSize == 0) {
    const auto tries = [&](auto... kinds) {
      return ((kinds.describes(matrices, ElementSize) && (visit(kinds), true)) || ...);
    };
    return tries(Interleaving<2, true>{}, Interleaving<3, true>{}, Interleaving<4, true>{}, Interleaving<2, false>{},
                 Interleaving<3, false>{}, Interleaving<4, false>{});
  } else {
    return false;
  }
}

/// Stands for every type of this size and alignment, so that they share their code.
template <int Size, int Alignment = 1>
struct alignas(Alignment) Opaque {
  unsigned char bytes[Size];
};

/// Whether elements of this size go through tiles. A longer one moves well enough as a row of its own.
constexpr bool is_tiled(std::size_t element_size) { return element_size <= (element_size % 4 == 0 ? 64 : 16); }

}  // namespace detail
}  // namespace pitchkit
