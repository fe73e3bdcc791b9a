#include <pitchkit/runtime/divisor.hpp>
#include <random>

#include "support/catch.hpp"

TEMPLATE_TEST_CASE("a Divisor divides exactly", "", std::uint32_t, std::uint64_t) {
  constexpr int bits = std::numeric_limits<TestType>::digits;
  constexpr TestType most = std::numeric_limits<TestType>::max() / 2;
  std::mt19937_64 random(9);
  for (int shift = 0; shift < bits - 1; ++shift) {
    const TestType power = TestType{1} << shift;
    const auto any = static_cast<TestType>(power + (random() % power));
    for (const TestType value : {power, power + 1, (2 * power) - 1, any}) {
      const pitchkit::detail::Divisor<TestType> divisor(value);
      const TestType multiple = most / value * value;
      for (const TestType number :
           {TestType{0}, value - 1, value, multiple - 1, multiple, most, static_cast<TestType>(random() & most)}) {
        CAPTURE(number, value);
        REQUIRE(divisor.divide(number).quotient == number / value);
        REQUIRE(divisor.divide(number).remainder == number % value);
      }
    }
  }
}
