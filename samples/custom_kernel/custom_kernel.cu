// Checks the two kernels of filter5x5.cuh against each other, and times them beside a copy.
#include <cstdio>
#include <pitchkit/interop/reduce.cuh>
#include <pitchkit/memory/copy.hpp>
#include <pitchkit/primitives/for_each.cuh>
#include <pitchkit/runtime/event.hpp>

#include "common/command_line.hpp"
#include "common/require_gpu.hpp"
#include "custom_kernel/filter5x5.cuh"

namespace {

namespace pk = pitchkit;
using Image = pk::DeviceArray<float, 2>;

double microseconds_each(const pk::Stream& stream, const auto& enqueue) {
  constexpr int calls = 20;
  enqueue();
  pk::Timer timer(stream);
  for (int i = 0; i < calls; ++i) enqueue();
  return timer.elapsed_us() / calls;
}

void compare(const pk::Extent<2>& extent) {
  using filter5x5::emboss;
  samples::require_gpu();
  Image image(extent);
  Image walked(extent);
  Image plain(extent);
  const auto pixels = image.view();
  pk::for_each(extent, [=] __device__(pk::Index at) { pixels(at) = sinf((at.x * at.y) % 1009); });

  const pk::Stream stream;
  const double copy = microseconds_each(stream, [&] { pk::copy(image, plain, stream); });
  const double naive = microseconds_each(
      stream, [&] { pk::launch(filter5x5::naive, pk::covering(extent), image, plain, emboss, stream); });
  const double walking = microseconds_each(
      stream, [&] { pk::launch(filter5x5::walking, filter5x5::Walk::grid(extent), image, walked, emboss, stream); });
  if (pk::max_abs_diff(walked, plain) != 0) throw pk::Error("the two kernels' results differ");

  std::printf("A 5x5 filter on %ldx%ld floats; both kernels give the same result.\n", extent.width, extent.height);
  std::printf("copy          %9.1f us\n", copy);
  std::printf("naive kernel  %9.1f us, %3.0f%% of the copy's rate\n", naive, 100 * copy / naive);
  std::printf("StencilWalk   %9.1f us, %3.0f%% of the copy's rate\n", walking, 100 * copy / walking);
}

}  // namespace

int main(int argc, char** argv) {
  int side = 16384;
  samples::CommandLine command_line("custom_kernel",
                                    "Times a 5x5 filter made of pitchkit's primitives, and a naive one.");
  command_line.count("--side", side, 1 << 20, "The image's width and height");
  return command_line.run(argc, argv, [&] { compare({.width = side, .height = side}); });
}
