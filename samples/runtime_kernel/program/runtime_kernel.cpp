// An application that owns its context and stream, and compiles a kernel from a string with NVRTC. pitchkit's arrays
// live in that context, and the kernel takes their views. g++ alone builds this file.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <memory>
#include <pitchkit/memory/clone.hpp>
#include <pitchkit/primitives/grid.hpp>
#include <string>

#include "common/command_line.hpp"
#include "common/require_gpu.hpp"

namespace {

namespace pk = pitchkit;

constexpr const char* source = R"(
#include <pitchkit/core/view.hpp>
#include <pitchkit/primitives/grid.hpp>
namespace pk = pitchkit;

extern "C" __global__ void reverse(pk::DeviceView<const float4, 1> in, pk::DeviceView<float4, 1> out, float scale) {
  const pk::Index at = pk::thread_index<1>();
  if (!pk::contains(out.extent(), at)) return;
  const float4 v = in(at);
  out(at) = {scale * v.w, scale * v.z, scale * v.y, scale * v.x};
}
)";

struct Folders {
  std::string pitchkit = PITCHKIT_INCLUDE_DIR;
  std::string cuda = CUDA_INCLUDE_DIR;
};

void check(CUresult status) {
  const char* name = "an unknown error";
  if (status == CUDA_SUCCESS) return;
  cuGetErrorName(status, &name);
  throw pk::CudaError(status, name);
}

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw pk::Error(nvrtcGetErrorString(status));
}

/// Owns a handle of the driver or of NVRTC.
template <class Pointee, class Destroy>
std::unique_ptr<Pointee, Destroy> own(Pointee* handle, Destroy destroy) {
  return {handle, destroy};
}

std::string compile(CUdevice device, const Folders& folders) {
  int major = 0;
  int minor = 0;
  check(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  check(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  const std::string architecture = "-arch=sm_" + std::to_string((10 * major) + minor);
  const std::string includes[] = {"-I" + folders.pitchkit, "-I" + folders.cuda, "-I" + folders.cuda + "/cccl"};
  const char* options[] = {"-std=c++20", architecture.c_str(), includes[0].c_str(), includes[1].c_str(),
                           includes[2].c_str()};

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source, "reverse.cu", 0, nullptr, nullptr));
  const auto owner = own(program, [](nvrtcProgram done) { nvrtcDestroyProgram(&done); });
  const bool compiled = nvrtcCompileProgram(program, std::size(options), options) == NVRTC_SUCCESS;
  std::size_t size = 0;
  check((compiled ? nvrtcGetCUBINSize : nvrtcGetProgramLogSize)(program, &size));
  std::string output(size, '\0');
  check((compiled ? nvrtcGetCUBIN : nvrtcGetProgramLog)(program, output.data()));
  if (!compiled) throw pk::Error(output);
  return output;
}

void reverse_points(CUfunction kernel, CUstream stream) {
  pk::HostArray<float4, 1> points({.width = 10000});
  for (int i = 0; i < points.size(); ++i) points(i) = {1.0F * i, 2.0F * i, 3.0F * i, 4.0F * i};
  const auto in = pk::to_device(points, stream);
  pk::DeviceArray<float4, 1> out(in.extent());

  auto in_view = in.view();
  auto out_view = out.view();
  float scale = 0.5F;
  void* arguments[] = {&in_view, &out_view, &scale};
  const pk::Grid grid = pk::covering(out.extent());
  check(cuLaunchKernel(kernel, grid.blocks.x, 1, 1, grid.threads.x, 1, 1, 0, stream, arguments, nullptr));

  const auto reversed = pk::to_host(out, stream);
  for (int i = 0; i < points.size(); ++i) {
    const float4 v = reversed(i);
    if (v.x != 2.0F * i || v.y != 1.5F * i || v.z != 1.0F * i || v.w != 0.5F * i) {
      throw pk::Error("element " + std::to_string(i) + " is wrong");
    }
  }
  std::printf("A kernel compiled at run time reversed %ld float4s in the application's own context.\n", points.size());
}

void run_application(const Folders& folders) {
  samples::require_gpu();
  CUdevice device = 0;
  CUcontext context = nullptr;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
#if CUDA_VERSION >= 13000
  check(cuCtxCreate(&context, nullptr, 0, device));
#else
  check(cuCtxCreate(&context, 0, device));
#endif
  const auto context_owner = own(context, cuCtxDestroy);  // its end frees the stream and the module too

  CUstream stream = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check(cuModuleLoadData(&module, compile(device, folders).data()));
  check(cuModuleGetFunction(&kernel, module, "reverse"));
  reverse_points(kernel, stream);

  if (pk::ContextRef::current() != context) throw pk::Error("the application's context is no longer current");
}

}  // namespace

int main(int argc, char** argv) {
  Folders folders;
  samples::CommandLine command_line("runtime_kernel", "Runs a kernel that NVRTC compiles on pitchkit arrays.");
  command_line.option("--pitchkit-include", folders.pitchkit, "The folder that holds pitchkit/");
  command_line.option("--cuda-include", folders.cuda, "The CUDA Toolkit's include folder");
  return command_line.run(argc, argv, [&] { run_application(folders); });
}
