// The bilateral filter, a blur that keeps edges, as a user's stencil.
#include "common/filter_file.cuh"

namespace pk = pitchkit;

/// Weighs each neighbour by a Gaussian of its distance and another of its difference in colour.
struct Bilateral {
  static constexpr const char* name = "bilateral";
  static constexpr int radius = 2;

  __host__ __device__ float3 operator()(const pk::Neighbors<float3, radius>& n) const {
    const float3 centre = n(0, 0);
    float3 sum{};
    float total = 0;
    PITCHKIT_UNROLL
    for (int dy = -radius; dy <= radius; ++dy) {
      PITCHKIT_UNROLL
      for (int dx = -radius; dx <= radius; ++dx) {
        const float3 pixel = n(dy, dx);
        const float3 step{pixel.x - centre.x, pixel.y - centre.y, pixel.z - centre.z};
        const float difference = (step.x * step.x) + (step.y * step.y) + (step.z * step.z);
        const float weight = expf((spatial * static_cast<float>((dy * dy) + (dx * dx))) + (tonal * difference));
        sum = {sum.x + (weight * pixel.x), sum.y + (weight * pixel.y), sum.z + (weight * pixel.z)};
        total += weight;
      }
    }
    return {sum.x / total, sum.y / total, sum.z / total};
  }

  float spatial;  ///< -1 / (2 sigma^2)
  float tonal;
};

float exponent_for(const char* option, double sigma) {
  if (!(sigma >= 0.01)) throw pk::Error(std::string(option) + " must be at least 0.01, not " + std::to_string(sigma));
  return static_cast<float>(-0.5 / (sigma * sigma));
}

int main(int argc, char** argv) {
  samples::CommandLine command_line("bilateral", "Smooths an image but keeps its edges.");
  samples::Files files(command_line, "smooth.png");
  double distance = 2;
  double colour = 30;
  command_line.option("--sigma", distance, "Of distances, in pixels");
  command_line.option("--sigma-colour", colour, "Of differences in colour, in levels");
  return command_line.run(argc, argv, [&] {
    const Bilateral filter{exponent_for("--sigma", distance), exponent_for("--sigma-colour", colour)};
    samples::filter_file(pk::saturate<float3>() | pk::stencil<pk::Rgb8, Bilateral::radius>(filter), files);
  });
}
