// What is saved comes back, and pixel types convert by the stated rules.
#include <thread>

#include "files.hpp"

namespace files {

namespace {

template <class P>
void check_round_trips(std::initializer_list<const char*> extensions) {
  const Folder folder;
  std::mt19937 random(sizeof(P));
  std::vector<pk::Extent<2>> extents = {pk::shape(1, 1), pk::shape(301, 1), pk::shape(2, 140'001), pk::shape(331, 409)};
  for (int i = 0; i < 6; ++i) extents.push_back(pk::shape(1 + (random() % 40), 1 + (random() % 40)));
  for (const auto& extent : extents) {
    const auto whole = random_image<P>(extent.width + 3, extent.height + 1, static_cast<unsigned>(random()));
    const auto part = whole.roi({.x = 1, .y = 1, .width = extent.width});
    for (const std::string extension : extensions) {
      CAPTURE(extension, extent, sizeof(P));
      pk::save_image(folder / ("image" + extension), part);
      const auto loaded = pk::load_image<P>(folder / ("image" + extension));
      REQUIRE(loaded.extent() == extent);
      REQUIRE((samples(loaded) == samples(part)));
    }
  }
}

}  // namespace

TEST_CASE("lossless formats return every pixel of a pitched view") {
  check_round_trips<std::uint8_t>({".png", ".bmp", ".pgm", ".PNM"});
  check_round_trips<pk::Rgb8>({".PNG", ".Bmp", ".ppm"});
  check_round_trips<pk::Rgba8>({".png", ".bmp"});
  check_round_trips<pk::Vec<std::uint8_t, 2>>({".png"});
  check_round_trips<std::uint16_t>({".png", ".pgm"});
  check_round_trips<Rgb16>({".png", ".ppm"});
  check_round_trips<Rgba16>({".png"});
  check_round_trips<float>({".pfm"});
  check_round_trips<float3>({".pfm"});
}

TEST_CASE("PFM keeps the bits of any float") {
  const std::uint32_t bits[] = {0x7fc00123, 0xff800000, 0x80000000, 1};  // NaN, -infinity, -0, the least subnormal
  float values[4];
  std::memcpy(values, bits, sizeof(bits));
  const std::string file = encode(".pfm", pk::HostView<float, 2>(values, pk::shape(1, 4)));
  std::uint32_t loaded[4];
  std::memcpy(loaded, load<float>(file).data(), sizeof(loaded));
  CHECK(std::equal(bits, bits + 4, loaded));
  CHECK(decode(file) == Samples{0, 0, 0, 0});
}

TEST_CASE("JPEG comes closer as its quality rises") {
  pk::HostArray<pk::Rgb8, 2> whole(pk::shape(70, 101));
  for (int y = 0; y < 70; ++y) {
    for (int x = 0; x < 101; ++x) whole(y, x) = pk::saturate_cast<pk::Rgb8>(pk::Vec<int, 3>{2 * x, 3 * y, x + y});
  }
  const auto part = whole.roi({.x = 2, .width = 93});
  const auto error_at = [&](int quality) {
    return mean_difference(decode<pk::Rgb8>(encode(".JPEG", part, {.quality = quality})), samples(part));
  };
  CHECK(error_at(100) < 0.5);
  CHECK(error_at(90) < 1.5);
  CHECK(error_at(10) > 3);

  const auto gray = random_image<std::uint8_t>(33, 17);
  CHECK(mean_difference(decode(encode(".jpg", gray, {.quality = 100})), samples(gray)) < 0.5);
}

TEST_CASE("depth changes keep white white, and gray is the luma of the result") {
  const std::string green = "P6 1 1 255\n" + bytes({0, 255, 0});
  CHECK(decode(green) == Samples{150});
  CHECK(decode<Rgba16>(green) == Samples{0, 65535, 0, 65535});
  CHECK(decode<float>("P5 1 1 255\n\x80") == Samples{128.0F / 255});
  CHECK(decode<pk::Rgba8>("P5 1 1 65535\n\x01\xff") == Samples{2, 2, 2, 255});

  const std::string file = encode(".png", random_image<Rgba16>(37, 5));
  const auto check = [&]<class Colour>(Colour /*tag*/) {
    const auto colour = load<Colour>(file);
    Samples expected;
    for (const Colour& pixel : std::span(colour.data(), 37 * 5)) expected.push_back(pk::luma(pixel));
    CHECK(decode<pk::scalar_t<Colour>>(file) == expected);
  };
  check(pk::Rgb8{});
  check(Rgba16{});
  check(float3{});
}

TEST_CASE("threads load and save at once, also the same file") {
  const Folder folder;
  const auto common = random_image<pk::Rgb8>(64, 64);
  const Samples expected = decode<pk::Rgb8>(encode(".jpg", common));
  std::atomic<int> right = 0;
  const auto work = [&](unsigned seed) {
    const auto own = random_image<pk::Rgb8>(50, 40, seed);
    const std::string path = folder / (std::to_string(seed) + ".png");
    for (int round = 0; round < 10; ++round) {
      pk::save_image(path, own);
      pk::save_image(folder / "common.jpg", common);
      if (samples(pk::load_image<pk::Rgb8>(path)) == samples(own)) ++right;
      if (samples(pk::load_image<pk::Rgb8>(folder / "common.jpg")) == expected) ++right;
    }
  };
  std::vector<std::thread> threads(6);
  for (unsigned i = 0; i < threads.size(); ++i) threads[i] = std::thread(work, i);
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 6 * 10 * 2);
  CHECK(folder.entries() == 7);
}

}  // namespace files
