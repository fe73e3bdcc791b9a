// What the samples that put one image through one pipeline share.
#pragma once

#include <cstdio>
#include <pitchkit/io.hpp>
#include <pitchkit/pitchkit.cuh>

#include "common/command_line.hpp"
#include "common/scene.hpp"

namespace samples {

/// The `[input] [output]` of a command line.
struct Files {
  Files(CommandLine& command_line, std::string default_output) : output(std::move(default_output)) {
    command_line.option("input", input, "An image; if absent or \"\", a built-in scene");
    command_line.option("output", output, "Where to write the result");
  }

  template <class Pixel>
  [[nodiscard]] pitchkit::HostArray<Pixel, 2> read() const {
    if (!input.empty()) return pitchkit::load_image<Pixel>(input);
    pitchkit::HostArray<Pixel, 2> scene(scene_extent);
    draw_scene(scene.view());
    return scene;
  }

  std::string input;
  std::string output;
};

/// Whether there is a GPU. Says so if there is none.
inline bool has_gpu_or_says_so() {
  if (pitchkit::device_count() > 0) return true;
  std::printf("No GPU (%s): using the CPU.\n", pitchkit::no_device_reason().c_str());
  return false;
}

/// Reads the input as RGB, runs `pipeline` on the GPU or else the CPU, and says how.
template <class Pipeline>
void filter_file(const Pipeline& pipeline, const Files& files) {
  namespace pk = pitchkit;
  using Result = pk::result_t<Pipeline, pk::Rgb8>;
  const auto image = files.read<pk::Rgb8>();
  const auto filter = [&](const auto& source, auto result) {
    std::printf("%s", pk::explain(pipeline, source).c_str());
    pk::run(pipeline, source, result);
    return result;
  };
  pk::save_image(files.output, has_gpu_or_says_so() ? pk::to_host(filter(pk::to_device(image),
                                                                         pk::DeviceArray<Result, 2>(image.extent())))
                                                    : filter(image, pk::HostArray<Result, 2>(image.extent())));
  std::printf("Wrote %s\n", files.output.c_str());
}

}  // namespace samples
