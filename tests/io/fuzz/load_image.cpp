// A libFuzzer target: any bytes give an image or an IoError, and what the PNG writer makes of them reads back the same.
#include <pitchkit/io.hpp>

namespace pk = pitchkit;
namespace io = pk::detail::io;

namespace {

template <class P>
void load(io::ByteSpan file) {
  try {
    static_cast<void>(pk::load_image<P>(file, {.max_pixels = 1 << 16}));
  } catch (const pk::IoError&) {  // NOLINT(bugprone-empty-catch): the right answer to most inputs
  }
}

void check_deflate(io::ByteSpan data) {
  io::Deflater deflater;
  const std::string_view stream = io::text_of(deflater.compress(data, true));
  std::string inflated(data.size(), '\0');
  io::stb::stbi_zlib_decode_buffer(inflated.data(), static_cast<int>(data.size()), stream.data(),
                                   static_cast<int>(stream.size()));
  if (inflated != io::text_of(data)) std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const io::ByteSpan file(data, size);
  load<std::uint8_t>(file);
  if (size % 2 == 0) {
    load<pk::Vec<std::uint16_t, 4>>(file);
  } else {
    load<pk::Vec<float, 3>>(file);
  }
  if (size % 16 == 1 && size <= io::Deflater::largest_block) check_deflate(file);
  return 0;
}
