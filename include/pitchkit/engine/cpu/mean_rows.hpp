// The CPU's wide `box` of 8-bit pixels: exact running sums, whose cost does not depend on the size.
#pragma once

#include <pitchkit/engine/cpu/bordered_rows.hpp>
#include <pitchkit/stages/box.hpp>

namespace pitchkit::detail::cpu {

template <class Op>
class MeanRows final : public Rows<typename Op::Out> {
  using P = typename Op::In;
  static constexpr int channels = channels_v<P>;
  using Sums = Vec<std::int32_t, channels>;

 public:
  MeanRows(const Op& op, Rows<P>& input, const Frame& frame)
      : input_(input, frame, op.border, op.reach()), reach_(op.reach()), share_(mean_share(op.taps)) {
    for (int c = 0; c < channels; ++c)
      outside_[c] = op.border.template value<Vec<std::uint8_t, channels>>()[c] * op.taps.y.size();
  }

  void select(const Range& columns) override {
    count_ = columns.size();
    input_.select(columns);
    columns_.reserve(input_.line().size());
    sums_.reserve(count_);
    next_.z = -1;
  }

  const P* row(std::int64_t z, std::int64_t y, P* line) override {
    const auto column = [&](std::int64_t x) { return columns_.data() + (x - input_.line().begin); };
    std::int32_t* given = samples_of(column(input_.given().begin));
    const std::int64_t samples = input_.given().size() * channels;
    if (z != next_.z || y != next_.y) {
      std::fill_n(given, samples, 0);
      for (int dy = -reach_.y; dy < reach_.y; ++dy) accumulate<1>(given, samples_of(input_.row(z, y + dy)), samples);
    }
    next_ = Index{.y = y + 1, .z = z};

    accumulate<1>(given, samples_of(input_.row(z, y + reach_.y)), samples);
    input_.pad(columns_.data(), outside_);
    sum_along(column(input_.padded().begin), sums_.data(), count_, 2 * reach_.x);
    accumulate<-1>(given, samples_of(input_.row(z, y - reach_.y)), samples);
    divide(samples_of(sums_.data()), samples_of(line), count_ * channels, share_);
    return line;
  }

 private:
  template <int Sign>
  PITCHKIT_VECTOR_LOOP static void accumulate(std::int32_t* __restrict__ sums, const std::uint8_t* row,
                                              std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) sums[i] += Sign * row[i];
  }

  static void sum_along(const Sums* columns, Sums* __restrict__ sums, std::int64_t count, int span) {
    Sums sum{};
    for (int x = 0; x < span; ++x) static_for<channels>([&](int c) { sum[c] += columns[x][c]; });
    for (std::int64_t x = 0; x < count; ++x) {
      static_for<channels>([&](int c) {
        sums[x][c] = sum[c] + columns[x + span][c];
        sum[c] += columns[x + span][c] - columns[x][c];
      });
    }
  }

  /// Adding 2^23 leaves the rounded quotient in the low bits.
  PITCHKIT_VECTOR_LOOP static void divide(const std::int32_t* sums, std::uint8_t* __restrict__ out, std::int64_t count,
                                          float share) {
    for (std::int64_t i = 0; i < count; ++i) {
      out[i] =
          static_cast<std::uint8_t>(bit_cast<std::uint32_t>(multiply_add(static_cast<float>(sums[i]), share, 0x1p23F)));
    }
  }

  BorderedRows<P> input_;
  Reach reach_;
  float share_;
  Sums outside_{};
  Buffer<Sums> columns_;  ///< between rows, the sums of all but the last of the next one's rows
  Buffer<Sums> sums_;
  std::int64_t count_ = 0;
  Index next_;
};

}  // namespace pitchkit::detail::cpu
