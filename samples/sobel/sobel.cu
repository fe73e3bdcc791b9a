// The edge detector: an image file in, one fused pipeline on the GPU or the CPU, an image file out.
#include <chrono>
#include <cstdio>
#include <pitchkit/io.hpp>
#include <pitchkit/pitchkit.cuh>

#include "common/filter_file.cuh"

namespace {

namespace pk = pitchkit;
using Image = pk::HostArray<std::uint8_t, 2>;

struct Options {
  std::string device;
  std::optional<int> size;
  double sigma = 0;
  int iterations = 10;
  int threads = pk::cpu_threads();
};

auto make_detector(const Options& options) {
  const auto blur = options.size || options.sigma == 0 ? pk::gaussian(options.sigma, options.size.value_or(7))
                                                       : pk::gaussian(options.sigma);
  return blur | pk::sobel() | pk::magnitude() | pk::saturate<std::uint8_t>();
}

bool use_gpu(const std::string& device) {
  if (device == "gpu" && pk::device_count() == 0) throw pk::Error("--device gpu: " + pk::no_device_reason());
  return device != "cpu" && samples::has_gpu_or_says_so();
}

struct Detection {
  Image edges;
  std::string device;
  double milliseconds;  ///< for one frame, after a first that loads the code and touches the memory
};

Detection detect_on_gpu(const auto& detect, const Image& image, int iterations) {
  const auto photo = pk::to_device(image);
  pk::DeviceArray<std::uint8_t, 2> edges(photo.extent());
  pk::run(detect, photo, edges);

  const pk::Stream stream;
  pk::Timer timer(stream);
  for (int i = 0; i < iterations; ++i) pk::run(detect, photo, edges, stream);
  const double milliseconds = timer.elapsed_us() / 1e3;
  return {pk::to_host(edges), pk::DeviceInfo(pk::current_device()).name(), milliseconds / iterations};
}

Detection detect_on_cpu(const auto& detect, const Image& image, int iterations) {
  Image edges(image.extent());
  pk::run(detect, image, edges);

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < iterations; ++i) pk::run(detect, image, edges);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const int threads = pk::cpu_threads();
  return {std::move(edges), "CPU, " + std::to_string(threads) + (threads == 1 ? " thread" : " threads"),
          time.count() / iterations};
}

void detect_edges(const samples::Files& files, const Options& options) {
  pk::set_cpu_threads(options.threads);
  const auto detect = make_detector(options);
  const Image image = files.read<std::uint8_t>();
  const Detection result = use_gpu(options.device) ? detect_on_gpu(detect, image, options.iterations)
                                                   : detect_on_cpu(detect, image, options.iterations);
  pk::save_image(files.output, result.edges);

  std::printf("Device: %s\n", result.device.c_str());
  std::printf("Image:  %s, %ldx%ld\n", files.input.empty() ? "the built-in scene" : files.input.c_str(),
              image.extent().width, image.extent().height);
  std::printf("Time:   %.4f ms per frame\n", result.milliseconds);
  std::printf("Wrote:  %s\n", files.output.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  samples::CommandLine command_line(
      "sobel", "Finds the edges of an image, read as gray:  Gaussian, Sobel and magnitude in one pass.");
  samples::Files files(command_line, "edges.png");
  command_line.choice("--device", options.device, {"gpu", "cpu"}, "By default the GPU, if there is one");
  command_line.option("--size", options.size, "The Gaussian's taps, an odd number; by default 7, or to suit --sigma");
  command_line.option("--sigma", options.sigma, "The Gaussian's standard deviation in pixels; 0 to suit the size");
  command_line.count("--iterations", options.iterations, 1'000'000, "How many frames to time");
  command_line.count("--threads", options.threads, 4096, "How many CPU threads to use");
  return command_line.run(argc, argv, [&] { detect_edges(files, options); });
}
