// Built with machine code for sm_75 alone. On a later GPU a kernel must fail catchably, and say how to rebuild.
#include <cstdio>
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/memory/fill.hpp>
#include <pitchkit/runtime/built_for.cuh>
#include <pitchkit/runtime/device_info.hpp>

namespace pk = pitchkit;

int main() {
  const pk::BuildTargets targets = pk::built_for();
  if (targets.machine_code.numbers != std::set{75} || !targets.ptx.numbers.empty()) return 1;
  if (pk::device_count() == 0 || pk::DeviceInfo().compute_capability() == 75) return PITCHKIT_SKIP_CODE;
  if (pk::is_compatible()) return 1;
  pk::DeviceArray<int, 1> array(pk::shape(4));
  try {
    pk::fill(array, 1);
  } catch (const pk::CudaError& error) {
    std::puts(error.what());
    const std::string flag = "-arch=sm_" + std::to_string(pk::DeviceInfo().compute_capability());
    return std::string(error.what()).find(flag) == std::string::npos ? 1 : 0;
  }
  return 1;
}
