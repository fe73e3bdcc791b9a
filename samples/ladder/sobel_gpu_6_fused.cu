// Rung 6: the four steps are one kernel, which is replayed with its two copies as a graph.
#include <pitchkit/pitchkit.cuh>

#include "ladder/rung.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Pinned>;

static void find_edges(const Frame& input, Frame& output) {
  const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<Byte>();
  pk::DeviceArray<Byte, 2> image(input.extent());
  pk::DeviceArray<Byte, 2> edges(input.extent());
  const pk::Stream stream;
  const pk::Graph frame(stream, [&] {
    pk::copy(input, image, stream);
    pk::run(detect, image, edges, stream);
    pk::copy(edges, output, stream);
  });
  ladder::time_frames([&] { frame.launch(); });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::gpu, find_edges); }
