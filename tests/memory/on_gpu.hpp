// Runs an operation on random operands placed in any two kinds of memory. Included by a .cpp and a .cu, so that
// `copy` is tested with and without its kernels.
#pragma once

#include <pitchkit/memory/clone.hpp>

#include "memory/layouts.hpp"
#include "support/catch.hpp"

namespace layouts {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each including file has its own `copy`

/// Room for a test's buffers in one space. Pageable memory ends where the buffer does, for the sanitizers.
template <pk::Space S>
std::byte* place(const Buffer& contents, std::shared_ptr<void>& owner) {
  if constexpr (S == pk::Space::host) owner = pk::Pageable::allocate(contents.size(), 1);
  if constexpr (S == pk::Space::device) owner = pk::detail::allocate_device(contents.size());
  if constexpr (S == pk::Space::pinned || S == pk::Space::mapped) owner = pk::Pinned::allocate(contents.size(), 1);
  REQUIRE(cudaMemcpy(owner.get(), contents.data(), contents.size(), cudaMemcpyDefault) == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  return static_cast<std::byte*>(owner.get());
}

/// Whether the destination's whole buffer is `expected` after `operation(src, dst)`.
template <pk::Space From, pk::Space To, class T, int N, class Operation>
bool gives(const Operands<T, N>& operands, const Buffer& expected, Operation operation) {
  std::shared_ptr<void> owners[2];
  std::byte* const src = place<From>(operands.src, owners[0]);
  std::byte* const dst = place<To>(operands.dst, owners[1]);
  operation(operands.from.template in<From>(src), operands.to.template in<To>(dst));
  Buffer result(expected.size());
  REQUIRE(cudaMemcpy(result.data(), dst, result.size(), cudaMemcpyDefault) == cudaSuccess);
  return result == expected;
}

template <pk::Space From, pk::Space To, class T, int N>
void check_copy(const Operands<T, N>& operands, const Buffer& expected, pk::OptionalStream stream) {
  std::string plan;
  const bool is_right = gives<From, To>(operands, expected, [&](const auto& src, const auto& dst) {
    plan = pk::detail::concat(pk::plan_copy(src, dst));
    if constexpr (!pk::detail::runs_on_cpu(From, To)) {
      if (stream) return pk::copy(src, dst, *stream), stream->synchronize();
    }
    pk::copy(src, dst);
  });
  CAPTURE(From, To, plan);
  REQUIRE(is_right);
}

template <class T, int N>
void check_copy_between_all_spaces(Random& random, const pk::Extent<N>& extent) {
  const Operands<T, N> operands(random, extent);
  const Buffer expected = operands.copied();
  const pk::Stream stream(cudaStreamNonBlocking);
  pk::detail::static_for<16>([&](auto pair) {
    constexpr int number = decltype(pair)::value;
    check_copy<pk::Space{number / 4}, pk::Space{number % 4}>(
        operands, expected, random.between(0, 1) == 0 ? pk::OptionalStream(stream) : std::nullopt);
  });
}

template <class T, int N>
void check_transfers(Random& random, const pk::Extent<N>& extent) {
  const Operands<T, N> operands(random, extent);
  const Buffer expected = operands.copied();
  check_copy<pk::Space::host, pk::Space::device>(operands, expected, {});
  check_copy<pk::Space::device, pk::Space::host>(operands, expected, {});
  check_copy<pk::Space::device, pk::Space::device>(operands, expected, {});
}

}  // namespace
}  // namespace layouts
