// Owners that are made before CUDA starts, and destroyed after it has ended. Must exit with 0 and print nothing.
#include <optional>
#include <pitchkit/memory/clone.hpp>
#include <pitchkit/memory/cuda_array.hpp>
#include <pitchkit/memory/pin.hpp>
#include <pitchkit/runtime/graph.hpp>

namespace pk = pitchkit;

namespace {

pk::HostArray<float, 2> pageable;
std::optional<pk::Pin<float, 2>> pin;
pk::HostArray<float, 2, pk::Pinned> pinned;
std::optional<pk::Context> context;
std::optional<pk::Stream> stream;
std::optional<pk::Event> event;
std::optional<pk::Graph> graph;
pk::DeviceArray<float, 2> device;
pk::DeviceArray<float, 2> pooled;
pk::CudaArray<float, 2> texels;

}  // namespace

int main() {
  if (pk::device_count() == 0) return PITCHKIT_SKIP_CODE;
  const pk::Extent<2> extent{.width = 1000, .height = 2000};
  pageable = pk::HostArray<float, 2>(extent);
  for (float& value : pageable) value = 7;
  device = pk::to_device(pageable);  // starts the staging threads
  pin.emplace(pageable);
  stream.emplace();
  event.emplace();
  context.emplace(0);
  texels = pk::CudaArray<float, 2>(extent);
  pooled = pk::DeviceArray<float, 2>(extent, pk::stream_ordered(*stream));
  graph.emplace(*stream, [] { pk::copy(device, pooled, *stream); });
  graph->launch();
  pinned = pk::to_host<pk::Pinned>(pooled);
  return pinned(1999, 999) == 7 ? 0 : 1;
}
