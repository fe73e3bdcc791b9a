// A libFuzzer target: any bytes give an image or an IoError.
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
  return 0;
}
