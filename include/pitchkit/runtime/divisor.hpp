// Division by a number that the host knows, which a GPU has no instruction for.
#pragma once

#include <bit>
#include <pitchkit/core/config.hpp>

namespace pitchkit::detail {

/// Divides by one multiplication. Both numbers must leave the highest bit of `Unsigned` clear.
template <class Unsigned>
class Divisor {
  static constexpr int bits = std::numeric_limits<Unsigned>::digits;
  using Product = std::conditional_t<bits == 32, std::uint64_t, __uint128_t>;

 public:
  struct Result {
    Unsigned quotient;
    Unsigned remainder;
  };

  explicit Divisor(Unsigned value = 1)
      : value_(value),
        shift_(std::bit_width(value - 1)),
        factor_(static_cast<Unsigned>(((Product{1} << (bits - 1 + shift_)) + value - 1) / value)) {}

  [[nodiscard]] PITCHKIT_HOST_DEVICE Unsigned value() const { return value_; }

  [[nodiscard]] PITCHKIT_HOST_DEVICE Result divide(Unsigned number) const {
    const Unsigned quotient = static_cast<Unsigned>((Product{factor_} * (2 * number)) >> bits) >> shift_;
    return {quotient, number - (quotient * value_)};
  }

 private:
  Unsigned value_;
  unsigned shift_;
  Unsigned factor_;
};

}  // namespace pitchkit::detail
