// Mistakes that only nvcc can see; ../extra.cmake picks one at a time, and knows its message.
#include <pitchkit/core/neighbors.hpp>
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/memory/host_array.hpp>

#if defined(LAUNCH_ON_HOST_ARRAY) || defined(LAUNCH_INTO_CONST) || defined(LAUNCH_ON_OTHER_TYPE)
#include <pitchkit/primitives/launch.cuh>
#elif defined(SUM_OF_HOST_ARRAY)
#include <pitchkit/interop/reduce.cuh>
#else
#include <pitchkit/engine/run.hpp>
#include <pitchkit/stages/map.hpp>
#include <pitchkit/stages/stencil.hpp>
#endif

namespace pk = pitchkit;
using Host = pk::HostArray<float, 2>;
using Device = pk::DeviceArray<float, 2>;

__global__ void clear(pk::DeviceView<float, 2> image) { image(0, 0) = 0; }

struct OnlyOnHost {
  float operator()(float value) const { return value + 1; }
  template <int Radius>
  float operator()(const pk::Neighbors<float, Radius>& n) const {
    return n(0, 1);
  }
};

struct OnlyOnDevice {
  __device__ float operator()(float value) const { return value + 1; }
  template <int Radius>
  __device__ float operator()(const pk::Neighbors<float, Radius>& n) const {
    return n(0, 1);
  }
};

__host__ __device__ float twice(float value) { return 2 * value; }

void misuse(Host& host, const Host& host_source, Device& device, const Device& source,
            pk::DeviceArray<int, 2>& integers) {
#if defined(LAUNCH_ON_HOST_ARRAY)
  pk::launch(clear, {1, 1}, host);
#elif defined(LAUNCH_INTO_CONST)
  pk::launch(clear, {1, 1}, source);
#elif defined(LAUNCH_ON_OTHER_TYPE)
  pk::launch(clear, {1, 1}, integers);
#elif defined(SUM_OF_HOST_ARRAY)
  host(0, 0) = pk::sum(host_source);
#elif defined(DEVICE_LAMBDA_ON_HOST)
  pk::run(pk::map<float>([] __device__(float value) { return value + 1; }), host_source, host);
#elif defined(DEVICE_FUNCTOR_ON_HOST)
  pk::run(pk::map<float>(OnlyOnDevice{}), host_source, host);
#elif defined(DEVICE_STENCIL_ON_HOST)
  pk::run(pk::stencil<float, 1>(OnlyOnDevice{}), host_source, host);
#elif defined(FUNCTION_ON_DEVICE)
  pk::run(pk::map(twice), source, device);
#elif defined(HOST_FUNCTOR_ON_DEVICE)
  pk::run(pk::map<float>(OnlyOnHost{}), source, device);
#elif defined(HOST_STENCIL_ON_DEVICE)
  pk::run(pk::stencil<float, 1>(OnlyOnHost{}), source, device);
#endif
}
