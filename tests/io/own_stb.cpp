// A program's own stb, with its own settings, implemented in the same file after io.hpp. It doubles as a second reader.
#include <cstdlib>

namespace {
int own_allocations = 0;
}

#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_GIF
#define STBI_MALLOC(size) (++own_allocations, std::malloc(size))
#define STBI_REALLOC std::realloc
#define STBI_FREE std::free
#include "files.hpp"
// After io.hpp:
#include <stb_image.h>

namespace files {

namespace {

/// RGBA as stb reads it; nothing if it refuses the file.
Samples stb_decode(const std::string& file) {
  int width = 0;
  int height = 0;
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(bytes, static_cast<int>(file.size()), &width, &height, nullptr, 4), stbi_image_free);
  return pixels == nullptr ? Samples() : Samples(pixels.get(), pixels.get() + (std::ptrdiff_t{4} * width * height));
}

}  // namespace

TEST_CASE("a program's own stb reads what is saved, and its settings stay its own") {
  const std::string extension = GENERATE(".png"s, ".jpg"s, ".bmp"s, ".ppm"s);
  const std::string file = encode(extension, random_image<pk::Rgb8>(301, 203));
  own_allocations = 0;
  stbi_set_flip_vertically_on_load(1);
  const Samples ours = decode<pk::Rgba8>(file);
  stbi_set_flip_vertically_on_load(0);
  CHECK(own_allocations == 0);
  CHECK((stb_decode(file) == ours));
  CHECK(own_allocations > 0);
}

TEST_CASE("the public test images load as stb reads them, where it is right", "[.images]") {
  const char* root = std::getenv("PITCHKIT_TEST_IMAGES");
  REQUIRE(root != nullptr);
  const std::filesystem::path images = root;
  const auto as_meant = [&](const std::string& name) {  // another file of the same picture, where stb errs
    if (name == "rgb24pal.bmp") return "bmpsuite/rgb24.bmp"s;
    if (name == "rgb16-565pal.bmp") return "bmpsuite/rgb16-565.bmp"s;
    if (name == "pal8os2.bmp") return "bmpsuite/pal8.bmp"s;
    return name.starts_with("Landscape_") ? "exif-orientation/Landscape_1.jpg"s : ""s;
  };
  int compared = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(images)) {
    const std::string extension = entry.path().extension();
    if (extension != ".png" && extension != ".jpg" && extension != ".bmp") continue;
    const std::string name = entry.path().filename();
    CAPTURE(name);
    const std::string twin = as_meant(name);
    const Samples expected = stb_decode(read(twin.empty() ? entry.path() : images / twin));
    if (expected.empty()) {
      CHECK_THAT(refusal(read(entry.path())), ContainsSubstring("is not supported"));
      continue;
    }
    const Samples loaded = samples(pk::load_image<pk::Rgba8>(entry.path()));
    // stb cuts off what pitchkit rounds, and each of the turned photographs has its own label and its own losses.
    const bool rounded = name.starts_with("rgb16") || (extension == ".png" && read(entry.path())[24] == 16);
    const double lossy = twin.empty() ? 0.1 : 3;
    const double lossless = rounded ? 0.5 : 0;
    CHECK(mean_difference(loaded, expected) <= (extension == ".jpg" ? lossy : lossless));
    ++compared;
  }
  CHECK(compared > 0);
}

}  // namespace files
