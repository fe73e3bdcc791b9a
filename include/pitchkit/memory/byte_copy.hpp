// A strided copy as plain data, whatever its element type and rank.
// The loops over axes are kept out of line: unrolled at each use, they would only add to every program's build time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <pitchkit/core/view.hpp>

namespace pitchkit::detail {

/// One axis outside the rows. Strides are bytes.
struct CopyAxis {
  std::int64_t size = 1;
  std::int64_t src_stride = 0;
  std::int64_t dst_stride = 0;
};

/// Rows of `row_bytes`, repeated along `axes`, innermost first.
struct ByteCopy {
  static constexpr int max_rank = 15;

  const std::byte* src = nullptr;
  std::byte* dst = nullptr;
  std::int64_t row_bytes = 0;
  int rank = 0;
  CopyAxis axes[max_rank]{};

  /// Adds an axis outside the others.
  void push(const CopyAxis& axis) {
    if (rank == max_rank) fail<ShapeError>("at most ", max_rank, " axes can have strides of their own");
    axes[rank++] = axis;
  }

  /// As `push`, but folds the axis into the one inside it if the two are contiguous on both sides.
  void fold(const CopyAxis& axis) {
    if (axis.size == 1) return;
    const CopyAxis inner = rank > 0 ? axes[rank - 1] : CopyAxis{row_bytes, 1, 1};
    if (axis.src_stride == inner.size * inner.src_stride && axis.dst_stride == inner.size * inner.dst_stride) {
      (rank > 0 ? axes[rank - 1].size : row_bytes) *= axis.size;
    } else {
      push(axis);
    }
  }

  /// How many positions the axes from `kept` outwards have.
  [[nodiscard, gnu::noinline]] std::int64_t parts(int kept) const {
    std::int64_t count = 1;
    for (int axis = kept; axis < rank; ++axis) count *= axes[axis].size;
    return count;
  }

  /// The copy of the `kept` innermost axes at one of those positions.
  [[nodiscard, gnu::noinline]] ByteCopy part(int kept, std::int64_t index) const {
    ByteCopy inner = *this;
    inner.rank = min(kept, rank);
    for (int axis = kept; axis < rank; index /= axes[axis++].size) inner.advance(axes[axis], index % axes[axis].size);
    return inner;
  }

  void advance(const CopyAxis& axis, std::int64_t steps) {
    src += steps * axis.src_stride;
    dst += steps * axis.dst_stride;
  }

  [[nodiscard]] std::int64_t rows() const { return parts(0); }
  [[nodiscard]] std::int64_t bytes() const { return rows() * row_bytes; }

  /// Whether one side, named by its stride, is a single run of bytes.
  [[nodiscard]] bool is_gapless(std::int64_t CopyAxis::* stride) const {
    std::int64_t run = row_bytes;
    for (int axis = 0; axis < rank; run *= axes[axis++].size) {
      if (axes[axis].*stride != run) return false;
    }
    return true;
  }

  /// The greatest power of two, up to 16, of which the addresses of all rows and their length are multiples.
  [[nodiscard]] int alignment() const {
    auto bits = reinterpret_cast<std::intptr_t>(src) | reinterpret_cast<std::intptr_t>(dst) | row_bytes | 16;
    for (int axis = 0; axis < rank; ++axis) bits |= axes[axis].src_stride | axes[axis].dst_stride;
    return static_cast<int>(bits & -bits);
  }
};

template <int N>
void check_same_extent(const Extent<N>& src, const Extent<N>& dst) {
  if (!(src == dst)) fail<ShapeError>("the source is ", src, " but the destination is ", dst);
}

/// The copy from `src` to `dst` with its contiguous axes folded. Throws `ShapeError` if the extents differ.
template <class Src, class Dst>
ByteCopy byte_copy(const Src& src, const Dst& dst) {
  constexpr int rank = Dst::rank;
  check_same_extent(src.extent(), dst.extent());
  ByteCopy copy{reinterpret_cast<const std::byte*>(src.data()), reinterpret_cast<std::byte*>(dst.data())};
  if (dst.empty()) return copy;
  copy.row_bytes = dst.extent().width * dst.layout().stride[rank - 1];
  for (int axis = rank - 2; axis >= 0; --axis) {
    copy.fold({dst.extent()[axis], src.layout().stride[axis], dst.layout().stride[axis]});
  }
  return copy;
}

/// Calls `visit(src_row, dst_row)` for every row.
template <class Visit>
void for_each_row(const ByteCopy& copy, Visit visit) {
  const CopyAxis rows = copy.rank > 0 ? copy.axes[0] : CopyAxis{};
  for (std::int64_t index = 0, planes = copy.parts(1); index < planes; ++index) {
    const ByteCopy plane = copy.part(1, index);
    for (std::int64_t row = 0; row < rows.size; ++row) {
      visit(plane.src + (row * rows.src_stride), plane.dst + (row * rows.dst_stride));
    }
  }
}

/// Cuts a copy that is not empty into boxes of at most `most_bytes`. A longer row is cut at multiples of that.
class Pieces {
 public:
  [[gnu::noinline]] Pieces(const ByteCopy& whole, std::int64_t most_bytes) : whole_(whole), step_(most_bytes) {
    CopyAxis cut{whole.row_bytes, 1, 1};
    while (kept_ < whole.rank && cut.size <= step_) {
      step_ /= cut.size;
      cut = whole.axes[kept_++];
    }
    cut_ = cut;
    cuts_ = ceil_div(cut.size, step_);
  }

  [[nodiscard]] std::int64_t count() const { return cuts_ * whole_.parts(kept_); }

  [[nodiscard, gnu::noinline]] ByteCopy operator[](std::int64_t index) const {
    ByteCopy piece = whole_.part(kept_, index / cuts_);
    const std::int64_t first = index % cuts_ * step_;
    piece.advance(cut_, first);
    (kept_ > 0 ? piece.axes[kept_ - 1].size : piece.row_bytes) = min(step_, cut_.size - first);
    return piece;
  }

 private:
  ByteCopy whole_;
  int kept_ = 0;       ///< the rank of a piece
  CopyAxis cut_;       ///< the outermost axis that a piece has; the bytes of a row if it has none
  std::int64_t step_;  ///< how much of that axis a piece takes
  std::int64_t cuts_ = 0;
};

/// A piece of a copy as two copies, through packed rows at `chunk`.
struct TwoLegs {
  [[gnu::noinline]] TwoLegs(const ByteCopy& piece, std::byte* chunk)
      : in{piece.src, chunk, piece.row_bytes}, out{chunk, piece.dst, piece.row_bytes} {
    std::int64_t packed_stride = piece.row_bytes;
    for (int axis = 0; axis < piece.rank; packed_stride *= piece.axes[axis++].size) {
      in.fold({piece.axes[axis].size, piece.axes[axis].src_stride, packed_stride});
      out.fold({piece.axes[axis].size, packed_stride, piece.axes[axis].dst_stride});
    }
  }

  ByteCopy in;
  ByteCopy out;
};

}  // namespace pitchkit::detail
