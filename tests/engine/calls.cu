// The ways of calling `run`: regions, aliasing, ranks, streams, graphs, threads and very large operands.
#include <numeric>
#include <thread>

#include "engine/subject.cuh"
#include "support/trials.hpp"

namespace {

template <class T>
using Host = pk::HostArray<T, 2>;

const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<u8>();

template <class T = u8, int N = 2>
pk::HostArray<T, N> noise(const pk::Extent<N>& extent, unsigned seed = 1) {
  pk::HostArray<T, N> image(extent);
  for (T& value : image) value = static_cast<T>((seed = (seed * 1664525U) + 1013904223U) >> 26U);
  return image;
}

template <class Pipeline, class Source>
auto on_cpu(const Pipeline& pipeline, const Source& source) {
  pk::HostArray<pk::result_t<Pipeline, typename pk::view_t<const Source>::value_type>, pk::view_t<const Source>::rank>
      result(source.extent());
  pk::run(pipeline, source, result);
  return result;
}

template <class T, int N>
std::vector<T> values(const pk::HostArray<T, N>& array) {
  return {array.begin(), array.end()};
}

template <pk::Viewable Array>
auto values(const Array& array) {
  return values(pk::to_host(array));
}

/// Calls `body` with a function that puts a copy of a host array on the back end.
void with_arrays_on(Backend backend, auto body) {
  if (backend == Backend::cpu) return body([](const auto& array) { return pk::clone(array); });
  body([](const auto& array) { return pk::to_device(array); });
}

struct ImageNumber {
  __host__ __device__ int operator()(const pk::Neighbors<u8, 1>& n) const {
    return (10 * static_cast<int>(n.index().z)) + (n(0, 1) % 10);
  }
};

}  // namespace

TEST_ON_BOTH("a ROI has its own border and a window has the image's") {
  with_arrays_on(backend, [](auto place) {
    Host<float> ones({.width = 4, .height = 3});
    pk::fill(ones, 1.0F);
    const auto image = place(ones);
    auto out = place(noise<float>(pk::shape(3, 3)));
    const auto sum = pk::separable({1, 1, 1}, {1}).with_border(pk::Border::constant(0));
    pk::run(sum, image.roi({.x = 1}), out);
    CHECK(values(out.slice(1)) == std::vector<float>{2, 3, 2});
    pk::run(sum, pk::window(image, {.x = 1}), out);
    CHECK(values(out.slice(1)) == std::vector<float>{3, 3, 2});
  });
}

TEST_ON_BOTH("four windows make the whole image") {
  with_arrays_on(backend, [](auto place) {
    const auto image = place(noise(pk::shape(128, 128)));
    auto whole = pk::clone(image);
    auto pieced = pk::clone(image);
    const auto check = [&](const auto& blur) {
      pk::run(blur, image, whole);
      for (const int k : {0, 1, 2, 3}) {
        const pk::Region quarter{.x = 64 * (k % 2), .y = 64 * (k / 2), .width = 64, .height = 64};
        pk::run(blur, pk::window(image, quarter), pieced.roi(quarter));
      }
      CHECK(values(pieced) == values(whole));
    };
    check(pk::gaussian<3>());
    check(pk::gaussian<13>());
    check(pk::gaussian<33>());
  });
}

TEST_ON_BOTH("8-bit operations take every offset of the source and of the destination") {
  with_arrays_on(backend, [](auto place) {
    const auto check = [&](const auto& pipeline, const pk::Extent<2>& size) {
      const Host<u8> image = noise(size);
      const std::vector<u8> expected = values(on_cpu(pipeline, image));
      auto in = place(noise(pk::shape(size.height, size.width + 16)));
      auto out = pk::clone(in);
      for (int k = 0; k < 2 * 17; ++k) {
        const auto from = in.roi({.x = k < 17 ? k : 0, .width = size.width});
        const auto to = out.roi({.x = k < 17 ? 0 : k - 17, .width = size.width});
        pk::copy(image, from);
        pk::fill(out, u8{77});
        pk::run(pipeline, from, to);
        REQUIRE(values(to) == expected);
      }
    };
    for (const auto& size : {pk::shape(8, 17), pk::shape(23, 801)}) {
      check(detect, size);
      check(pk::gaussian<33>(), size);
      check(pk::threshold(30), size);
    }
  });
}

TEST_ON_BOTH("a destination that overlaps the source is right or refused") {
  with_arrays_on(backend, [](auto place) {
    const Host<u8> original = noise(pk::shape(20, 90));
    auto image = place(original);
    const auto left = image.roi({.width = 45});
    const auto right = image.roi({.x = 45});
    const auto level = pk::threshold(30);
    CHECK_THROWS_WITH(pk::run(detect, image, image), ContainsSubstring("overlaps"));
    CHECK_THROWS_AS(pk::run(detect, left, image.roi({.x = 1, .width = 45})), pk::ShapeError);
    CHECK_THROWS_AS(pk::run(level, left, image.roi({.x = 1, .width = 45})), pk::ShapeError);
    CHECK_THROWS_AS(pk::run(detect, pk::window(image, {.width = 45}), right), pk::ShapeError);
    REQUIRE(values(image) == values(original));

    pk::run(detect, left, right);
    CHECK(values(right) == values(on_cpu(detect, original.roi({.width = 45}))));
    pk::run(level, left, left);
    CHECK(values(left) == values(on_cpu(level, original.roi({.width = 45}))));
  });
}

TEST_ON_BOTH("a row is an image, leading axes are a batch, and nothing is nothing") {
  with_arrays_on(backend, [](auto place) {
    const auto number = pk::stencil<s16, 1>(ImageNumber{});
    const auto tensor = noise(pk::shape(2, 3, 3, 4, 5));
    const auto whole = place(tensor);
    for (const int images : {3, 2}) {  // without and with gaps between the inner batches
      const auto in = whole.view().narrow(2, 0, images);
      auto out = place(noise<s16>(in.extent()));
      pk::run(number, in, out);
      const auto result = pk::to_host(out.view());
      for (int k = 0; k < 6 * images; ++k) {
        CHECK(result(k / images / 3, k / images % 3, k % images, 3, 4) ==
              (10 * (k % images)) + (tensor(k / images / 3, k / images % 3, k % images, 3, 3) % 10));
      }
    }
    const Host<u8> row = noise(pk::shape(1, 700));
    const auto in = place(row);
    auto out = pk::clone(in);
    pk::run(detect, in.slice(0), out.slice(0));
    CHECK(values(out) == values(on_cpu(detect, row)));
    pk::run(detect, in.roi({.width = 0}), out.roi({.x = 5, .width = 0}));
    CHECK(values(out) == values(on_cpu(detect, row)));
  });
}

TAGGED_TEST_ON_BOTH("threads share pipelines, and each may have its own sigma", "[threads][many-waits]") {
  with_arrays_on(backend, [&](auto place) {
    const Host<u8> image = noise(pk::shape(150, 500));
    const auto in = place(image);
    std::array<int, 8> wrong{};
    std::vector<std::jthread> threads;
    threads.reserve(wrong.size());
    for (int& mistakes : wrong) {
      threads.emplace_back([&, sigma = 0.5 + (0.3 * static_cast<double>(threads.size()))] {
        const auto own = pk::gaussian<7>(sigma) | pk::sobel() | pk::magnitude() | pk::saturate<u8>();
        const std::array expected{values(on_cpu(own, image)), values(on_cpu(detect, image))};
        auto out = pk::clone(in);
        for (int round = 0; round < 200; ++round) {
          pk::run(round % 2 == 0 ? own : detect, in, out);
          mistakes += static_cast<int>(values(out) != expected.at(round % 2));
        }
      });
    }
    threads.clear();
    CHECK(wrong == std::array<int, 8>{});
  });
}

TEST_CASE("enqueued work outlives its pipeline, on any number of streams", "[gpu]") {
  const std::array<pk::Stream, 2> streams;
  const std::array images{noise(pk::shape(700, 900), 1), noise(pk::shape(700, 900), 2)};
  const std::array in{pk::to_device(images[0]), pk::to_device(images[1])};
  std::vector<pk::DeviceArray<u8, 2>> out;
  out.reserve(4);
  for (int k = 0; k < 4; ++k) out.emplace_back(images[0].extent());
  const auto blur = [](int k) { return pk::gaussian<33>(k < 2 ? 1 : 3) | detect; };
  for (int k = 0; k < 4; ++k) pk::run(blur(k), in.at(k % 2), out[k], streams.at(k % 2));
  for (int k = 0; k < 4; ++k) {
    streams.at(k % 2).synchronize();
    CHECK(values(out[k]) == values(on_cpu(blur(k), images.at(k % 2))));
  }
}

TEST_CASE("each kernel of a stream sees the one before it", "[gpu]") {
  const pk::Stream stream;
  Host<u8> image = noise(pk::shape(500, 900));
  std::array arrays{pk::to_device(image), pk::to_device(image)};
  for (int k = 0; k < 20; ++k) pk::run(detect, arrays.at(k % 2), arrays.at(1 - (k % 2)), stream);
  for (int k = 0; k < 20; ++k) image = on_cpu(detect, image);
  stream.synchronize();
  CHECK(values(arrays[0]) == values(image));
}

TEST_CASE("upload, pipeline and download are captured on their first call and replayed", "[gpu]") {
  const auto through_scratch = pk::gaussian<301>(20) | pk::sobel_y<5>() | pk::saturate<u8>();
  const pk::Extent<2> size = pk::shape(90, 333);
  pk::HostArray<u8, 2, pk::Pinned> frame(size);
  pk::HostArray<u8, 2, pk::Pinned> result(size);
  pk::DeviceArray<u8, 2> in(size);
  pk::DeviceArray<u8, 2> out(size);
  const pk::Stream stream;
  const pk::Graph graph(stream, [&] {
    pk::copy(frame, in, stream);
    pk::run(through_scratch, in, out, stream);
    pk::copy(out, result, stream);
  });
  for (const unsigned seed : {1U, 2U, 3U}) {
    pk::copy(noise(size, seed), frame);
    graph.launch();
    CHECK(values(result) == values(on_cpu(through_scratch, frame)));
  }
}

TEST_CASE("the CPU waits for the default stream's download into a pinned source", "[gpu]") {
  pk::DeviceArray<u8, 2> device(pk::shape(8000, 8000));
  pk::HostArray<u8, 2, pk::Pinned> pinned(device.extent());
  Host<u8> last_row(pk::shape(1, 8000));
  pk::fill(device, u8{99});
  pk::fill(pinned, u8{0});
  pk::copy(device, pinned, pk::StreamRef());
  pk::run(pk::threshold(30), pinned.roi({.y = 7999}), last_row);
  CHECK(values(last_row) == std::vector<u8>(8000, 255));
}

TEST_CASE("mapped arrays and device lambdas run on the GPU", "[gpu]") {
  const Host<u8> image = noise(pk::shape(70, 501));
  pk::HostArray<u8, 2, pk::Mapped> in(image.extent());
  pk::HostArray<u8, 2, pk::Mapped> out(image.extent());
  pk::copy(image, in);
  const int mask = 0xff;
  pk::run(detect | pk::map<u8>([mask] __device__(u8 value) { return __brev(__brev(value)) & mask; }), in, out);
  CHECK(values(out) == values(on_cpu(detect, image)));
}

TEST_CASE("large mapped arrays pass through device memory in pieces", "[gpu][large]") {
  for (const auto& extent : {pk::shape(1, 301, 501), pk::shape(1, 4500, 4001), pk::shape(5, 2001, 2003)}) {
    const auto image = noise(extent);
    const auto in = pk::to_host<pk::Mapped>(image);
    pk::HostArray<u8, 3, pk::Mapped> out(extent);
    for (const pk::Border& border : {pk::Border::replicate(), pk::Border::wrap()}) {
      pk::run(detect.with_border(border), in, out);
      REQUIRE((values(out) == values(on_cpu(detect.with_border(border), image))));
    }
  }
}

TEST_CASE("no size is limited by CUDA's grids", "[gpu]") {
  const auto check = [](const auto& pipeline, const auto& extent) {
    const auto image = noise(extent);
    auto out = pk::to_device(image);
    pk::run(pipeline, pk::to_device(image), out);
    REQUIRE((values(out) == values(on_cpu(pipeline, image))));
  };
  for (const auto& extent : {pk::shape(1, 3'000'000, 3), pk::shape(65'536, 3, 5)}) {
    check(detect, extent);
    check(pk::gaussian<33>(), extent);
    check(pk::threshold(30), extent);
  }
}

TEST_CASE("wide filters hand their halo on in a large batch", "[gpu][long-kernels]") {
  const auto check = []<class P>(const auto& blur, P /*pixel*/, int width) {
    const auto bytes = noise(pk::shape(40, 270, width * int{sizeof(P)}));
    const pk::HostView<const P, 3> images(reinterpret_cast<const P*>(bytes.data()), pk::shape(40, 270, width));
    const auto in = pk::to_device(images);
    auto out = pk::clone(in);
    for (const pk::Border& border :
         {pk::Border::reflect101(), pk::Border::replicate(), pk::Border::wrap(), pk::Border::constant(40)}) {
      if (skips_trial()) continue;
      pk::run(blur.with_border(border), in, out);
      REQUIRE((values(out) == values(on_cpu(blur.with_border(border), images))));
    }
  };
  std::array<double, 101> exact_in_floats{};
  exact_in_floats.fill(1.0 / 128);
  check(pk::separable(exact_in_floats, std::array{0.25, 0.5, 0.25}), u8{}, 1285);
  check(pk::separable(std::span(exact_in_floats).first<39>(), std::array{0.25, 0.5, 0.25}), pk::Rgb8{}, 450);
  check(pk::gaussian<201, 3>(), u8{}, 1000);
  check(pk::gaussian<39, 33>(), pk::Rgb8{}, 450);
  check(pk::dilate<21, 35>(), u8{}, 1285);
}

TEST_CASE("offsets have 64 bits", "[gpu][large]") {
  constexpr std::int64_t side = 65'537;

  pk::DeviceArray<u8, 2> in(pk::shape(side, side));
  pk::DeviceArray<u8, 2> out(in.extent());
  const Host<u8> corner = noise(pk::shape(100, 600));
  const pk::Region end{.x = side - 600, .y = side - 100};
  const pk::Region clear_of_the_rest{.x = 20, .y = 20};
  pk::fill(in, u8{0});
  pk::copy(corner, in.roi(end));
  const Host<u8> rows = noise(pk::shape(5, 600));
  const auto far_apart = [&](auto& array) {
    return pk::DeviceView<u8, 2>(array.data(), rows.extent(), pk::Bytes{1 << 30});
  };
  pk::copy(rows, far_apart(in));

  const auto check = [&](const auto& pipeline) {
    pk::run(pipeline, in, out);
    const Host<u8> expected = on_cpu(pipeline, corner);
    CHECK(values(out.roi(end).roi(clear_of_the_rest)) == values(expected.roi(clear_of_the_rest)));
    pk::run(pipeline, far_apart(in), far_apart(out));
    CHECK(values(far_apart(out)) == values(on_cpu(pipeline, rows)));
  };
  check(detect);
  check(pk::gaussian<33>());
  check(pk::threshold(30));
}
