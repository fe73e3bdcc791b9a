// Prints what this program was built for, and what each GPU is and can do.
#include <iostream>
#include <pitchkit/runtime/built_for.cuh>
#include <pitchkit/runtime/device_info.hpp>
#include <utility>

#include "common/command_line.hpp"

namespace pk = pitchkit;

namespace {

constexpr std::pair<pk::Feature, const char*> features[] = {
    {pk::Feature::mapped_memory, "mapped memory"},
    {pk::Feature::host_registration, "host registration"},
    {pk::Feature::read_only_registration, "read-only registration"},
    {pk::Feature::memory_pools, "memory pools"},
    {pk::Feature::concurrent_kernels, "concurrent kernels"},
    {pk::Feature::two_way_copies, "two-way copies"},
    {pk::Feature::cooperative_launch, "cooperative launch"},
    {pk::Feature::cluster_launch, "cluster launch"},
    {pk::Feature::ecc, "ECC"}};

const char* yes_or_no(bool answer) { return answer ? "yes" : "no"; }

void describe(const pk::DeviceInfo& gpu) {
  std::cout << "\nGPU " << gpu.index() << ": " << gpu.name() << ", sm_" << gpu.compute_capability() << ", "
            << gpu.multiprocessors() << " multiprocessors\n"
            << "  memory: " << (gpu.free_memory() >> 20) << " of " << (gpu.total_memory() >> 20) << " MiB free\n"
            << "  runs this program's kernels: " << yes_or_no(pk::is_compatible(gpu.index())) << '\n';
  for (const auto& [feature, name] : features)
    std::cout << "  " << name << ": " << yes_or_no(gpu.supports(feature)) << '\n';
  for (int peer = 0; peer < pk::device_count(); ++peer) {
    if (peer != gpu.index())
      std::cout << "  access to GPU " << peer << ": " << yes_or_no(gpu.can_access_peer(peer)) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  return samples::CommandLine("device_query", "Describes this program's GPU code and each GPU.").run(argc, argv, [] {
    const pk::BuildTargets targets = pk::built_for();
    std::cout << "Machine code for: " << targets.machine_code << "\nPTX for: " << targets.ptx << '\n';
    if (pk::device_count() == 0) std::cout << "No GPU: " << pk::no_device_reason() << '\n';
    for (int device = 0; device < pk::device_count(); ++device) describe(pk::DeviceInfo(device));
  });
}
