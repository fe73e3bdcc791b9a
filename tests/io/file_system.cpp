// Paths, links, pipes, permissions, full disks and limits.
#include <sys/resource.h>

#include <memory_resource>
#include <thread>

#include "handmade.hpp"

namespace files {
namespace fs = std::filesystem;

namespace {

/// Lowers a resource limit for as long as it lasts.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    REQUIRE(::getrlimit(resource, &before_) == 0);
    const rlimit lower{value, before_.rlim_max};
    REQUIRE(::setrlimit(resource, &lower) == 0);
  }
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;
  ~Limit() { ::setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

/// Leaves the process 64 MiB more than it has.
Limit little_memory() {
  const rlim_t pages = std::stoull(read("/proc/self/statm"));
  return {RLIMIT_AS, (pages * static_cast<rlim_t>(::getpagesize())) + (64 << 20)};
}

/// While it lasts, the default memory resource, which grants only so many requests.
class RationedMemory : public std::pmr::memory_resource {
 public:
  explicit RationedMemory(int requests) : requests_(requests) {}
  RationedMemory(const RationedMemory&) = delete;
  RationedMemory& operator=(const RationedMemory&) = delete;
  ~RationedMemory() override { std::pmr::set_default_resource(before_); }

  [[nodiscard]] std::size_t bytes_held() const { return held_; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (requests_-- <= 0) throw std::bad_alloc();
    held_ += bytes;
    return before_->allocate(bytes, alignment);
  }
  void do_deallocate(void* data, std::size_t bytes, std::size_t alignment) override {
    held_ -= bytes;
    before_->deallocate(data, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  int requests_;
  std::size_t held_ = 0;
  std::pmr::memory_resource* before_ = std::pmr::set_default_resource(this);
};

/// Makes permissions count, which they do not for root.
class OrdinaryUser {
 public:
  OrdinaryUser() { REQUIRE(::seteuid(user_ == 0 ? 65534 : user_) == 0); }
  OrdinaryUser(const OrdinaryUser&) = delete;
  OrdinaryUser& operator=(const OrdinaryUser&) = delete;
  ~OrdinaryUser() { CHECK(::seteuid(user_) == 0); }

 private:
  uid_t user_ = ::geteuid();
};

std::string load_error(const std::string& path) {
  return error_of([&] { return pk::load_image<std::uint8_t>(path); });
}

template <class P = std::uint8_t>
std::string save_error(const std::string& path, std::int64_t width = 600, std::int64_t height = 500, int quality = 90) {
  return error_of([&] { pk::save_image(path, random_image<P>(width, height), {.quality = quality}); });
}

}  // namespace

TEST_CASE("any path will do, and the content decides the format") {
  const Folder folder;
  const auto image = random_image<std::uint8_t>(5, 4);
  const fs::path path = folder / GENERATE("my photo 写真 é.v2.png"s, std::string(251, 'n') + ".png");
  pk::save_image(path, image);
  CHECK(samples(pk::load_image<std::uint8_t>(path)) == samples(image));
  fs::rename(path, folder / "really a PNG.jpg");
  CHECK(samples(pk::load_image<std::uint8_t>(folder / "really a PNG.jpg")) == samples(image));
}

TEST_CASE("a load error names the file and the cause") {
  const Folder folder;
  write(folder / "empty.png", "");
  CHECK(load_error(folder / "empty.png") == "cannot load '" + folder / "empty.png" + "': the file is empty");
  CHECK_THAT(load_error(folder / "absent.png"), ContainsSubstring("absent.png': No such file"));
  CHECK_THAT(load_error(folder / ""), ContainsSubstring("is a folder"));
  CHECK_THAT(load_error(folder / "empty.png\0.bak"s), ContainsSubstring("cannot load"));
  CHECK_THAT(refusal(""), ContainsSubstring("from memory: the file is empty"));
}

TEST_CASE("a header that claims too much is refused without the memory for it") {
  const int side = GENERATE(30'000, 60'000);
  std::string jpeg = Jpeg{.blocks = {{1, 2, 3}}, .progressive = true}.file();
  jpeg.replace(jpeg.find("\xff\xc2") + 5, 4, big(side, 2) + big(side, 2));
  const std::string headers[] = {
      pk::detail::concat("P6 ", side, " ", side, " 255\n..."), pk::detail::concat("PF ", side, " ", side, " -1\n..."),
      Bmp{.width = side, .height = side}.with("..."), Png{.width = side, .height = side}.with(stored("...")), jpeg};
  const Limit limit = little_memory();
  for (const std::string& file : headers) {
    CHECK_THAT(refusal(file),
               ContainsSubstring(side == 30'000 ? "too short for the 30000x30000" : "limit of 1000000000"));
    CHECK_THAT(refusal(file, {.max_pixels = INT64_MAX}), ContainsSubstring("too short"));
  }
}

TEST_CASE("a huge file is judged by its first bytes") {
  const Folder folder;
  const auto sparse = [&](const std::string& start, std::uintmax_t size) {
    write(folder / "huge", start);
    fs::resize_file(folder / "huge", start.size() + size);
    return folder / "huge";
  };
  const Limit limit = little_memory();
  CHECK_THAT(load_error(sparse("a video", 4'000'000'000)), ContainsSubstring("not supported"));
  CHECK_THAT(load_error(sparse("P5 50000 50000 255\n", 2'500'000'000)), ContainsSubstring("limit"));
  CHECK_THAT(load_error(sparse(Png{}.with(stored("")).substr(0, 8) + big(1 << 30, 4) + "IHDR", 1 << 30)),
             ContainsSubstring("PNG header"));
  CHECK_THROWS_AS(pk::load_image<std::uint8_t>(sparse("P5 30000 30000 255\n", 900'000'000)), pk::OutOfMemory);
}

TEST_CASE("the pixel limit is adjustable") {
  CHECK(refusal("P5 3 2 255\nabcdef", {.max_pixels = 6}) == "no error");
  CHECK_THAT(refusal("P5 3 2 255\nabcdef", {.max_pixels = 5}), ContainsSubstring("3x2 pixels are over the limit of 5"));
}

TEST_CASE("a format that cannot hold the image names one that can") {
  const Folder folder;
  CHECK_THAT(save_error(folder / "a.jpg", 70'000, 1), ContainsSubstring("cannot hold 70000x1 pixels; use .png"));
  CHECK_THAT(save_error<pk::Rgba8>(folder / "a.jpg"), ContainsSubstring("8-bit RGBA pixels; use .png"));
  CHECK_THAT(save_error<std::uint16_t>(folder / "a.bmp"), ContainsSubstring("16-bit gray pixels; use .png"));
  CHECK_THAT(save_error<pk::Rgb8>(folder / "a.pgm"), ContainsSubstring("8-bit RGB pixels; use .png"));
  CHECK_THAT(save_error<float>(folder / "a.png"), ContainsSubstring("float gray pixels; use .pfm"));
  CHECK_THAT(save_error<float4>(folder / "a.pfm"), ContainsSubstring("without the alpha"));
  CHECK_THAT(save_error(folder / "a.tiff"),
             ContainsSubstring("a.tiff': its extension is not supported; use one of .png"));
  CHECK_THAT(save_error(folder / "png"), ContainsSubstring("extension"));
  CHECK_THAT(save_error(folder / "a.png", 0, 3), ContainsSubstring("empty"));
  CHECK_THAT(save_error(folder / "a.jpg", 1, 1, 0), ContainsSubstring("quality, 0,"));
  CHECK_THAT(save_error(folder / "a\0b.png"s), ContainsSubstring("cannot save"));
  CHECK(folder.entries() == 0);
}

TEST_CASE("a save that fails part way leaves the old file and nothing else") {
  const Folder folder;
  const std::string extension = GENERATE(".png"s, ".jpg"s, ".bmp"s, ".pgm"s);
  write(folder / ("old" + extension), "precious");
  std::string errors[2];
  {
    const Limit full_disk(RLIMIT_FSIZE, 1000);
    errors[0] = save_error(folder / ("old" + extension));
    errors[1] = save_error(folder / ("new" + extension));
  }
  for (const std::string& error : errors) CHECK_THAT(error, ContainsSubstring("File too large"));
  CHECK(read(folder / ("old" + extension)) == "precious");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a full device is an error") {
  const Folder folder;
  fs::create_symlink("/dev/full", folder / "full.png");
  CHECK_THAT(save_error(folder / "full.png", 1, 1), ContainsSubstring("No space left"));
  CHECK(fs::is_character_file(folder / "full.png"));
}

TEST_CASE("what may not be written is an error") {
  const OrdinaryUser user;
  const Folder folder;
  write(folder / "locked.png", "precious");
  fs::permissions(folder / "locked.png", fs::perms::owner_read);
  CHECK_THAT(save_error(folder / "locked.png"), ContainsSubstring("Permission denied"));
  CHECK(read(folder / "locked.png") == "precious");

  fs::create_directory(folder / "folder.png");
  fs::permissions(folder / "folder.png", fs::perms::owner_write, fs::perm_options::remove);
  CHECK_THAT(save_error(folder / "folder.png/a.png"), ContainsSubstring("Permission denied"));
  CHECK_THAT(save_error(folder / "folder.png"), ContainsSubstring("Is a directory"));
  CHECK_THAT(save_error(folder / "absent/a.png"), ContainsSubstring("No such file"));
  fs::create_symlink("loop.png", folder / "loop.png");
  CHECK_THAT(save_error(folder / "loop.png"), ContainsSubstring("symbolic link"));
}

TEST_CASE("saving keeps links and permissions") {
  const Folder folder;
  const auto image = random_image<std::uint8_t>(3, 3);
  fs::create_directory(folder / "sub");
  fs::create_symlink("sub/second.png", folder / "first.png");
  fs::create_symlink("../target.png", folder / "sub/second.png");
  pk::save_image(folder / "first.png", random_image<std::uint8_t>(9, 9));
  write(folder / "ordinary", "");
  CHECK(fs::status(folder / "target.png").permissions() == fs::status(folder / "ordinary").permissions());

  const auto permissions = fs::perms::owner_all | fs::perms::group_write;
  fs::permissions(folder / "target.png", permissions);
  pk::save_image(folder / "first.png", image);
  CHECK(fs::is_symlink(folder / "first.png"));
  CHECK(fs::status(folder / "target.png").permissions() == permissions);
  CHECK(read(folder / "target.png") == encode(".png", image));
}

TEST_CASE("images pass through a named pipe") {
  const Folder folder;
  const std::string extension = GENERATE(".png"s, ".jpg"s, ".bmp"s, ".pgm"s);
  const std::string pipe = folder / ("pipe" + extension);
  REQUIRE(::mkfifo(pipe.c_str(), S_IRWXU) == 0);
  const auto image = random_image<std::uint8_t>(700, 500);

  std::thread writer([&] { pk::save_image(pipe, image); });
  const auto received = pk::load_image<std::uint8_t>(pipe);
  writer.join();
  CHECK((samples(received) == decode(encode(extension, image))));

  std::thread impatient_reader([&] { std::ifstream(pipe).get(); });
  CHECK_THAT(save_error(pipe, 2000, 1000), ContainsSubstring("Broken pipe"));
  impatient_reader.join();
  CHECK(fs::is_fifo(pipe));
}

TEST_CASE("wherever the PNG compressor runs out of memory, it gives back all that it took") {
  const Folder folder;
  const auto image = random_image<pk::Rgb8>(301, 203);
  int failures = 0;
  for (bool saved = false; !saved;) {
    RationedMemory memory(failures);  // NOLINT(misc-const-correctness): changed as the default resource
    try {
      pk::save_image(folder / "image.png", image);
      saved = true;
    } catch (const pk::OutOfMemory&) {
      REQUIRE(++failures < 100);
      CHECK(folder.entries() == 0);
    }
    CHECK(memory.bytes_held() == 0);
  }
  CHECK(failures > 2);
  CHECK((decode<pk::Rgb8>(read(folder / "image.png")) == samples(image)));
}

}  // namespace files
