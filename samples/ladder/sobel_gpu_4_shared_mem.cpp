// Rung 4: the frames lie in mapped memory. There are no copies: the first and the last kernel reach across the bus.
#include "ladder/steps.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Mapped>;

static void find_edges(const Frame& input, Frame& output) {
  ladder::Intermediates between(input.extent());
  ladder::time_frames([&] {
    ladder::enqueue_steps(input, between, output);
    pk::StreamRef().synchronize();
  });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::gpu, find_edges); }
