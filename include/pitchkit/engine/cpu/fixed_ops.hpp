// The CPU's loops for ops of fixed reach.
#pragma once

#include <array>
#include <pitchkit/core/neighbors.hpp>
#include <pitchkit/engine/cpu/bordered_rows.hpp>

namespace pitchkit::detail::cpu {

/// A functor that can take a whole row at once.
template <class Op>
concept HasRowForm =
    requires(const Op& op, const typename Op::In* in, typename Op::Out* out) { op.function.on_row(in, out, 0); };

template <class Op>
class PointRows final : public Rows<typename Op::Out> {
  using In = typename Op::In;
  using Out = typename Op::Out;

 public:
  PointRows(const Op& op, Rows<In>& input, const Frame& /*frame*/) : op_(op), input_(input) {
    Op::Invocation::require_on_cpu();
  }

  void select(const Range& columns) override {
    count_ = columns.size();
    input_.select(columns);
    line_.reserve(count_);
  }

  const Out* row(std::int64_t z, std::int64_t y, Out* line) override {
    const In* in = input_.row(z, y, line_.data());
    if (static_cast<const void*>(in) == line) in = std::copy_n(in, count_, line_.data()) - count_;  // in place
    if constexpr (HasRowForm<Op>) {
      op_.function.on_row(in, line, count_);
    } else {
      apply(op_, in, line, count_);
    }
    return line;
  }

 private:
  PITCHKIT_VECTOR_LOOP static void apply(const Op& op, const In* __restrict__ in, Out* __restrict__ out,
                                         std::int64_t count) {
    for (std::int64_t x = 0; x < count; ++x) out[x] = op(in[x]);
  }

  const Op& op_;
  Rows<In>& input_;
  Buffer<In> line_;
  std::int64_t count_ = 0;
};

/// Sample `i` of the lines around `centre`. Unlike a host lambda, nvcc lets `__host__ __device__` code call this.
template <class Op>
struct DownLines {
  PITCHKIT_HOST_DEVICE auto operator()(int dy) const { return to_sample<Op>(centre[dy][i]); }

  const scalar_t<typename Op::In>* const* centre;
  std::int64_t i;
};

/// One channel of the pixels around `centre`.
template <class Sum, int Channels>
struct AlongLine {
  PITCHKIT_HOST_DEVICE Sum operator()(int dx) const { return centre[dx * Channels]; }

  const Sum* centre;
};

/// One channel of the pixels around `centre`, in lines that are `pitch` bytes apart.
template <class T, int Channels>
struct AroundSample {
  PITCHKIT_HOST_DEVICE T operator()(int dy, int dx) const { return add_bytes(centre, dy * pitch)[dx * Channels]; }

  const T* centre;
  std::int64_t pitch;
};

template <class Op>
class SeparableRows final : public Rows<typename Op::Out> {
  using In = typename Op::In;
  using Out = typename Op::Out;

  using Column = DownLines<Op>;
  using Sum = decltype(std::declval<const Op&>().column(Column{}));
  static constexpr int channels = channels_v<In>;
  using Sums = Vec<Sum, channels>;
  using Window = std::array<const scalar_t<In>*, (2 * Op::reach.y) + 1>;

 public:
  SeparableRows(const Op& op, Rows<In>& input, const Frame& frame)
      : op_(op), input_(input, frame, op.border, Op::reach) {
    const In constant = op.border.template value<In>();
    Window window;
    window.fill(samples_of(&constant));
    column_pass(op, window, outside_.channels, channels);
  }

  void select(const Range& columns) override {
    columns_ = columns;
    input_.select(columns);
    sums_.reserve(input_.line().size());
  }

  const Out* row(std::int64_t z, std::int64_t y, Out* line) override {
    Window window;
    for (int k = 0; k < std::ssize(window); ++k) window[k] = samples_of(input_.row(z, y + k - Op::reach.y));
    const auto sums_at = [&](std::int64_t x) {
      return reinterpret_cast<Sum*>(sums_.data() + (x - input_.line().begin));
    };
    column_pass(op_, window, sums_at(input_.given().begin), input_.given().size() * channels);
    input_.pad(sums_.data(), outside_);
    row_pass(op_, sums_at(columns_.begin), line, columns_.size());
    return line;
  }

 private:
  PITCHKIT_VECTOR_LOOP static void column_pass(const Op op, const Window window, Sum* __restrict__ sums,
                                               std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      sums[i] = op.column(Column{&window[Op::reach.y], i});
    }
  }

  PITCHKIT_VECTOR_LOOP static void row_pass(const Op op, const Sum* __restrict__ sums, Out* __restrict__ out,
                                            std::int64_t count) {
    const auto result = [&](std::int64_t i) { return op.row(AlongLine<Sum, channels>{sums + i}); };
    if constexpr (Scalar<decltype(result(0))>) {
      for (std::int64_t i = 0; i < count * channels; ++i) set_channel(samples_of(out)[i], 0, result(i));
    } else {
      for (std::int64_t x = 0; x < count; ++x) {
        for (int c = 0; c < channels; ++c) set_channel(out[x], c, result((x * channels) + c));
      }
    }
  }

  const Op& op_;
  BorderedRows<In> input_;
  Sums outside_{};
  Buffer<Sums> sums_;
  Range columns_;
};

/// `Neighbors` needs evenly spaced lines. Each row is therefore kept twice, a window's height apart, so that the
/// latest rows always stand in order somewhere.
template <class Op>
class StencilRows final : public Rows<typename Op::Out> {
  using In = typename Op::In;
  using Out = typename Op::Out;
  static constexpr int height = (2 * Op::reach.y) + 1;
  static constexpr int depth = (2 * Op::reach.z) + 1;

 public:
  StencilRows(const Op& op, Rows<In>& input, const Frame& frame)
      : op_(op), frame_(frame), input_(input, frame, op.border, {Op::reach.x, 0}) {
    Op::Invocation::require_on_cpu();
  }

  void select(const Range& columns) override {
    columns_ = columns;
    input_.select(columns);
    line_length_ = input_.line().size();
    lines_.reserve(line_length_ * 2 * height * depth);
    next_.z = -1;
  }

  const Out* row(std::int64_t z, std::int64_t y, Out* line) override {
    const bool follows = z == next_.z && y == next_.y;
    for (int dy = follows ? Op::reach.y : -Op::reach.y; dy <= Op::reach.y; ++dy) push(z, y + dy);
    next_ = Index{.y = y + 1, .z = z};

    const In* centre = line_at(Op::reach.z, oldest_ + Op::reach.y) + (columns_.begin - input_.line().begin);

    const std::int64_t width = frame_.image.width;
    for (std::int64_t x = columns_.begin; x < columns_.end;) {  // more than once only where the columns wrap around
      const Index first{Border::wrap().index(x, width), Border::wrap().index(y, frame_.image.height), z};
      const std::int64_t count = min(columns_.end - x, width - first.x);
      apply(op_, centre + (x - columns_.begin), line_length_ * std::int64_t{sizeof(In)},
            frame_.placement(first.x, first.y, z), line + (x - columns_.begin), count);
      x += count;
    }
    return line;
  }

 private:
  In* line_at(int slice, int index) { return lines_.data() + (((slice * 2 * height) + index) * line_length_); }

  void push(std::int64_t z, std::int64_t y) {
    for (int slice = 0; slice < depth; ++slice) {
      input_.padded_row(z + slice - Op::reach.z, y, line_at(slice, oldest_));
      std::copy_n(line_at(slice, oldest_), line_length_, line_at(slice, oldest_ + height));
    }
    oldest_ = (oldest_ + 1) % height;
  }

  PITCHKIT_VECTOR_LOOP static void apply(const Op& op, const In* __restrict__ centre, std::int64_t pitch,
                                         const Index first, Out* __restrict__ out, std::int64_t count) {
    if constexpr (Op::is_correlation) {  // whole pixels would not vectorise
      const auto function = op.function;
      for (std::int64_t i = 0; i < count * channels_v<In>; ++i) {
        const AroundSample<scalar_t<In>, channels_v<In>> around{samples_of(centre) + i, pitch};
        samples_of(out)[i] = convert_scalar<scalar_t<Out>>(function.weigh(around));
      }
    } else {
      for (std::int64_t x = 0; x < count; ++x) {
        out[x] = op(typename Op::Neighborhood(centre + x, {first.x + x, first.y, first.z}, pitch, pitch * 2 * height));
      }
    }
  }

  const Op& op_;
  Frame frame_;
  BorderedRows<In> input_;
  Buffer<In> lines_;
  Range columns_;
  std::int64_t line_length_ = 0;
  Index next_;
  int oldest_ = 0;
};

}  // namespace pitchkit::detail::cpu
