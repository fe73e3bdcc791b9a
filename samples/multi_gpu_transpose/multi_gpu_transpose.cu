// One thread and one driver-API context for each GPU. Each transposes a matrix and checks it against the CPU.
#include <algorithm>
#include <future>
#include <iostream>
#include <numeric>
#include <pitchkit/memory/clone.hpp>
#include <pitchkit/memory/transpose.hpp>
#include <pitchkit/runtime/device_info.hpp>
#include <vector>

#include "common/command_line.hpp"
#include "common/require_gpu.hpp"

namespace pk = pitchkit;

namespace {

void transpose_and_check(int device, float first_value) {
  const pk::Context context(device);
  const pk::ContextScope scope(context);

  pk::HostArray<float, 2> matrix({.width = 1000, .height = 1000});
  std::iota(matrix.begin(), matrix.end(), first_value);
  pk::DeviceArray<float, 2> transposed(matrix.extent());
  pk::transpose(pk::to_device(matrix), transposed);
  const auto result = pk::to_host(transposed);

  pk::HostArray<float, 2> expected(matrix.extent());
  pk::transpose(matrix, expected);
  if (!std::equal(result.begin(), result.end(), expected.begin())) {
    throw pk::Error("GPU " + std::to_string(device) + " and the CPU disagree");
  }
}

void run() {
  samples::require_gpu();
  const int gpus = pk::device_count();
  if (gpus == 1) std::cout << "There is one GPU, so two contexts share it.\n";

  std::vector<std::future<void>> threads(std::max(gpus, 2));
  for (int i = 0; i < std::ssize(threads); ++i) {
    threads[i] = std::async(std::launch::async, transpose_and_check, i % gpus, static_cast<float>(i));
  }
  for (int i = 0; i < std::ssize(threads); ++i) {
    threads[i].get();
    std::cout << "Context " << i << " on GPU " << i % gpus << " (" << pk::DeviceInfo(i % gpus).name()
              << "): 1000x1000 floats transposed, equal to the CPU's\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  return samples::CommandLine("multi_gpu_transpose", "Transposes a matrix on every GPU at once.").run(argc, argv, run);
}
