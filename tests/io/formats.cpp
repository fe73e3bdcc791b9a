// Each format's variants load with the right pixels, and its damaged files with the right error.
#include "handmade.hpp"

namespace files {

namespace {

/// The colour of each 8x8 block in the first row.
template <class P = std::uint8_t>
Samples block_colours(const std::string& file) {
  const auto image = load<P>(file);
  Samples colours;
  for (std::int64_t x = 0; x < image.extent().width; x += 8) {
    for (int c = 0; c < pk::channels_v<P>; ++c) colours.push_back(pk::channel(image(3, x + 3), c));
  }
  return colours;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("PGM headers as programs write them") {
  const std::string pixels = GENERATE("\n\r# 5\n"s, "#\n\n\0 \r"s, " \r\nP5\t"s);
  const std::string header =
      GENERATE("P5\n3 2\n255\n"s, "P5 3 2 255 "s, "P5\r3 2\r255\r"s, "P5\r\n3 2\r\n255\r\n"s, "P5 3 2 255\r\n"s,
               "P5\n# GIMP\n3 # wide\n\n2#high\n0255\n"s, "P5\n3\t2\n255 \n"s, "P5\n3 2\n255# last\n"s);
  CAPTURE(header, pixels);
  CHECK(decode(header + pixels) == Samples(pixels.begin(), pixels.end()));
  CHECK_THAT(refusal(header + pixels.substr(0, 4)), ContainsSubstring("truncated"));
}

TEST_CASE("only blank space or another image follows a PGM") {
  CHECK(decode("P5 2 1 255\nab\n") == Samples{'a', 'b'});
  CHECK(decode("P5\r\n2 1\r\n255\r\nab\r\n") == Samples{'a', 'b'});
  CHECK(decode("P5 2 1 255\nabP5 1 1 255\nc") == Samples{'a', 'b'});
  CHECK_THAT(refusal("P5 2 1 255\nabcd"), ContainsSubstring("more data"));
  CHECK_THAT(refusal("P5\r\n3 1\r\n255\r\na\r\n "), ContainsSubstring("CRLF"));
  CHECK_THAT(refusal("P5\r\n2 1\r\n255\r\na"), ContainsSubstring("truncated"));
}

TEST_CASE("PGM and PPM samples are big-endian and scaled by their maxval") {
  CHECK(decode<std::uint16_t>("P5 1 1 65535\n\x12\x34") == Samples{0x1234});
  CHECK(decode<Rgb16>("P6 1 1 65535\n\x12\x34\x56\x78\x9a\xbc") == Samples{0x1234, 0x5678, 0x9abc});

  const int maxval = GENERATE(1, 2, 100, 254, 255, 256, 1023, 4095, 65534, 65535);
  std::string file = pk::detail::concat("P5 ", maxval + 1, " 1 ", maxval, "\n");
  Samples as_u8;
  Samples as_u16;
  Samples as_float;
  for (std::int64_t sample = 0; sample <= maxval; ++sample) {
    file += big(sample, maxval > 255 ? 2 : 1);
    const auto nearest = [&](int white) { return ((2 * sample * white) + maxval) / maxval / 2; };
    as_u8.push_back(static_cast<double>(nearest(255)));
    as_u16.push_back(static_cast<double>(nearest(65535)));
    as_float.push_back(static_cast<float>(sample) / static_cast<float>(maxval));
  }
  CAPTURE(maxval);
  CHECK((decode(file) == as_u8));
  CHECK((decode<std::uint16_t>(file) == as_u16));
  CHECK((decode<float>(file) == as_float));
}

TEST_CASE("invalid PGM and PFM headers are named") {
  CHECK_THAT(refusal("P5 1 1 15\n\x10"), ContainsSubstring("16 is above its maxval, 15"));
  CHECK_THAT(refusal("P5 1 1 0\n."), ContainsSubstring("maxval"));
  CHECK_THAT(refusal("P5 1 1 65536\n.."), ContainsSubstring("maxval"));
  CHECK_THAT(refusal("P5 -1 1 255\n."), ContainsSubstring("-1x1"));
  CHECK_THAT(refusal("P5 1x 1 255\n."), ContainsSubstring("width"));
  CHECK_THAT(refusal("P5 1 99999999999999999999 255\n."), ContainsSubstring("height"));
  CHECK_THAT(refusal("Pf 1 1 0\n...."), ContainsSubstring("byte order"));
}

TEST_CASE("PFM is bottom-up, in either byte order") {
  const std::string file = GENERATE("Pf\n1 2\n-1.0\n" + little(0x3e800000, 4) + little(0x40000000, 4),
                                    "Pf\n1 2\n3.9e-3\n" + big(0x3e800000, 4) + big(0x40000000, 4));
  CHECK(decode<float>(file) == Samples{2, 0.25});
  CHECK(decode(file) == Samples{255, 64});
}

TEST_CASE("BMP variants") {
  const std::string rows = bytes({3, 2, 1, 0, 6, 5, 4, 0});
  CHECK(decode<pk::Rgb8>(Bmp{.height = 2}.with(rows)) == Samples{4, 5, 6, 1, 2, 3});
  CHECK(decode<pk::Rgb8>(Bmp{.height = -2}.with(rows)) == Samples{1, 2, 3, 4, 5, 6});
  CHECK(decode<pk::Rgb8>(Bmp{.palette = std::string(1024, 'p')}.with(rows)) == Samples{1, 2, 3});
  CHECK(decode<pk::Rgba8>(Bmp{.header_size = 124, .bits = 32}.with(rows)) == Samples{1, 2, 3, 255});

  const std::string grays = bytes({10, 10, 10, 0, 20, 20, 20, 0});
  CHECK(decode(Bmp{.width = 3, .bits = 1, .palette = grays}.with(little(0xa0, 4))) == Samples{20, 10, 20});
  CHECK(decode(Bmp{.width = 3, .bits = 4, .palette = grays}.with(little(0x1001, 4))) == Samples{10, 20, 20});
  CHECK(decode(Bmp{.header_size = 12, .bits = 8, .palette = "aaabbb"}.with(little(1, 4))) == Samples{'b'});
  CHECK_THAT(refusal(Bmp{.bits = 8, .palette = grays}.with(little(2, 4))), ContainsSubstring("palette of 2"));

  CHECK(decode<pk::Rgb8>(Bmp{.bits = 16}.with(little(0x7c10, 4))) == Samples{255, 0, 132});
  const std::string ten_bits = little(0x3ff00000, 4) + little(0xffc00, 4) + little(0x3ff, 4) + little(0xc0000000, 4);
  const Bmp deep{.header_size = 56, .bits = 32, .compression = 3, .masks = ten_bits};
  CHECK(decode<Rgba16>(deep.with(little(0x7ff00001, 4))) == Samples{65535, 0, 64, 21845});
  CHECK_THAT(refusal(Bmp{.bits = 16, .compression = 3, .masks = ten_bits}.with(rows)), ContainsSubstring("masks"));
  CHECK_THAT(refusal(Bmp{.bits = 8, .compression = 1}.with(rows)), ContainsSubstring("RLE"));
}

TEST_CASE("checksums have their published values") {
  namespace io = pk::detail::io;
  CHECK(io::crc_32(io::bytes_of("The quick brown fox jumps over the lazy dog")) == 0x414fa339);
  CHECK(io::adler_32(io::bytes_of("Wikipedia")) == 0x11e60398);
  const std::vector<std::uint8_t> bright(300'001, 255);
  std::uint32_t bytewise = 1;
  for (const std::uint8_t& byte : bright) bytewise = io::adler_32({&byte, 1}, bytewise);
  CHECK(io::adler_32(bright) == bytewise);
}

TEST_CASE("PNG variants") {
  CHECK(decode(Png{.width = 4, .bits = 2}.with(stored(bytes({0, 0x1b})))) == Samples{0, 85, 170, 255});
  const Png interlaced{.width = 2, .height = 2, .interlaced = true};
  CHECK(decode(interlaced.with(stored(bytes({0, 1, 0, 2, 0, 3, 4})))) == Samples{1, 2, 3, 4});

  const Png indexed{
      .width = 2, .bits = 4, .colour_type = 3, .chunks = png_chunk("PLTE", "abcdef") + png_chunk("tRNS", "z")};
  CHECK(decode<pk::Rgba8>(indexed.with(stored(bytes({0, 0x10})))) == Samples{'d', 'e', 'f', 255, 'a', 'b', 'c', 'z'});
  CHECK_THAT(refusal(indexed.with(stored(bytes({0, 0x12})))), ContainsSubstring("palette of 2"));

  const Png keyed{.width = 2, .bits = 16, .chunks = png_chunk("tRNS", big(258, 2))};
  CHECK(decode<Rgba16>(keyed.with(stored(bytes({0, 1, 2, 2, 1})))) == Samples{258, 258, 258, 0, 513, 513, 513, 65535});
  const Png shallow_keyed{.width = 2, .bits = 4, .chunks = png_chunk("tRNS", big(1, 2))};
  CHECK(decode<pk::Rgba8>(shallow_keyed.with(stored(bytes({0, 0x12})))) == Samples{17, 17, 17, 0, 34, 34, 34, 255});

  CHECK(decode(Png{.chunks = png_chunk("gAMA", big(100000, 4))}.with(stored(bytes({0, 128})))) == Samples{128});
  CHECK(decode(Png{}.with(stored(bytes({0, 7, 0, 0})) + "surplus") + "trailer") == Samples{7});
}

TEST_CASE("a PNG with any one bit changed is refused") {
  const std::string file = encode(".png", random_image<pk::Rgb8>(3, 2));
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    CAPTURE(bit);
    REQUIRE_THROWS_AS(load<std::uint8_t>(damaged), pk::IoError);
  }
}

TEST_CASE("a PNG whose chunks are intact but wrong is refused") {
  CHECK_THAT(refusal(Png{}.with(replaced(stored("\0a"s), "a", "b"))), ContainsSubstring("checksum"));
  CHECK_THAT(refusal(Png{.height = 2}.with(stored("\0a"s))), ContainsSubstring("end early"));
  CHECK_THAT(refusal(Png{}.with(stored("\0ab"s))), ContainsSubstring("more data"));
  CHECK_THAT(refusal(Png{}.with(stored(bytes({5, 0})))), ContainsSubstring("filter"));
  CHECK_THAT(refusal(Png{.bits = 3}.with(stored("\0a"s))), ContainsSubstring("header"));
  CHECK_THAT(refusal(Png{.chunks = png_chunk("NEWS", "")}.with(stored("\0a"s))), ContainsSubstring("NEWS"));

  const std::vector<std::uint8_t> zeros(100'000);
  const std::string wide =
      encode(".png", pk::HostView<const std::uint8_t, 2>(zeros.data(), pk::shape(1, zeros.size())));
  const std::string bomb = wide.substr(wide.find("IDAT") + 4);
  CHECK_THAT(refusal(Png{}.with(bomb)), ContainsSubstring("corrupt"));
}

TEST_CASE("JPEG colour spaces, baseline and progressive, with and without restarts") {
  const bool progressive = GENERATE(false, true);
  const bool restarts = GENERATE(false, true);
  const auto file = [&](const std::vector<std::vector<int>>& blocks, const std::string& segments = "") {
    return Jpeg{blocks, progressive, restarts, segments}.file();
  };
  CHECK(block_colours(file({{0}, {255}, {77}})) == Samples{0, 255, 77});
  CHECK(block_colours<pk::Rgb8>(file({{100, 128, 128}, {100, 128, 178}})) == Samples{100, 100, 100, 170, 64, 100});
  CHECK(block_colours(file({{10, 255, 255}})) == Samples{10});  // the file's luma, though the colour clips
  CHECK(block_colours<pk::Rgb8>(file({{1, 2, 3}}, adobe_segment(0))) == Samples{1, 2, 3});
  CHECK(block_colours(file({{0, 255, 0}}, adobe_segment(0))) == Samples{150});
  CHECK(block_colours<pk::Rgb8>(file({{255, 100, 0, 51}}, adobe_segment(0))) == Samples{51, 20, 0});
  CHECK(block_colours<pk::Rgb8>(file({{255, 100, 0, 51}})) == Samples{51, 20, 0});
  CHECK(block_colours<pk::Rgb8>(file({{55, 128, 128, 51}}, adobe_segment(2))) == Samples{40, 40, 40});
}

TEST_CASE("all eight EXIF orientations come out upright") {
  const std::int64_t width = 75;
  const std::int64_t height = 131;
  const std::string plain = encode(".jpg", random_image<pk::Rgb8>(width, height));
  const auto as_stored = load<pk::Rgb8>(plain);
  const int orientation = GENERATE(range(0, 10));
  const std::string exif = jpeg_segment(0xe1, "Exif\0\0"s + exif_block(orientation, GENERATE(false, true)));
  const auto image = load<pk::Rgb8>(plain.substr(0, 2) + jpeg_segment(0xe1, "XMP") + exif + plain.substr(2));

  CAPTURE(orientation);
  REQUIRE(image.extent() == (orientation >= 5 && orientation <= 8 ? pk::shape(width, height) : as_stored.extent()));
  int wrong = 0;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      const std::int64_t x_back = width - 1 - x;
      const std::int64_t y_back = height - 1 - y;
      const pk::Index upright[] = {{x, y}, {x, y},      {x_back, y},      {x_back, y_back}, {x, y_back},
                                   {y, x}, {y_back, x}, {y_back, x_back}, {y, x_back},      {x, y}};
      wrong += image(upright[orientation].y, upright[orientation].x) == as_stored(y, x) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a PNG's EXIF orientation applies too") {
  const Png turned{.width = 2, .height = 2, .chunks = png_chunk("eXIf", exif_block(6, true))};
  CHECK(decode(turned.with(stored(bytes({0, 1, 2, 0, 3, 4})))) == Samples{3, 1, 4, 2});
}

TEST_CASE("JPEGs as cameras write them") {
  const std::string plain = encode(".jpg", random_image<pk::Rgb8>(40, 30));
  const Samples expected = decode(plain);
  const std::string body = plain.substr(2, plain.size() - 4);
  const std::string thumbnail = jpeg_segment(0xe1, "Exif\0\0"s + exif_block(1, false) + Jpeg{{{9}}}.file());

  CHECK(decode("\xff\xd8" + thumbnail + body + "\xff\xd9") == expected);
  CHECK_THAT(refusal("\xff\xd8" + thumbnail + body), ContainsSubstring("no end marker"));
  CHECK(decode(plain + Jpeg{{{9}}}.file() + "a video") == expected);
  CHECK(decode("\xff\xd8\xff\xff" + body + std::string(100, '\0') + "\xff\xff\xff\xd9") == expected);
  CHECK(decode("\xff\xd8" + jpeg_segment(0xe1, "Exif\0\0MM\0*\xff\xff\xff\xff"s) + body + "\xff\xd9") == expected);

  const std::string motion_jpeg = plain.substr(0, plain.find("\xff\xc4")) + plain.substr(plain.find("\xff\xda"));
  CHECK(decode(motion_jpeg) == expected);
}

TEST_CASE("a JPEG that lacks data is refused even with its end marker") {
  const std::string file = GENERATE(encode(".jpg", random_image<pk::Rgb8>(20, 20)),
                                    Jpeg{.blocks = {{1}, {200}, {3}}, .restarts = true}.file());
  for (std::size_t size = 2; size < file.size() - 2; ++size) {
    CAPTURE(size);
    REQUIRE_THROWS_AS(load<std::uint8_t>(file.substr(0, size) + "\xff\xd9"), pk::IoError);
  }
}

TEST_CASE("a JPEG whose parts do not fit together is refused") {
  const std::string restarting = Jpeg{.blocks = {{1}, {200}, {3}}, .restarts = true}.file();
  CHECK_THAT(refusal(replaced(restarting, "\xff\xd1", "\xff\xd2")), ContainsSubstring("restart marker"));
  CHECK_THAT(refusal(replaced(restarting, "\xff\xdb", "\xff\xfe")), ContainsSubstring("quantisation table"));

  const std::string progressive = Jpeg{.blocks = {{1}}, .progressive = true}.file();
  const std::string last_scan = progressive.substr(progressive.rfind("\xff\xda"));
  CHECK_THAT(refusal(replaced(progressive, "\xff\xd9", last_scan)), ContainsSubstring("repeated"));
  CHECK_THAT(refusal(progressive.substr(0, progressive.find("\xff\xda")) + last_scan), ContainsSubstring("missing"));

  const std::string noise = encode(".jpg", random_image<pk::Rgb8>(32, 32));
  CHECK_THAT(refusal(replaced(noise, bytes({8, 0, 32}), bytes({8, 0, 16}))), ContainsSubstring("more JPEG data"));
  CHECK_THAT(refusal(replaced(noise, bytes({0xa2, 0, 0, 1}), bytes({0xa2, 0, 255, 255}))),
             ContainsSubstring("Huffman"));
}

TEST_CASE("unsupported formats are named") {
  const std::string jpeg = Jpeg{{{1}}}.file();
  const auto [file, name] = GENERATE_COPY(table<std::string, std::string>({
      {replaced(jpeg, "\xff\xc0", "\xff\xc9"), "arithmetic-coded JPEG"},
      {replaced(jpeg, "\xff\xc0", "\xff\xc3"), "lossless JPEG"},
      {replaced(jpeg, bytes({11, 8}), bytes({11, 12})), "12-bit JPEG"},
      {replaced(jpeg, bytes({11, 8, 0, 8}), bytes({11, 8, 0, 0})), "(DNL)"},
      {"II*\0...."s, "TIFF"},
      {"RIFF....WEBPVP8 ", "WebP"},
      {"....ftypheic", "HEIC"},
      {"P2 1 1 255 0", "plain-text PGM"},
      {"<html>", "format"},
  }));
  CHECK_THAT(refusal(file), ContainsSubstring(name + " is not supported"));
}

TEST_CASE("a file cut off anywhere is reported as truncated") {
  const auto image = random_image<pk::Rgb8>(4, 3);
  const std::string file =
      GENERATE_REF(encode(".png", image), encode(".jpg", image), encode(".bmp", image), encode(".ppm", image),
                   encode(".pfm", random_image<float>(2, 2)), Jpeg{{{1, 2, 3}, {4, 5, 6}}, true, true}.file());
  for (std::size_t size = 1; size < file.size(); ++size) {
    CAPTURE(file.substr(0, 2), size);
    REQUIRE_THAT(refusal(file.substr(0, size)), ContainsSubstring("truncated"));
  }
}

}  // namespace files
