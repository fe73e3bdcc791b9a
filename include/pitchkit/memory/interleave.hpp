// Between pixels of several channels and one plane for each channel.
#pragma once

#include <pitchkit/core/pixel.hpp>
#include <pitchkit/memory/permute.hpp>

namespace pitchkit {
namespace detail {

/// The axis of the planes that `N` axes of pixels become: just outside the rows, and inside any batch.
template <int N>
inline constexpr int plane_axis = detail::max(N - 2, 0);

/// `pixels` with one more axis, the innermost, for the channels.
template <int N>
Extent<N + 1> with_channel_axis(const Extent<N>& pixels, int channels) {
  Extent<N + 1> extent;
  for (int axis = 0; axis < N; ++axis) extent[axis] = pixels[axis];
  extent[N] = channels;
  return extent;
}

/// The same memory as scalars.
template <class T, int N, Space S>
auto as_scalars(const View<T, N, S>& pixels) {
  using P = std::remove_const_t<T>;
  static_assert(Pixel<P>, "the interleaved operand holds pixels, such as pk::Vec<T, C> or uchar4");
  using Channel = std::conditional_t<std::is_const_v<T>, const scalar_t<P>, scalar_t<P>>;
  static_assert(sizeof(P) == channels_v<P> * sizeof(Channel), "a pixel must hold its channels and nothing else");
  Layout<N + 1> layout{with_channel_axis(pixels.extent(), channels_v<P>)};
  for (int axis = 0; axis < N; ++axis) layout.stride[axis] = pixels.layout().stride[axis];
  layout.stride[N] = sizeof(Channel);
  return View<Channel, N + 1, S>::unchecked(reinterpret_cast<Channel*>(pixels.data()), layout);
}

inline namespace PITCHKIT_KERNEL_ABI {

template <class Src, class Dst, class... OneStream>
void deinterleave_views(const Src& pixels, const Dst& planes, OneStream... stream) {
  constexpr int rank = Src::rank;
  static_assert(Dst::rank == rank + 1, "the planes need one axis more than the pixels: see pk::planar");
  permute_views("deinterleave", AxisOrder<rank + 1>::moving(rank, plane_axis<rank>), as_scalars(read_only(pixels)),
                planes, stream...);
}

template <class Src, class Dst, class... OneStream>
void interleave_views(const Src& planes, const Dst& pixels, OneStream... stream) {
  constexpr int rank = Dst::rank;
  static_assert(Src::rank == rank + 1, "the planes need one axis more than the pixels: see pk::planar");
  permute_views("interleave", AxisOrder<rank + 1>::moving(plane_axis<rank>, rank), read_only(planes),
                as_scalars(pixels), stream...);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace detail

/// The extent of the planes of `pixels`: C x H x W for an image, and N x C x H x W for a batch.
template <int N>
Extent<N + 1> planar(const Extent<N>& pixels, int channels) {
  return permuted(AxisOrder<N + 1>::moving(N, detail::plane_axis<N>), detail::with_channel_axis(pixels, channels));
}

inline namespace PITCHKIT_KERNEL_ABI {

/// Sets `planes(..., c, y, x)` to channel `c` of `pixels(..., y, x)`. Runs and throws as `permute` does.
template <Viewable Src, Viewable Dst>
void deinterleave(Src&& pixels, Dst&& planes) {
  detail::deinterleave_views(pixels.view(), planes.view());
}

template <Viewable Src, Viewable Dst>
void deinterleave(Src&& pixels, Dst&& planes, StreamRef stream) {
  detail::deinterleave_views(pixels.view(), planes.view(), stream);
}

/// Undoes `deinterleave`.
template <Viewable Src, Viewable Dst>
void interleave(Src&& planes, Dst&& pixels) {
  detail::interleave_views(planes.view(), pixels.view());
}

template <Viewable Src, Viewable Dst>
void interleave(Src&& planes, Dst&& pixels, StreamRef stream) {
  detail::interleave_views(planes.view(), pixels.view(), stream);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
