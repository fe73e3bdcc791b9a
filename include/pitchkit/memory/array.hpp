// What device and host arrays have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <pitchkit/core/view.hpp>
#include <utility>

namespace pitchkit {
namespace detail {

/// Allocated bytes, together with the way to free them.
using Memory = std::shared_ptr<void>;

}  // namespace detail

/// Owns `N` axes of `T` in space `S`: the base of `DeviceArray` and `HostArray`. Move-only; a moved-from array is
/// empty. The elements of a const array are const. A temporary gives no views, as they would dangle.
template <class T, int N, Space S>
class Array {
  static_assert(!std::is_const_v<T>, "make the array const, not its elements");

 public:
  using value_type = T;
  static constexpr int rank = N;
  static constexpr Space space = S;

  Array(const Array&) = delete;             // use pk::clone
  Array& operator=(const Array&) = delete;  // use pk::clone or pk::copy
  Array(Array&& other) noexcept : memory_(std::move(other.memory_)), view_(std::exchange(other.view_, {})) {}
  Array& operator=(Array&& other) noexcept {
    memory_ = std::exchange(other.memory_, {});
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  [[nodiscard]] T* data() { return view_.data(); }
  [[nodiscard]] const T* data() const { return view_.data(); }
  [[nodiscard]] Extent<N> extent() const { return view_.extent(); }
  [[nodiscard]] const Layout<N>& layout() const { return view_.layout(); }
  [[nodiscard]] std::int64_t size() const { return view_.size(); }
  [[nodiscard]] bool empty() const { return view_.empty(); }

  /// The bytes from one row to the next.
  [[nodiscard]] std::int64_t pitch() const { return view_.pitch(); }

  [[nodiscard]] View<T, N, S> view() & { return view_; }
  [[nodiscard]] View<const T, N, S> view() const& { return view_; }
  [[nodiscard]] View<T, N, S> view() const&& { return dangling(); }

  [[nodiscard]] auto roi(const Region& region) & { return view().roi(region); }
  [[nodiscard]] auto roi(const Region& region) const& { return view().roi(region); }
  [[nodiscard]] auto roi(const Region& /*region*/) const&& { return dangling(); }

  [[nodiscard]] auto slice(std::int64_t index) & { return view().slice(index); }
  [[nodiscard]] auto slice(std::int64_t index) const& { return view().slice(index); }
  [[nodiscard]] auto slice(std::int64_t index) const&& { return dangling().slice(index); }

  // NOLINTBEGIN(google-explicit-constructor)
  template <Space To>
    requires(converts_to(S, To))
  operator View<T, N, To>() & {
    return view_;
  }
  template <Space To>
    requires(converts_to(S, To))
  operator View<const T, N, To>() const& {
    return view_;
  }
  template <Space To>
    requires(converts_to(S, To))
  operator View<const T, N, To>() const&& {
    return dangling();
  }
  // NOLINTEND(google-explicit-constructor)

 protected:
  Array() = default;
  ~Array() = default;

  /// Takes `allocate(bytes)`, which returns `detail::Memory`, unless the layout has no elements.
  template <class Allocate>
  Array(const Layout<N>& layout, Allocate allocate) {
    if (element_count(layout.extent) > 0) {
      memory_ = allocate(static_cast<std::size_t>(layout.extent[0]) * static_cast<std::size_t>(layout.stride[0]));
    }
    view_ = View<T, N, S>::unchecked(static_cast<T*>(memory_.get()), layout);
  }

 private:
  static View<T, N, S> dangling() {
    static_assert(sizeof(T) == 0, "a view of a temporary array would dangle: give the array a name first");
    return {};
  }

  detail::Memory memory_;
  View<T, N, S> view_;
};

}  // namespace pitchkit
