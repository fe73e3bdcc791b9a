// Unsharp masking: a fork gives a lambda each pixel beside its blurred self.
#include "common/filter_file.cuh"

namespace pk = pitchkit;

void sharpen(const samples::Files& files, double sigma, float amount) {
  const auto add_detail = [amount] __host__ __device__(pk::Rgb8 sharp, pk::Rgb8 blurred) {
    float3 sum;
    for (int c = 0; c < 3; ++c) pk::channel(sum, c) = fmaf(amount, static_cast<float>(sharp[c] - blurred[c]), sharp[c]);
    return sum;
  };
  samples::filter_file(pk::fork(pk::identity(), pk::gaussian<7>(sigma)) | pk::map<pk::Rgb8>(add_detail), files);
}

int main(int argc, char** argv) {
  samples::CommandLine command_line("unsharp", "Sharpens an image by unsharp masking.");
  samples::Files files(command_line, "sharp.png");
  double sigma = 1.2;
  double amount = 1.5;
  command_line.option("--sigma", sigma, "Of the 7x7 blur, in pixels");
  command_line.option("--amount", amount, "How much of the detail to add");
  return command_line.run(argc, argv, [&] { sharpen(files, sigma, static_cast<float>(amount)); });
}
