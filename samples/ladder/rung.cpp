#include "ladder/rung.hpp"

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <pitchkit/io.hpp>

#include "common/command_line.hpp"
#include "common/require_gpu.hpp"
#include "common/scene.hpp"

namespace ladder {

void time_frames(const std::function<void()>& frame) {
  constexpr int warm_up = 10;
  constexpr int runs = 100;
  for (int i = 0; i < warm_up; ++i) frame();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < runs; ++i) frame();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("%.1f us per frame, the mean of %d\n", time.count() / runs, runs);
}

int climb(int argc, char** argv, Needs needs, const Rung& rung) {
  std::string input;
  std::string output = "edges.png";
  const std::filesystem::path program = argv[0];
  samples::CommandLine command_line(program.filename(),
                                    "Times one way to find the edges of a frame, from host memory to host memory.");
  command_line.option("input", input, "An image; if absent or \"\", a built-in scene of 3840x2160");
  command_line.option("output", output, "Where to write the result");
  return command_line.run(argc, argv, [&] {
    if (needs == Needs::gpu) samples::require_gpu();
    auto image = input.empty() ? pk::HostArray<Byte, 2>({.width = 3840, .height = 2160}) : pk::load_image<Byte>(input);
    if (input.empty()) samples::draw_scene(image.view());
    rung(image, [&](pk::HostView<const Byte, 2> edges) { pk::save_image(output, edges); });
  });
}

}  // namespace ladder
