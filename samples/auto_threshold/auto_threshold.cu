// Keeps the strongest edges of an image. The threshold is found and used on the GPU, so nothing waits in between.
#include <cstdio>
#include <pitchkit/interop/histogram.cuh>

#include "common/filter_file.cuh"
#include "common/require_gpu.hpp"

namespace {

namespace pk = pitchkit;
using Byte = std::uint8_t;

/// The least value that `rank` pixels do not exceed.
__global__ void find_percentile(pk::DeviceView<const std::uint64_t, 1> counts, std::uint64_t rank,
                                pk::DeviceView<int, 1> threshold) {
  int value = 0;
  for (std::uint64_t seen = counts(0); seen < rank;) seen += counts(++value);
  threshold(0) = value;
}

void keep_strongest(const samples::Files& files, double percentile) {
  if (!(percentile >= 0 && percentile <= 100)) throw pk::Error("--percentile must lie between 0 and 100");
  const auto image = files.read<Byte>();
  samples::require_gpu();

  const pk::Stream stream;
  const auto photo = pk::to_device(image, stream);
  pk::DeviceArray<Byte, 2> edges(photo.extent());
  pk::DeviceArray<std::uint64_t, 1> counts({.width = 256});
  pk::DeviceArray<int, 1> threshold({.width = 1});
  const auto rank = static_cast<std::uint64_t>(std::ceil(percentile / 100 * static_cast<double>(edges.size())));

  pk::run(pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<Byte>(), photo, edges, stream);
  pk::histogram({.low = 0, .high = 256}, edges, counts, stream);
  pk::launch(find_percentile, {1, 1}, counts, rank, threshold, stream);
  const auto pixels = edges.view();
  const auto limit = threshold.view();
  const auto keep = [=] __device__(pk::Index at) { pixels(at) = pixels(at) > limit(0) ? 255 : 0; };
  pk::for_each(edges.extent(), keep, stream);

  const auto mask = pk::to_host(edges, stream);
  pk::save_image(files.output, mask);
  std::printf(
      "Threshold %d: kept %.2f%% of the pixels\n", pk::to_host(threshold, stream)(0),
      100.0 * static_cast<double>(std::count(mask.begin(), mask.end(), 255)) / static_cast<double>(mask.size()));
  std::printf("Wrote %s\n", files.output.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  double percentile = 90;
  samples::CommandLine command_line("auto_threshold", "Marks the edges that are stronger than a percentile of all.");
  samples::Files files(command_line, "strong_edges.png");
  command_line.option("--percentile", percentile, "The share of the pixels to drop, from 0 to 100");
  return command_line.run(argc, argv, [&] { keep_strongest(files, percentile); });
}
