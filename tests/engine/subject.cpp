#include "engine/subject.hpp"

#include <algorithm>
#include <cstring>
#include <pitchkit/memory/clone.hpp>
#include <random>

#include "support/trials.hpp"

namespace {

using plain::Image;
using plain::Type;

template <class Visitor>
auto visit_type(Type type, Visitor visitor) {
  switch (type) {
    case Type::u8:
      return visitor(std::uint8_t{});
    case Type::u16:
      return visitor(std::uint16_t{});
    case Type::s16:
      return visitor(std::int16_t{});
    case Type::s32:
      return visitor(std::int32_t{});
    case Type::f16:
      return visitor(__half{});
    case Type::f32:
      return visitor(float{});
    default:
      return visitor(double{});
  }
}

/// How a plane lies in its allocation.
struct Position {
  int offset = 0;  ///< in pixels
  int gap = -1;    ///< pixels after each row; negative for rows that are aligned to 128 bytes
};

/// A plane in memory whose other bytes are 0xff: NaN to floats.
class Storage {
 public:
  Storage(Format format, plain::Size size, Position placement) : format_(format), size_(size) {
    const std::int64_t pixel = format.channels * visit_type(format.type, [](auto t) { return int{sizeof t}; });
    const std::int64_t pitch =
        placement.gap < 0 ? pk::detail::round_up(size.width * pixel, 128) : (size.width + placement.gap) * pixel;
    layout_ = {pk::shape(size.depth, size.height, size.width), {pitch * size.height, pitch, pixel}};
    first_ = placement.offset * pixel;
    host_ = pk::HostArray<std::uint8_t, 1>({.width = first_ + pk::span_bytes(layout_)});
    std::memset(host_.data(), unwritten, host_.size());
  }

  void write(const Image& image, int first_channel) {
    for_each_sample([&]<class T>(T& sample, int z, int y, int x, int c) {
      sample = static_cast<T>(image.at(z, y, x, first_channel + c));
    });
  }

  Plane on(Backend backend) {
    if (backend == Backend::gpu) device_ = pk::to_device(host_);
    return {(backend == Backend::gpu ? device_.data() : host_.data()) + first_, layout_};
  }

  /// Also requires that the bytes between the pixels are as they were.
  void read(Image& image, int first_channel) {
    if (!device_.empty()) host_ = pk::to_host(device_);
    for_each_sample([&]<class T>(T& sample, int z, int y, int x, int c) {
      image.at(z, y, x, first_channel + c) = static_cast<double>(sample);
      std::memset(static_cast<void*>(&sample), unwritten, sizeof sample);
    });
    REQUIRE(std::count(host_.begin(), host_.end(), unwritten) == host_.size());
  }

 private:
  static constexpr std::uint8_t unwritten = 0xff;

  template <class Body>
  void for_each_sample(Body body) {
    visit_type(format_.type, [&]<class T>(T /*type*/) {
      for (int row = 0; row < size_.depth * size_.height; ++row) {
        T* samples = reinterpret_cast<T*>(host_.data() + first_ + (row * layout_.stride[1]));
        for (int s = 0; s < size_.width * format_.channels; ++s) {
          body(samples[s], row / size_.height, row % size_.height, s / format_.channels, s % format_.channels);
        }
      }
    });
  }

  Format format_;
  plain::Size size_;
  pk::Layout<3> layout_;
  std::int64_t first_;
  pk::HostArray<std::uint8_t, 1> host_;
  pk::DeviceArray<std::uint8_t, 1> device_;
};

pk::Border to_library(const plain::Border& border) {
  const std::array borders{pk::Border::reflect101(), pk::Border::reflect(), pk::Border::replicate(), pk::Border::wrap(),
                           pk::Border::constant(border.value)};
  return borders.at(static_cast<int>(border.mode));
}

int channels_of(const std::vector<Format>& formats) {
  int channels = 0;
  for (const Format& format : formats) channels += format.channels;
  return channels;
}

struct Crop {
  int x;
  int y;
  int z;
  plain::Size size;
};

Image apply_to(const Subject& subject, Backend backend, const Image& image, const plain::Border& border,
               const Crop& crop, const std::function<Position()>& place, bool as_if_large = false) {
  Operands operands{backend,
                    to_library(border),
                    {},
                    {.x = crop.x,
                     .y = crop.y,
                     .z = crop.z,
                     .width = crop.size.width,
                     .height = crop.size.height,
                     .depth = crop.size.depth},
                    {},
                    as_if_large};
  std::vector<Storage> sources;
  std::vector<Storage> destinations;
  int channel = 0;
  for (const Format& format : subject.sources) {
    sources.emplace_back(format, image.size, place()).write(image, std::exchange(channel, channel + format.channels));
    operands.sources.push_back(sources.back().on(backend));
  }
  for (const Format& format : subject.destinations) {
    operands.destinations.push_back(destinations.emplace_back(format, crop.size, place()).on(backend));
  }
  subject.run(operands);

  Image result(crop.size, channels_of(subject.destinations), subject.destinations.back().type);
  channel = 0;
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    destinations[i].read(result, std::exchange(channel, channel + subject.destinations[i].channels));
  }
  return result;
}

void require_close(const Image& actual, const Image& expected, double tolerance) {
  REQUIRE(actual.values.size() == expected.values.size());
  double range = 1;
  for (const double value : expected.values) range = std::max(range, std::abs(value));
  const double allowed = actual.type < Type::f16 ? tolerance : tolerance * range;
  const auto [got, wanted] = std::mismatch(actual.values.begin(), actual.values.end(), expected.values.begin(),
                                           [&](double a, double b) { return std::abs(a - b) <= allowed; });
  if (got == actual.values.end()) return;
  const auto pixel = (got - actual.values.begin()) / actual.channels;
  FAIL("got " << *got << " for " << *wanted << " at x " << pixel % actual.size.width << ", y "
              << pixel / actual.size.width % actual.size.height << ", z "
              << pixel / actual.size.width / actual.size.height);
}

class Dice {
 public:
  int between(int low, int high) { return low + static_cast<int>(bits_() % (high - low + 1U)); }

  Image image(plain::Size size, const std::vector<Format>& formats) {
    const Type type = formats.front().type;
    const bool smooth = between(0, 1) == 1;  // so that derivatives do not all saturate
    return plain::generate(size, channels_of(formats), type, [&](int z, int y, int x, int c) {
      const double unit =
          smooth ? ((x + (2 * y) + (3 * z) + (40 * c)) % 200 + between(0, 55)) / 255.0 : between(0, 65535) / 65535.0;
      if (type == Type::u8) return unit * 255;
      if (type == Type::u16) return unit * 65535;
      return type == Type::s16 ? (unit * 65535) - 32768 : (unit * 300) - 40;
    });
  }

  Crop crop(plain::Size size) {
    const Crop corner{
        between(0, size.width - 1) / between(1, 4), between(0, size.height - 1), between(0, size.depth - 1), {}};
    return {corner.x,
            corner.y,
            corner.z,
            {between(1, size.width - corner.x), between(1, size.height - corner.y), between(1, size.depth - corner.z)}};
  }

  Position placement() { return {between(0, 16), between(-2, 2)}; }

 private:
  std::mt19937 bits_{2027};  // NOLINT(bugprone-random-generator-seed)
};

}  // namespace

Image apply(const Subject& subject, Backend backend, const Image& image, const plain::Border& border,
            bool as_if_large) {
  return apply_to(subject, backend, image, border, {0, 0, 0, image.size}, [] { return Position{}; }, as_if_large);
}

void check_against(const Subject& subject, Backend backend, const Reference& reference, const Trials& trials) {
  Dice dice;
  for (int trial = 0; trial < 40; ++trial) {
    if (skips_trial()) continue;
    const std::array<plain::Size, 8> sizes{{{1, 1},
                                            {dice.between(1, 5), dice.between(1, 5)},
                                            {dice.between(2, 40), dice.between(2, 40)},
                                            {dice.between(1, 3), 307},
                                            {4999, dice.between(1, 3)},
                                            {16 * dice.between(28, 64), 29},
                                            {dice.between(100, 1100), dice.between(10, 27)},
                                            {dice.between(200, 300), 97}}};
    plain::Size size = sizes.at(trial / 5);
    size.depth = trials.volumes ? dice.between(1, 19) : dice.between(1, 2);
    while (size.width * size.height * size.depth > trials.pixels * 2) {
      int& side = size.width > 8 * size.height ? size.width : size.height;
      side = (side + 1) / 2;
    }
    const plain::Border border{static_cast<plain::Mode>(trial % 5), dice.between(-20, 300) + 0.25};
    INFO(size.width << "x" << size.height << "x" << size.depth << ", border " << trial % 5);

    const Image image = dice.image(size, subject.sources);
    const Image whole = apply(subject, backend, image, border);
    require_close(whole, reference(image, border), trials.tolerance);

    if (backend == Backend::gpu && whole.type == Type::u8)
      require_close(whole, apply(subject, Backend::cpu, image, border), 0);

    const auto anywhere = [&] { return dice.placement(); };
    const Crop crop = dice.crop(size);
    const Image cropped = plain::generate(crop.size, whole.channels, Type::f64, [&](int z, int y, int x, int c) {
      return whole.at(crop.z + z, crop.y + y, crop.x + x, c);
    });
    const bool large = backend == Backend::gpu;
    if (large) {
      INFO("by the schedules of a large image");
      require_close(apply(subject, backend, image, border, large), whole, 0);
    }
    INFO("misaligned");
    require_close(apply_to(subject, backend, image, border, {0, 0, 0, size}, anywhere, large), whole, 0);

    INFO("and then a window at " << crop.x << ", " << crop.y << ", " << crop.z);
    require_close(apply_to(subject, backend, image, border, crop, anywhere), cropped, 0);
    if (large) require_close(apply_to(subject, backend, image, border, crop, anywhere, large), cropped, 0);

    if (trials.staged.empty()) continue;
    INFO("and then stage by stage");
    Image staged = image;
    for (const Subject& stage : trials.staged) staged = apply(stage, backend, staged, border);
    require_close(staged, whole, 0);
  }
}
