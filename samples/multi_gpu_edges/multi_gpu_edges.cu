// The edges of one large image, with a band of its rows on each GPU.
#include <chrono>
#include <cstdio>
#include <pitchkit/io.hpp>
#include <pitchkit/partition.hpp>
#include <pitchkit/pitchkit.cuh>

#include "common/filter_file.cuh"

namespace {

namespace pk = pitchkit;
using Image = pk::HostArray<std::uint8_t, 2>;

void timed(const char* what, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%-8s %.3f ms\n", what, time.count());
}

template <pk::Space S>
Image detect_edges(const Image& image, const pk::Partition<S>& partition) {
  const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<std::uint8_t>();
  pk::PartitionedArray<std::uint8_t, 2, S> photo(image.extent(), partition,
                                                 pk::ghost_layers_for<std::uint8_t, 2>(detect));
  pk::PartitionedArray<std::uint8_t, 2, S> edges(image.extent(), partition);
  Image result(image.extent());

  for (const auto& slab : photo.slabs()) {
    const std::string place = S == pk::Space::host ? "the CPU" : "GPU " + std::to_string(slab.device);
    std::printf("%ld rows from row %ld on %s\n", slab.own.extent().height, slab.first, place.c_str());
  }
  timed("Scatter:", [&] { pk::scatter(image, photo); });
  pk::run(detect, photo, edges);  // loads the kernel
  timed("Detect:", [&] { pk::run(detect, photo, edges); });
  timed("Gather:", [&] { pk::gather(edges, result); });
  return result;
}

Image large_scene() {
  Image scene({.width = 7680, .height = 4320});
  samples::draw_scene(scene.view());
  return scene;
}

}  // namespace

int main(int argc, char** argv) {
  samples::CommandLine command_line("multi_gpu_edges", "Finds the edges of one image, read as gray, on every GPU.");
  samples::Files files(command_line, "edges.png");
  std::vector<int> devices;
  command_line.list("--devices", devices, "The GPU of each band; by default all");
  return command_line.run(argc, argv, [&] {
    const Image image = files.input.empty() ? large_scene() : files.read<std::uint8_t>();
    const bool on_gpus = !devices.empty() || samples::has_gpu_or_says_so();
    pk::save_image(files.output,
                   on_gpus ? detect_edges(image, pk::on_devices(devices)) : detect_edges(image, pk::on_host(2)));
    std::printf("Wrote %s\n", files.output.c_str());
  });
}
