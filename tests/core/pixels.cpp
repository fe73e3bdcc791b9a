#include <cmath>
#include <limits>
#include <pitchkit/core/border.hpp>
#include <pitchkit/core/luma.hpp>
#include <random>
#include <string>

#include "support/catch.hpp"

namespace pk = pitchkit;

namespace {

/// `text` with `margin` more letters on either side.
std::string extended(const std::string& text, int margin, const pk::Border& border) {
  const int size = static_cast<int>(text.size());
  std::string result;
  for (int i = -margin; i < size + margin; ++i) result += text[border.index(i, size)];
  return result;
}

}  // namespace

TEST_CASE("borders hold at any distance") {
  CHECK(extended("abc", 8, pk::Border::reflect101()) == "abcbabcbabcbabcbabc");
  CHECK(extended("abc", 8, pk::Border::reflect()) == "baabccbaabccbaabccb");
  CHECK(extended("abc", 8, pk::Border::wrap()) == "bcabcabcabcabcabcab");
  CHECK(extended("abc", 8, pk::Border::replicate()) == "aaaaaaaaabccccccccc");
  for (const auto& border : {pk::Border(), pk::Border::reflect(), pk::Border::wrap(), pk::Border::replicate()}) {
    CHECK(extended("a", 3, border) == "aaaaaaa");
  }
  CHECK(pk::Border::wrap().index(std::int64_t{1} << 40, 3) == 1);
}

TEST_CASE("a constant border is saturated to the pixel type") {
  CHECK(pk::Border::constant(300).value<std::uint8_t>() == 255);
  CHECK(pk::Border::constant(-2.5).value<int>() == -2);
  CHECK(pk::Border::constant(7).value<pk::Rgb8>() == pk::Rgb8{7, 7, 7});
  CHECK(pk::Border::constant(pk::Rgb8{1, 2, 3}).value<pk::Vec<float, 3>>() == pk::Vec<float, 3>{1, 2, 3});
  CHECK(std::isnan(pk::Border::constant(std::nan("")).value<float>()));
}

TEMPLATE_TEST_CASE("saturate_cast rounds to even, clamps and takes NaN to 0", "", std::uint8_t, std::int8_t,
                   std::uint16_t, std::int16_t, std::uint32_t, std::int32_t) {
  using Limits = std::numeric_limits<TestType>;
  const auto is_right = [](auto value) {
    const double expected = std::fmin(std::fmax(std::nearbyint(value), Limits::lowest()), Limits::max());
    return pk::saturate_cast<TestType>(value) == static_cast<TestType>(expected);
  };
  std::mt19937 random(1);
  int wrong = 0;
  for (int i = 0; i < 100000; ++i) {
    const auto value = pk::detail::bit_cast<float>(static_cast<std::uint32_t>(random()));
    const float tie = static_cast<float>(i - 35000) + 0.5F;
    wrong += std::isnan(value) || (is_right(value) && is_right(double{value})) ? 0 : 1;
    wrong += is_right(tie) && is_right(static_cast<int>(random()) >> (i % 32)) ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(pk::saturate_cast<TestType>(std::nanf("")) == 0);
  CHECK(pk::saturate_cast<TestType>(-std::nan("")) == 0);
  CHECK(pk::saturate_cast<TestType>(HUGE_VALF) == Limits::max());
  CHECK(pk::saturate_cast<TestType>(-HUGE_VALF) == Limits::lowest());
  CHECK(pk::saturate_cast<TestType>(std::numeric_limits<std::uint64_t>::max()) == Limits::max());
}

TEST_CASE("saturate_cast keeps floating types finite and works by channel") {
  CHECK(pk::saturate_cast<float>(1e300) == std::numeric_limits<float>::max());
  CHECK(__half2float(pk::saturate_cast<__half>(1e6F)) == 65504.0F);
  CHECK(pk::saturate_cast<std::int64_t>(1e19) == std::numeric_limits<std::int64_t>::max());
  CHECK(pk::saturate_cast<pk::Rgb8>(float3{-1.0F, 2.5F, 300.0F}) == pk::Rgb8{0, 2, 255});
}

TEST_CASE("luma has the BT.601 weights") {
  CHECK(pk::luma(pk::Rgb8{0, 255, 0}) == 150);
  CHECK(pk::luma(pk::Rgba8{255, 255, 255, 0}) == 255);
  CHECK(pk::luma(float3{1, 0, 0}) == Approx(0.299).margin(1e-4));
}
