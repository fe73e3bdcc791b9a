// Rung 1: every frame allocates its device memory, uploads, runs one kernel for each step and downloads.
#include "ladder/steps.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Pageable>;

static void find_edges(const Frame& input, Frame& output) {
  ladder::time_frames([&] {
    pk::DeviceArray<Byte, 2> image(input.extent());
    pk::DeviceArray<Byte, 2> edges(input.extent());
    ladder::Intermediates between(input.extent());
    pk::copy(input, image);
    ladder::enqueue_steps(image, between, edges);
    pk::copy(edges, output);
  });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::gpu, find_edges); }
