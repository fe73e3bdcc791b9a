// `load_image` and `save_image` behind C functions, for compare.py.
#include <pitchkit/io.hpp>

namespace pk = pitchkit;

namespace {

/// Calls `work` with a pixel of that many bytes, and returns null or the error's message.
template <class Work>
const char* with_pixel(int pixel_bytes, Work work) {
  static std::string message;
  try {
    if (pixel_bytes == 1) work(std::uint8_t{});
    if (pixel_bytes == 3) work(pk::Rgb8{});
    if (pixel_bytes == 8) work(pk::Vec<std::uint16_t, 4>{});
    return nullptr;
  } catch (const pk::Error& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

/// Shows `receive` the pixels.
extern "C" const char* load(const char* path, int pixel_bytes, void (*receive)(const void*, int width, int height)) {
  return with_pixel(pixel_bytes, [&]<class P>(P /*tag*/) {
    const auto image = pk::load_image<P>(path);
    receive(image.data(), static_cast<int>(image.extent().width), static_cast<int>(image.extent().height));
  });
}

extern "C" const char* save(const char* path, int pixel_bytes, const void* pixels, int width, int height) {
  return with_pixel(pixel_bytes, [&]<class P>(P /*tag*/) {
    pk::save_image(path, pk::HostView<const P, 2>(static_cast<const P*>(pixels), pk::shape(height, width)));
  });
}
