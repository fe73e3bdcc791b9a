// The schedule for one small filter, with any point stages around it, on a small image. A thread takes a few pixels of
// a column, and reads their neighbours straight from memory. That wastes loads, but ends 2 us sooner than the shortest
// row walk.
#pragma once

#include <pitchkit/core/neighbors.hpp>
#include <pitchkit/engine/chain_traits.hpp>
#include <pitchkit/engine/direct_frame.hpp>
#include <pitchkit/engine/gpu/choose.cuh>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/gpu/point_forms.cuh>
#include <pitchkit/engine/tuning.hpp>
#include <pitchkit/stages/functors.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

inline constexpr int direct_columns = 32;  ///< of a block's threads
inline constexpr int direct_rows = 4;

static_assert(direct_tuning.most_loads / (direct_columns * direct_rows * direct_tuning.setup_loads) <= 65535,
              "CUDA's limit on a grid's sides");

/// The position of a chain's first op that reads neighbours.
template <class... Ops>
consteval int filter_position(std::type_identity<Chain<Ops...>> /*chain*/) {
  int position = 0;
  static_cast<void>(((summary<Ops>.spatial == 0 && ++position > 0) && ...));
  return position;
}

template <class Ops>
inline constexpr int filter_at = filter_position(std::type_identity<Ops>{});

/// A user's function never takes it. In the walk, neighbouring pixels may share a product, which changes what the
/// compiler contracts, and no result may depend on an image's size.
template <class Ops, class Op = member_t<filter_at<Ops>, Ops>>
inline constexpr bool can_run_directly =
    summary<Ops>.spatial == 1 && !summary<Ops>.has_users_map &&
    max(reach_x<Ops>, reach_y<Ops>) <= direct_tuning.max_reach && (Op::kind == Kind::separable || Op::is_correlation);

/// The result whose neighbours begin in row `top` of `window`.
template <class Op, class Window>
PITCHKIT_DEVICE typename Op::Out filter_window(const Op& op, const Window& window, int top) {
  const int y = top + reach_y<Op>;
  if constexpr (Op::kind == Kind::stencil) {
    return op(typename Op::Neighborhood(&window.pixels[y].pixels[reach_x<Op>], {}, sizeof window.pixels[0]));
  } else {
    return separable_at(op, [&](int dy, int dx) { return window.pixels[y + dy].pixels[reach_x<Op> + dx]; });
  }
}

/// What one thread reads.
template <class Op>
struct DirectWindow {
  static constexpr int width = (2 * reach_x<Op>)+1;
  static constexpr int height = (2 * reach_y<Op>)+direct_tuning.rows_each;
  /// About one load for each byte that memory must move costs no time.
  static constexpr int hidden_loads = direct_tuning.rows_each * (sizeof(typename Op::In) + sizeof(typename Op::Out));
  /// The thread's work. Each pixel has an address to find, and channels to load.
  static constexpr int loads = (direct_tuning.rows_each * direct_tuning.setup_loads) +
                               max((width * height * (1 + channels_v<typename Op::In>)) - hidden_loads, 0);
};

template <class Ops, class Sources, class Destinations>
__global__ void __launch_bounds__(direct_columns* direct_rows)
    direct_kernel(const DirectFrame frame, const Sources sources, const Destinations destinations,
                  const __grid_constant__ Ops ops) {
  using Op = member_t<filter_at<Ops>, Ops>;
  using In = typename Op::In;
  using Window = DirectWindow<Op>;
  const Op& op = get<filter_at<Ops>>(ops);
  const int x = static_cast<int>((blockIdx.x * direct_columns) + threadIdx.x);
  const int y = static_cast<int>((blockIdx.y * direct_rows) + threadIdx.y) * direct_tuning.rows_each;
  const int left = frame.left + x;
  const int top = frame.top + y;
  const auto window_of = [&](auto pixel_at) {
    return make_run<Window::height>(
        [&](int j) { return make_run<Window::width>([&](int i) -> In { return pixel_at(j, i); }); });
  };
  await_prior_work(false);
  if (x >= frame.width || y >= frame.height) return;

  const int bottom = frame.top + frame.height - 1 + (2 * reach_y<Op>);
  const auto columns = make_run<Window::width>([&](int i) { return frame.columns.index(left + i); });
  const auto rows = make_run<Window::height>(
      [&](int j) { return frame.rows.index(j <= 2 * reach_y<Op> ? top + j : min(top + j, bottom)); });
  auto window = window_of([&](int j, int i) {
    const auto source = unpack(sources, [&](const auto&... plane) {
      return joint_row<1>(
          make_run<1>([&](int /*k*/) { return plane.row(frame.front + blockIdx.z, rows[j])[columns[i]]; })...);
    });
    return apply_points<1, 0, filter_at<Ops>>(ops, source)[0];
  });
  if (frame.is_constant) {
    const In constant = op.border.template value<In>();
    window = window_of(
        [&](int j, int i) { return choose(rows[j] == top + j && columns[i] == left + i, window[j][i], constant); });
  }

  static_for<direct_tuning.rows_each>([&](int j) {
    const auto result =
        apply_points<1, filter_at<Ops> + 1>(ops, make_run<1>([&](int /*k*/) { return filter_window(op, window, j); }));
    if (j > 0 && y + j >= frame.height) return;
    static_for<tuple_size<Destinations>>([&](auto plane) {
      constexpr int i = decltype(plane)::value;
      get<i>(destinations).row(blockIdx.z, y + j)[x] = plane_row<i, tuple_size<Destinations>, 1>(result)[0];
    });
  });
}

/// Runs a chain that could take the row walk, or returns false if that would take longer than `most_loads` do.
template <class Ops, class Work>
bool direct(const GpuCall& call, const Ops& ops, const Work& job, std::int64_t most_loads) {
  if constexpr (can_run_directly<Ops>) {
    constexpr int loads = DirectWindow<member_t<filter_at<Ops>, Ops>>::loads;
    const Extent<3> size = job.frame.region.extent();
    const auto blocks = shape(size.depth, ceil_div(size.height, direct_rows * direct_tuning.rows_each),
                              ceil_div(size.width, direct_columns));
    if (element_count(blocks) > most_loads / (direct_columns * direct_rows * loads)) return false;
    const auto frame = direct_frame(job.frame, get<filter_at<Ops>>(ops).border, reach_of(ops));
    if (!frame) return false;
    launch(call, direct_kernel<Ops, decltype(job.sources), decltype(job.destinations)>,
           {dim3(blocks.width, blocks.height, blocks.depth), dim3(direct_columns, direct_rows)}, *frame, job.sources,
           job.destinations, ops);
  }
  return can_run_directly<Ops>;
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
