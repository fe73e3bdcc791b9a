// Division by a number that the host knows, which a GPU has no instruction for.
#pragma once

#include <bit>
#include <pitchkit/core/config.hpp>

namespace pitchkit::detail {

/// Divides by one multiplication. Both numbers must be below 2^31.
class Divisor {
 public:
  struct Result {
    unsigned quotient;
    unsigned remainder;
  };

  explicit Divisor(unsigned value)
      : value_(value),
        shift_(std::bit_width(value - 1)),
        factor_(static_cast<unsigned>(((std::uint64_t{1} << (31 + shift_)) + value - 1) / value)) {}

  [[nodiscard]] PITCHKIT_HOST_DEVICE unsigned value() const { return value_; }

  [[nodiscard]] PITCHKIT_HOST_DEVICE Result divide(unsigned number) const {
    const unsigned twice = 2 * number;
    const unsigned quotient = static_cast<unsigned>((std::uint64_t{factor_} * twice) >> 32U) >> shift_;
    return {quotient, number - (quotient * value_)};
  }

 private:
  unsigned value_;
  unsigned shift_;
  unsigned factor_;
};

}  // namespace pitchkit::detail
