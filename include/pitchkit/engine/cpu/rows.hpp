// The CPU schedule's one interface: ask for a row, get a row. Each op keeps the few lines it needs, in cache.
#pragma once

#include <algorithm>
#include <pitchkit/engine/job.hpp>
#include <pitchkit/memory/host_array.hpp>
#include <vector>

namespace pitchkit::detail::cpu {

/// Uninitialised memory that only grows.
template <class T>
class Buffer {
 public:
  /// Room for `count` elements. The old ones are lost.
  T* reserve(std::int64_t count) {
    if (count > array_.size()) array_ = HostArray<T, 1>({.width = count});
    return data();
  }
  [[nodiscard]] T* data() { return array_.data(); }

 private:
  HostArray<T, 1> array_;
};

/// The rows of an image, made on demand, fastest from the top down. Positions lie inside the image, except that with
/// a wrapping border x and y may run on past its edges.
template <class T>
class Rows {
 public:
  Rows() = default;
  Rows(const Rows&) = delete;
  Rows(Rows&&) = delete;
  Rows& operator=(const Rows&) = delete;
  Rows& operator=(Rows&&) = delete;
  virtual ~Rows() = default;

  /// Chooses the columns that `row` gives from now on.
  virtual void select(const Range& columns) = 0;

  /// Row `y` of slice `z`: either `line`, filled, or a pointer into the source.
  virtual const T* row(std::int64_t z, std::int64_t y, T* line) = 0;

  /// Row `y` of slice `z`, in `line`.
  void copy_row(std::int64_t z, std::int64_t y, T* line, std::int64_t count) {
    const T* pixels = row(z, y, line);
    if (pixels != line) std::copy_n(pixels, count, line);
  }
};

/// One plane of a job's source.
template <class T>
class PlaneRows final : public Rows<T> {
 public:
  PlaneRows(const Stack<const T>& plane, const Frame& frame) : plane_(plane), image_(frame.image) {}

  void select(const Range& columns) override { columns_ = columns; }

  const T* row(std::int64_t z, std::int64_t y, T* line) override {
    const T* pixels = plane_.row(z, Border::wrap().index(y, image_.height));
    if (columns_.begin >= 0 && columns_.end <= image_.width) return pixels + columns_.begin;
    for (std::int64_t x = columns_.begin; x < columns_.end;) {
      const std::int64_t from = Border::wrap().index(x, image_.width);
      const std::int64_t count = min(columns_.end - x, image_.width - from);
      std::copy_n(pixels + from, count, line + (x - columns_.begin));
      x += count;
    }
    return line;
  }

 private:
  Stack<const T> plane_;
  Extent<3> image_;
  Range columns_;
};

/// The tuples that several images make.
template <class... Ts>
class JoinedRows final : public Rows<Tuple<Ts...>> {
 public:
  explicit JoinedRows(Rows<Ts>&... inputs) : inputs_(pitchkit::tuple_of(&inputs...)) {}

  void select(const Range& columns) override {
    count_ = columns.size();
    for_each_member(inputs_, [&](auto* input) { input->select(columns); });
    for_each_member(lines_, [&](auto& line) { line.reserve(count_); });
  }

  const Tuple<Ts...>* row(std::int64_t z, std::int64_t y, Tuple<Ts...>* line) override {
    join_rows(z, y, line, std::make_integer_sequence<int, sizeof...(Ts)>{});
    return line;
  }

 private:
  template <int... I>
  void join_rows(std::int64_t z, std::int64_t y, Tuple<Ts...>* line, std::integer_sequence<int, I...> /*all*/) {
    interleave(line, count_, get<I>(inputs_)->row(z, y, get<I>(lines_).data())...);
  }

  static void interleave(Tuple<Ts...>* __restrict__ line, std::int64_t count, const Ts*... rows) {
    for (std::int64_t x = 0; x < count; ++x) line[x] = pitchkit::tuple_of(rows[x]...);
  }

  Tuple<Rows<Ts>*...> inputs_;
  Tuple<Buffer<Ts>...> lines_;
  std::int64_t count_ = 0;
};

}  // namespace pitchkit::detail::cpu
