#include <pitchkit/core/half.hpp>

#include "support/catch.hpp"

namespace detail = pitchkit::detail;

TEST_CASE("half conversions equal CUDA's, at every half and around every tie") {
  int wrong = 0;
  const auto check_rounding = [&](float value) {
    const __half ours = detail::float_to_half(value);
    wrong += static_cast<int>(std::isnan(value) ? !std::isnan(__half2float(ours))
                                                : __half_as_ushort(ours) != __half_as_ushort(__float2half_rn(value)));
  };
  for (unsigned bits = 0; bits <= 0xffff; ++bits) {
    const __half half = __ushort_as_half(static_cast<std::uint16_t>(bits));
    const float exact = __half2float(half);
    const float ours = detail::half_to_float(half);
    wrong += static_cast<int>(std::isnan(exact) ? !std::isnan(ours)
                                                : detail::bit_cast<int>(ours) != detail::bit_cast<int>(exact));
    const float tie = (exact + __half2float(__ushort_as_half(static_cast<std::uint16_t>(bits + 1)))) / 2;
    for (const float value : {exact, tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)})
      check_rounding(value);
  }
  for (const float value : {65519.99F, 65520.0F, -1e30F, 1e-30F, 1e-45F}) check_rounding(value);
  CHECK(wrong == 0);
}
