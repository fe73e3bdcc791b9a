// Thrust's algorithms on pitched views, through `elements`, and views of its vectors.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/device_reference.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <pitchkit/interop/elements.hpp>

namespace pitchkit {
namespace detail {

/// Gives `device_reference`s, so that host code may read and write single elements as it does a `device_vector`'s.
template <class T, int N>
struct FirstElement<T, N, Space::device> {
  using Reference = thrust::device_reference<T>;
  using Counter = thrust::counting_iterator<std::int64_t, thrust::device_system_tag, thrust::use_default, std::int64_t>;

  struct ElementAt {
    PITCHKIT_HOST_DEVICE Reference operator()(std::int64_t index) const {
      const std::int64_t width = view.extent().width;
      const std::int64_t row = N == 1 || is_gapless ? 0 : index / width;
      return Reference(thrust::device_ptr<T>(row_at(view, row) + (index - (row * width))));
    }

    DeviceView<T, N> view;
    bool is_gapless;
  };

  static auto of(const DeviceView<T, N>& view) {
    const ElementAt at{view, span_bytes(view.layout()) == view.size() * std::int64_t{sizeof(T)}};
    return thrust::transform_iterator<ElementAt, Counter, Reference, std::remove_const_t<T>>(Counter(0), at);
  }
};

}  // namespace detail

/// A `thrust::device_vector` as a packed array of `extent`, valid until the vector is resized. Throws `ShapeError`
/// unless it has exactly that many elements.
template <class Vector, int N>
auto view_of(Vector&& vector, const Extent<N>& extent) {
  static_assert(std::is_lvalue_reference_v<Vector>, "a view of a temporary vector would dangle: give it a name first");
  static_assert(std::is_convertible_v<typename thrust::iterator_system<decltype(vector.begin())>::type,
                                      thrust::device_system_tag>,
                "this takes a device_vector: for host memory write pk::HostView<T, N>(vector.data(), extent)");
  using T = std::remove_pointer_t<decltype(thrust::raw_pointer_cast(vector.data()))>;
  const Layout<N> layout = detail::make_layout<T>(extent);
  if (std::cmp_not_equal(vector.size(), element_count(extent))) {
    detail::fail<ShapeError>("view_of: the vector has ", vector.size(), " elements, but ", extent, " has ",
                             element_count(extent));
  }
  return DeviceView<T, N>::unchecked(thrust::raw_pointer_cast(vector.data()), layout);
}

/// The same with rank 1.
template <class Vector>
auto view_of(Vector&& vector) {
  const Extent<1> extent = shape(vector.size());
  return pitchkit::view_of(std::forward<Vector>(vector), extent);
}

}  // namespace pitchkit
