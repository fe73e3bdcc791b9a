// The 7-point heat step as a user's stencil. Four steps a pass move the bytes of one.
#include "bench/pipelines.cuh"
#include "heat3d/heat_step.hpp"

namespace bench {
namespace {

template <class T, int Steps>
auto steps(const pk::Border& border = pk::Border::constant(0)) {
  return stacked<T>(pk::repeat<Steps>(heat::step(static_cast<T>(0.1))).with_border(border), pk::shape(512, 512, 512));
}

const RowOptions cube{.shape = "512x512x512"};

const Row rows[] = {
    {"heat f64, 1 step", steps<double, 1>(), cube},
    {"heat f64, 4 steps", steps<double, 4>(), cube},
    {"heat f64, 4 steps, replicate", steps<double, 4>(pk::Border::replicate()), cube},
    {"heat f32, 1 step", steps<float, 1>(), cube},
    {"heat f32, 4 steps", steps<float, 4>(), cube},
};

}  // namespace
}  // namespace bench
