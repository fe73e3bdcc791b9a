// The idioms of pk::copy. Each prints its plan and checks an element of the result.
#include <iostream>
#include <numeric>
#include <pitchkit/memory/clone.hpp>
#include <pitchkit/memory/pad.hpp>
#include <vector>

#include "common/command_line.hpp"
#include "common/require_gpu.hpp"

namespace pk = pitchkit;

namespace {

/// Each element holds its own position.
template <int N>
pk::HostArray<float, N> numbered(const pk::Extent<N>& extent) {
  pk::HostArray<float, N> array(extent);
  std::iota(array.begin(), array.end(), 0.0F);
  return array;
}

void show_and_copy(const char* idiom, const auto& src, auto&& dst) {
  std::cout << idiom << "\n    " << pk::plan_copy(src, dst) << '\n';
  pk::copy(src, dst);
}

void expect(float found, float expected) {
  if (found != expected) throw pk::Error("found " + std::to_string(found) + ", not " + std::to_string(expected));
}

void volumes() {
  const auto volume = numbered<3>({.width = 50, .height = 40, .depth = 30});
  pk::DeviceArray<float, 3> packed(volume.extent(), pk::packed);
  pk::DeviceArray<float, 3> padded(volume.extent());
  show_and_copy("A packed volume", volume, packed);
  show_and_copy("A volume with padded rows", volume, padded);

  pk::HostArray<float, 3> box({.width = 8, .height = 8, .depth = 8});
  show_and_copy("A sub-volume", padded.roi({.x = 1, .y = 2, .z = 3, .width = 8, .height = 8, .depth = 8}), box);
  expect(box(0, 0, 0), volume(3, 2, 1));

  pk::DeviceArray<float, 2> image({.width = 50, .height = 40});
  show_and_copy("A slice of an image stack", packed.slice(7), image);
  expect(pk::to_host(image)(5, 6), volume(7, 5, 6));
}

/// In a column-major matrix a column is what lies together, so it is the view's row, and `lda` is its pitch.
void sub_matrix() {
  constexpr int rows = 100;
  constexpr int columns = 60;
  constexpr int lda = 104;
  std::vector<float> a(lda * columns);
  std::iota(a.begin(), a.end(), 0.0F);
  const pk::HostView<const float, 2> matrix(a.data(), pk::shape(columns, rows), pk::Bytes{lda * sizeof(float)});

  pk::DeviceArray<float, 2> block(pk::shape(16, 32));
  show_and_copy("Rows 10 to 41 and columns 20 to 35 of a column-major matrix",
                matrix.roi({.x = 10, .y = 20, .width = 32, .height = 16}), block);
  expect(pk::to_host(block)(1, 2), a[12 + (21 * lda)]);
}

void padded_tensor() {
  const auto host = numbered(pk::shape(8, 3, 32, 32));
  const auto padding = pk::Padding::around(2, pk::Border::reflect101());
  pk::DeviceArray<float, 4> tensor(pk::padded(host.extent(), padding), pk::packed);
  pk::pad(padding, pk::to_device(host), tensor);
  std::cout << "A padded N x C x H x W tensor\n    one kernel from " << host.extent() << " to " << tensor.extent()
            << '\n';
  expect(pk::to_host(tensor)(7, 2, 0, 1), host(7, 2, 2, 1));
}

void host_region() {
  const auto frame = numbered<2>({.width = 1920, .height = 1080});
  const auto region = frame.roi({.x = 100, .y = 50, .width = 1280, .height = 720});
  pk::DeviceArray<float, 2> crop(region.extent());
  show_and_copy("A region of a host image", region, crop);
  expect(pk::to_host(crop)(719, 1279), frame(769, 1379));
}

}  // namespace

int main(int argc, char** argv) {
  return samples::CommandLine("copies", "Shows the idioms of pk::copy and what each becomes.").run(argc, argv, [] {
    samples::require_gpu();
    volumes();
    sub_matrix();
    padded_tensor();
    host_region();
  });
}
