// The kernel behind `copy`, `fill` and `pad`.
#pragma once

#include <pitchkit/memory/row_words.hpp>
#include <pitchkit/runtime/abi.hpp>
#include <pitchkit/runtime/gpu_call.hpp>

#ifdef __CUDACC__
#include <pitchkit/runtime/launch.cuh>
#endif

namespace pitchkit::detail {
inline namespace PITCHKIT_KERNEL_ABI {

#ifdef __CUDACC__
inline constexpr unsigned row_kernel_threads = 256;

/// The blocks that should share a multiprocessor. Left alone, a costly source's rare paths take the registers for them.
#if __CUDA_ARCH__ >= 800
inline constexpr int crowded_row_blocks = 6;
#else
inline constexpr int crowded_row_blocks = 4;
#endif

template <class Unit, class Source>
__global__ void __launch_bounds__(row_kernel_threads, Source::takes_several_words ? crowded_row_blocks : 0)
    write_rows(const __grid_constant__ RowGrid grid, const __grid_constant__ Source source) {
  const std::uint64_t index = (std::uint64_t{blockIdx.x} * row_kernel_threads) + threadIdx.x;
  await_prior_work(Source::takes_several_words);
  if (index < grid.threads) write_row_words<Unit>(grid, source, index);
}

/// Enqueues one kernel for the four innermost axes of `rows`, at each position of the others.
template <class Unit, class Source>
void launch_rows(const GpuCall& call, const ByteCopy& rows, const Source& source, int bytes_per_thread = row_word_bytes,
                 const RowEnds& ends = {}) {
  for (std::int64_t index = 0, launches = rows.parts(RowGrid::max_rank); index < launches; ++index) {
    const RowGrid grid(rows.part(RowGrid::max_rank, index), bytes_per_thread, ends);
    const auto blocks = static_cast<unsigned>(ceil_div(grid.threads, row_kernel_threads));
    launch(call, write_rows<Unit, Source>, {blocks, row_kernel_threads}, grid, source);
  }
}
#else
template <class Unit, class Source>
void launch_rows(const GpuCall& /*call*/, const ByteCopy& /*rows*/, const Source& /*source*/,
                 int /*bytes_per_thread*/ = 0, const RowEnds& /*ends*/ = {}) {
  static_assert(has_kernels<Source>, "this call on GPU memory launches a kernel: make it in a .cu file");
}
#endif

/// Enqueues `copy` as a kernel. A template, so that only programs that copy compile it.
template <class Source = SameRows>
void launch_copy(const GpuCall& call, const ByteCopy& copy) {
  with_row_unit(copy, [&](auto unit, int bytes) { launch_rows<decltype(unit)>(call, copy, Source{}, bytes); });
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail
