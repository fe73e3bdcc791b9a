#include <pitchkit/runtime/divisor.hpp>
#include <random>

#include "support/catch.hpp"

TEST_CASE("a Divisor divides exactly") {
  constexpr unsigned most = std::numeric_limits<int>::max();
  std::mt19937 random(9);
  for (int shift = 0; shift < 31; ++shift) {
    const unsigned power = 1U << shift;
    const auto any = static_cast<unsigned>(power + (random() % power));
    for (const unsigned value : {power, power + 1, (2 * power) - 1, any}) {
      const pitchkit::detail::Divisor divisor(value);
      const unsigned multiple = most / value * value;
      for (const unsigned number :
           {0U, value - 1, value, multiple - 1, multiple, most, static_cast<unsigned>(random() & most)}) {
        CAPTURE(number, value);
        REQUIRE(divisor.divide(number).quotient == number / value);
        REQUIRE(divisor.divide(number).remainder == number % value);
      }
    }
  }
}
