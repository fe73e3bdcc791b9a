// One thread's `Rows` for every op of a chain, linked up.
#pragma once

#include <memory>
#include <pitchkit/engine/cpu/fixed_ops.hpp>
#include <pitchkit/engine/cpu/mean_rows.hpp>
#include <pitchkit/engine/cpu/wide_ops.hpp>
#include <pitchkit/stages/fork.hpp>
#include <pitchkit/stages/separable.hpp>

namespace pitchkit::detail::cpu {

/// One branch's share of a fork's input.
template <class T>
class BranchRows final : public Rows<T> {
 public:
  explicit BranchRows(BorderedRows<T>& shared, std::int64_t width) : shared_(shared), width_(width) {}

  void select(const Range& columns) override { columns_ = columns; }

  // Always a copy: another branch may push the row out of the shared lines.
  const T* row(std::int64_t z, std::int64_t y, T* line) override {
    const Range given = shared_.given();
    const T* pixels = shared_.row(z, y);
    if (given.begin <= columns_.begin && columns_.end <= given.end) {
      std::copy_n(pixels + (columns_.begin - given.begin), columns_.size(), line);
    } else {
      for (std::int64_t x = columns_.begin; x < columns_.end; ++x) {
        line[x - columns_.begin] = pixels[Border::wrap().index(x - given.begin, width_)];
      }
    }
    return line;
  }

 private:
  BorderedRows<T>& shared_;
  std::int64_t width_;
  Range columns_;
};

/// Makes a fork's input once for all of its branches.
template <class In, class Out>
class ForkRows final : public Rows<Out> {
 public:
  ForkRows(Rows<In>& input, const Frame& frame, bool wraps, const Reach& reach)
      : shared_(input, frame, wraps ? Border::wrap() : Border::replicate(), reach) {}

  BorderedRows<In>& shared() { return shared_; }
  void join(Rows<Out>& branches) { branches_ = &branches; }

  void select(const Range& columns) override {
    shared_.select(columns);
    branches_->select(columns);
  }
  const Out* row(std::int64_t z, std::int64_t y, Out* line) override { return branches_->row(z, y, line); }

 private:
  BorderedRows<In> shared_;
  Rows<Out>* branches_ = nullptr;
};

/// Owns the `Rows` that it makes. The ops must outlive it.
class Network {
 public:
  Network(const Frame& frame, bool wraps) : frame_(frame), wraps_(wraps) {}

  template <class... Ts>
  auto& source(const Tuple<Stack<const Ts>...>& planes) {
    return *unpack(planes, [&](const auto&... plane) {
      if constexpr (sizeof...(Ts) == 1) {
        return (&make<PlaneRows<Ts>>(plane, frame_), ...);
      } else {
        return &make<JoinedRows<Ts...>>(make<PlaneRows<Ts>>(plane, frame_)...);
      }
    });
  }

  /// The rows that the ops from `First` on make of `input`.
  template <int First = 0, class In, class... Ops>
  auto& through(Rows<In>& input, const Chain<Ops...>& ops) {
    if constexpr (First == sizeof...(Ops)) {
      return input;
    } else {
      return through<First + 1>(add(input, get<First>(ops)), ops);
    }
  }

 private:
  /// Not inlined: where g++ sees the allocation, it warns that its own wrong guesses at a virtual call overrun it.
  template <class T, class... Arguments>
  __attribute__((noinline)) T& make(Arguments&&... arguments) {
    auto part = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    parts_.push_back(part);
    return *part;
  }

  template <class In, class Op>
  Rows<typename Op::Out>& add(Rows<In>& input, const Op& op) {
    if constexpr (Op::kind == Kind::point) {
      return make<PointRows<Op>>(op, input, frame_);
    } else if constexpr (Op::kind == Kind::separable) {
      return make<SeparableRows<Op>>(op, input, frame_);
    } else if constexpr (Op::kind == Kind::stencil) {
      return make<StencilRows<Op>>(op, input, frame_);
    } else if constexpr (Op::kind == Kind::wide_volume) {
      return make<VolumeRows<Op>>(op, input, frame_);
    } else if constexpr (Op::kind == Kind::fork) {
      return add_fork(input, op);
    } else {
      return add_wide(input, op);
    }
  }

  template <class In, class Op>
  Rows<typename Op::Out>& add_wide(Rows<In>& input, const Op& op) {
    Rows<typename Op::Out>* rows = nullptr;
    const auto add_unrolled = [&]<class Fixed>(const Fixed& fixed) { rows = &add(input, make<Fixed>(fixed)); };
    if (visit_unrolled(op, typename Op::Unrolled{}, add_unrolled)) return *rows;
    if constexpr (WideByteMean<Op>) {
      if (sums_exactly(op.taps)) return make<MeanRows<Op>>(op, input, frame_);
    }
    using Wide = std::conditional_t<Op::kind == Kind::wide_filter, WideFilterRows<Op>, WideSeparableRows<Op>>;
    return make<Wide>(op, input, frame_);
  }

  template <class In, class... Chains>
  auto& add_fork(Rows<In>& input, const ForkOp<In, Chains...>& op) {
    auto& fork = make<ForkRows<In, Tuple<output_t<In, Chains>...>>>(input, frame_, wraps_, reach_of(op));
    unpack(op.branches, [&](const auto&... branches) {
      fork.join(make<JoinedRows<output_t<In, Chains>...>>(
          through(make<BranchRows<In>>(fork.shared(), frame_.image.width), branches)...));
    });
    return fork;
  }

  Frame frame_;
  bool wraps_;
  std::vector<std::shared_ptr<void>> parts_;
};

}  // namespace pitchkit::detail::cpu
