// Marks corners in red: the Harris response, a threshold and the drawing, all in one kernel.
#include "common/filter_file.cuh"
#include "harris/harris.hpp"

namespace pk = pitchkit;

struct Mark {
  static constexpr const char* name = "mark";

  __host__ __device__ pk::Rgb8 operator()(pk::Rgb8 pixel, std::uint8_t corner) const {
    return corner != 0 ? pk::Rgb8{255, 0, 0} : pixel;
  }
};

int main(int argc, char** argv) {
  samples::CommandLine command_line("harris", "Marks the corners of an image in red.");
  samples::Files files(command_line, "corners.png");
  double level = 5e-5;
  command_line.option("--threshold", level, "The weakest response that counts as a corner");
  return command_line.run(argc, argv, [&] {
    samples::filter_file(pk::fork(pk::identity(), harris::response() | pk::threshold(level)) | pk::map(Mark{}), files);
  });
}
