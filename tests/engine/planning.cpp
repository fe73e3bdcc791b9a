// What is decided before a kernel runs: refusals, what fuses, and how work is cut. None of it needs nvcc.
#include <pitchkit/engine/band_plan.hpp>
#include <pitchkit/engine/direct_frame.hpp>
#include <pitchkit/engine/strips.hpp>
#include <pitchkit/engine/walk_borders.hpp>
#include <pitchkit/interop/elements.hpp>
#include <pitchkit/pitchkit.hpp>

#include "support/catch.hpp"

namespace pk = pitchkit;

namespace {

using Byte = std::uint8_t;

const auto edges = pk::sobel() | pk::magnitude() | pk::saturate<Byte>();

template <class T>
std::string on_gpu(const auto& pipeline) {
  return pk::explain(pipeline, pk::DeviceView<const T, 3>());
}

struct Zero {
  template <class T, int Radius, int Rank>
  T operator()(const pk::Neighbors<T, Radius, Rank>& /*n*/) const {
    return {};
  }
};

bool mends(const auto& pipeline) {
  auto ops = pk::detail::bind<Byte>(pipeline.stages());
  return pk::detail::plan_borders(ops).mends;
}

}  // namespace

TEST_CASE("bad sizes and sigmas are refused by name") {
  CHECK_THROWS_WITH(pk::gaussian(1, 4), ContainsSubstring("gaussian: the size must be odd and positive, not 4"));
  CHECK_THROWS_WITH(pk::gaussian(1, 0), ContainsSubstring("not 0"));
  CHECK_THROWS_WITH(pk::gaussian3d(1, -3), ContainsSubstring("not -3"));
  CHECK_THROWS_WITH(pk::gaussian(1, 65535), ContainsSubstring("65535 is past the limit of 65533"));
  CHECK_THROWS_WITH(pk::gaussian<5>(-1), ContainsSubstring("sigma must be finite and not negative, not -1"));
  CHECK_THROWS_WITH(pk::gaussian(NAN), ContainsSubstring("sigma") && ContainsSubstring("nan"));
  CHECK_THROWS_WITH(pk::gaussian({.sigma = 1}, {.sigma = INFINITY}), ContainsSubstring("inf"));
  CHECK_THROWS_WITH(pk::gaussian(1e300), ContainsSubstring("past the limit"));
  CHECK_THROWS_WITH(pk::box(3, 2), ContainsSubstring("box: the size must be odd"));
  CHECK_THROWS_WITH(pk::erode(2'000'000'001), ContainsSubstring("erode") && ContainsSubstring("past the limit"));
  CHECK_THROWS_WITH(pk::separable(std::vector<float>{}, std::vector{1}),
                    ContainsSubstring("separable") && ContainsSubstring("not 0"));
  CHECK_THROWS_WITH(pk::separable({1, NAN, 0.5}, {1}), ContainsSubstring("finite"));
  CHECK_THROWS_WITH(pk::filter2d(pk::HostArray<float, 2>({.width = 3, .height = 4})), ContainsSubstring("not 4"));
  CHECK_THROWS_WITH(pk::filter2d(pk::HostArray<float, 2>({.width = 257, .height = 257})),
                    ContainsSubstring("257x257 is past"));
  CHECK_THROWS_AS(pk::gaussian(1, 4), pk::ShapeError);
}

TEST_CASE("operands that do not fit are refused before anything is written") {
  pk::HostArray<Byte, 2> in({.width = 8, .height = 4});
  pk::HostArray<Byte, 2> out({.width = 4, .height = 8});
  pk::fill(in, Byte{1});
  pk::fill(out, Byte{2});
  const auto blur = pk::gaussian<3>();
  CHECK_THROWS_WITH(pk::run(blur, in, out), ContainsSubstring("8x4") && ContainsSubstring("4x8"));
  CHECK_THROWS_WITH(pk::zip(in, out), ContainsSubstring("8x4") && ContainsSubstring("4x8"));
  CHECK_THROWS_WITH(pk::window(in, {.x = 5, .width = 4}), ContainsSubstring("x = 5"));

  const auto part = out.roi({.height = 4});
  CHECK_THROWS_WITH(pk::run(blur | blur.with_border(pk::Border::wrap()), in.roi({.width = 4}), part),
                    ContainsSubstring("1 of the 2"));
  CHECK_THROWS_WITH(pk::run(pk::fork(blur, blur), in.roi({.width = 4}), pk::zip(part, part)),
                    ContainsSubstring("overlap"));
  const pk::Extent<1> endless{.width = pk::max_side + 1};
  CHECK_THROWS_WITH(
      pk::run(blur, pk::HostView<Byte, 1>(in.data(), endless), pk::HostView<Byte, 1>(out.data(), endless)),
      ContainsSubstring("past the limit"));
  CHECK(std::count(out.begin(), out.end(), 2) == out.size());
}

TEST_CASE("small stages fuse into one kernel, whenever their size is given") {
  const std::string fused = "row walk, 8 pixels a lane: gaussian 7x7 | sobel 3x3 | magnitude | saturate\n";
  CHECK(on_gpu<Byte>(pk::gaussian<7>() | edges) == fused);
  CHECK(on_gpu<Byte>(pk::gaussian(1.0) | edges) == fused);
  CHECK(on_gpu<pk::Rgb8>(pk::to_gray() | pk::threshold(9)) == "pointwise: to_gray | threshold\n");
  CHECK(on_gpu<float>(pk::fork(pk::identity(), pk::gaussian(0, 5) | pk::scale(2)) | pk::magnitude()) ==
        "row walk, 4 pixels a lane: fork(identity, gaussian 5x5 | scale) | magnitude\n");
  CHECK(on_gpu<float>(pk::filter2d({{0, -1, 0}, {-1, 5.5, -1}, {0, -1, 0}}) | pk::box(3)) ==
        "row walk, 4 pixels a lane: filter2d 3x3 | box 3x3\n");
  CHECK(pk::explain(pk::gaussian<7>() | edges, pk::HostView<Byte, 2>()) ==
        "CPU line buffers: gaussian 7x7 | sobel 3x3 | magnitude | saturate\n");
}

TEST_CASE("wide stages, 3-D stages and long chains get kernels of their own") {
  CHECK(on_gpu<float>(pk::scale(2) | pk::gaussian(5.0) | pk::sobel_x()) ==
        "pointwise: scale\nwide: gaussian 41x41\nrow walk, 4 pixels a lane: sobel_x 3x3\n");
  CHECK(on_gpu<float>(pk::gaussian3d<7>() | pk::sobel3d()) ==
        "march: gaussian3d 7x7x7\nshared-memory tile: sobel3d 3x3x3\n");
  const auto blur = pk::gaussian<9>();
  CHECK(on_gpu<float>(pk::repeat<5>(blur)) ==
        "row walk, 4 pixels a lane: gaussian 9x9 | gaussian 9x9 | gaussian 9x9 | gaussian 9x9\n"
        "row walk, 4 pixels a lane: gaussian 9x9\n");
  CHECK(on_gpu<float>(pk::stencil<float, 3>(Zero{})) == "shared-memory tile: stencil 7x7\n");
}

TEST_CASE("filter2d is unrolled as far as its window fits a warp") {
  constexpr float seven[7][7]{};
  constexpr float nine[9][9]{};
  for (const std::string& plan : {on_gpu<Byte>(pk::filter2d(seven)), on_gpu<pk::Rgb8>(pk::filter2d(seven)),
                                  on_gpu<float3>(pk::filter2d(seven)), on_gpu<double>(pk::filter2d(seven))}) {
    CHECK(plan.starts_with("row walk"));
  }
  CHECK(on_gpu<Byte>(pk::filter2d(nine)) == "wide: filter2d 9x9\n");
  CHECK(on_gpu<pk::Rgba8>(pk::filter2d(seven)) == "wide: filter2d 7x7\n");
}

TEST_CASE("repeated stencils make one pass over memory") {
  const auto passes = [](const std::string& lines) { return std::count(lines.begin(), lines.end(), '\n'); };
  CHECK(passes(on_gpu<double>(pk::repeat<4>(pk::stencil3d<double, 1>(Zero{})))) == 1);
  CHECK(passes(on_gpu<float>(pk::repeat<6>(pk::stencil3d<float, 1>(Zero{})))) == 1);
  CHECK(passes(on_gpu<float>(pk::repeat<3>(pk::stencil3d<float, 2>(Zero{})))) == 1);
  CHECK(passes(on_gpu<double>(pk::repeat<8>(pk::stencil<double, 1>(Zero{})))) == 1);
  CHECK(passes(on_gpu<double>(pk::repeat<8>(pk::stencil3d<double, 1>(Zero{})))) == 2);
}

TEST_CASE("borders are mended only where padding the source is not enough") {
  const auto chain = pk::gaussian<7>() | edges;
  CHECK_FALSE(mends(chain));
  CHECK_FALSE(mends(chain.with_border(pk::Border::reflect())));
  CHECK_FALSE(mends((edges | chain).with_border(pk::Border::wrap())));
  CHECK_FALSE(mends(edges.with_border(pk::Border::constant(1))));
  CHECK(mends(edges | chain));
  CHECK(mends(chain.with_border(pk::Border::replicate())));
  CHECK(mends(pk::gaussian<7>() | edges.with_border(pk::Border::reflect())));
  CHECK(mends((pk::threshold(1) | edges).with_border(pk::Border::constant(1))));
}

TEST_CASE("strips cover every pixel once") {
  const int width = GENERATE(1, 29, 31, 61, 95, 400);
  const int height = GENERATE(1, 7, 8, 300);
  const int lead = GENERATE(0, 5);
  const bool slow_sides = GENERATE(false, true);
  const pk::detail::Strips strips(
      pk::shape(2, height, width),
      {.columns = 30, .lead = lead, .group = 7, .most_rows = 21, .resident = 50, .slow_sides = slow_sides});
  std::vector<int> visits(static_cast<std::size_t>(width) * height);
  for (int k = 0; k < strips.across() * strips.down(); ++k) {
    const auto piece = strips.piece(k % strips.across(), k / strips.across());
    for (int y = piece.y; y < piece.y + piece.rows; ++y) {
      for (int x = std::max(piece.x, 0); x < std::min(piece.x + 30, width); ++x) ++visits.at((y * width) + x);
    }
  }
  CHECK(std::count(visits.begin(), visits.end(), 1) == width * height);
}

TEST_CASE("a job's pieces cover every row once, and keep to their size") {
  const int most_pixels = GENERATE(1, 25, 70, 150, 1000);
  pk::HostArray<int, 3> visits(pk::shape(5, 7, 10));
  pk::fill(visits, 0);
  const pk::detail::Frame frame{pk::shape(9, 12, 20), {{3, 13}, {2, 9}, {1, 6}}, {}};
  const auto planes = pk::tuple_of(pk::detail::stack_of(visits.view()));
  pk::detail::for_each_piece(pk::detail::make_job(frame, planes, planes), most_pixels, [&](const auto& piece) {
    const pk::detail::Box& part = piece.frame.region;
    CHECK(pk::element_count(part.extent()) <= std::max(most_pixels, 10));
    CHECK(piece.destinations.first.data == &visits(part.z.begin - 1, part.y.begin - 2, part.x.begin - 3));
    for (int& count : pk::elements(visits.roi(
             {.y = part.y.begin - 2, .z = part.z.begin - 1, .height = part.y.size(), .depth = part.z.size()})))
      ++count;
  });
  CHECK(std::count(visits.begin(), visits.end(), 1) == visits.size());
}

TEST_CASE("a band holds what its results read, within the shared memory") {
  using pk::detail::band_rows;
  for (const int shared_bytes : {56 << 10, 91 << 10, 219 << 10}) {
    for (int radius = 0; radius < 200; ++radius) {
      const pk::detail::Reach reach{radius, radius * 7 % 140};
      const int channels = 1 + (radius % 4);
      const int samples = 1 + (radius * radius);
      const auto shape = pk::detail::band_shape(reach, channels, samples, shared_bytes);
      REQUIRE(shape.has_value() == pk::detail::band_shape(reach, channels, 1 << 20, shared_bytes).has_value());
      if (!shape) continue;
      REQUIRE(shape->shared_bytes() <= shared_bytes);
      REQUIRE(shape->left >= reach.x * channels);
      REQUIRE(shape->left + shape->width + (reach.x * channels) <= shape->loaded());
      REQUIRE(shape->loaded() <= shape->line);
      REQUIRE(band_rows + (2 * reach.y) <= shape->y_steps * band_rows);
      REQUIRE(std::max(shape->x_steps, shape->y_steps) <= pk::detail::BandTaps::most_steps);
    }
  }
}

TEST_CASE("two-byte taps keep an 8-bit Gaussian of any image within 1") {
  for (int size = pk::detail::max_exact_taps + 2; size <= pk::detail::max_two_byte_taps; size += 2) {
    for (const double sigma : {0.0, 0.3, size / 30.0, size / 10.0, size / 3.0, size * 1.0, 1e6}) {
      const pk::detail::GaussianTaps taps({sigma, size}, {sigma, size});
      double worst = 0;  // of one pass, on an image that is white wherever a tap is too large
      for (int k = 0; k < size; ++k)
        worst += 255 * std::max((taps.bytes.x.weights()[k] / 65536) - taps.real.x.weights()[k], 0.0);
      INFO(size << " taps, sigma " << sigma);
      REQUIRE((2 * worst) + (1.0 / 512) + 0.5 <= 1);
    }
  }
}

namespace {

struct DeclaredForeign {
  static constexpr bool is_built_in = false;
  Byte operator()(Byte value) const { return value; }
};

}  // namespace

TEST_CASE("a chain knows whether it has a user's map") {
  const auto has_one = []<class Stages>(const Stages& /*pipeline*/) {
    return pk::detail::summary<pk::detail::chain_t<Stages, Byte>>.has_users_map;
  };
  CHECK_FALSE(has_one(edges | pk::scale(2) | pk::threshold(3)));
  CHECK(has_one(edges | pk::fork(pk::identity(), pk::map([](Byte value) { return value / 2; }))));
  CHECK(has_one(pk::map(DeclaredForeign{})));
}

TEST_CASE("a near border agrees with its border") {
  for (const pk::Border& border : {pk::Border::reflect101(), pk::Border::reflect(), pk::Border::replicate(),
                                   pk::Border::wrap(), pk::Border::constant(3)}) {
    for (const int size : {1, 2, 3, 4, 9, static_cast<int>(pk::max_side)}) {
      const pk::detail::NearBorder near(border, size);
      for (int distance = 0; distance < std::min(size, 12); ++distance) {
        CAPTURE(border.mode(), size, distance);
        for (const int i : {-distance, distance, size - 1 + distance}) REQUIRE(near.index(i) == border.index(i, size));
      }
    }
  }
}

TEST_CASE("the windows of a direct filter's results fill its tile") {
  const pk::detail::DirectTile<false, 3> general{.width = 5, .height = 3};
  const int last_result = ((general.rows - 1) * general.line()) + general.columns - 1;
  CHECK(general.offset_of(0) == 0);
  CHECK(general.offset_of(1) == general.line());
  CHECK(general.offset_of(3) == 3);
  CHECK(last_result + general.offset_of(general.taps() - 1) == general.samples() - 1);

  const pk::detail::DirectTile<true, 3> separable{.width = 5, .height = 3};
  CHECK(separable.column_sums() - 1 + separable.offset_of(separable.height - 1) == separable.samples() - 1);
  CHECK(separable.offset_of(separable.height) == 0);
  CHECK(last_result + separable.offset_of(separable.taps() - 1) == separable.column_sums() - 1);
}
