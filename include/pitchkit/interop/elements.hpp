// A host view as a range, for the standard algorithms.
#pragma once

#include <compare>
#include <iterator>
#include <pitchkit/interop/strides.hpp>

namespace pitchkit {

/// What `elements` gives. Like a view it owns nothing, and its iterators outlive it.
template <class Iterator>
struct Elements {
  [[nodiscard]] Iterator begin() const { return first; }
  [[nodiscard]] Iterator end() const { return first + count; }
  [[nodiscard]] std::int64_t size() const { return count; }

  Iterator first;
  std::int64_t count;
};

/// Steps through a host view in the order of its indices, and over its padding. It divides only to change rows.
template <class T, int N>
class ElementIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::int64_t;
  using pointer = T*;
  using reference = T&;

  ElementIterator() = default;
  explicit ElementIterator(const HostView<T, N>& view) : view_(view), row_(view.data()) {}

  T& operator*() const { return row_[x_]; }
  T* operator->() const { return row_ + x_; }
  T& operator[](difference_type steps) const { return *(*this + steps); }

  ElementIterator& operator+=(difference_type steps) {
    index_ += steps;
    x_ += steps;
    if (x_ < 0 || x_ >= view_.extent().width) find_row();
    return *this;
  }
  ElementIterator& operator-=(difference_type steps) { return *this += -steps; }
  ElementIterator& operator++() { return *this += 1; }
  ElementIterator& operator--() { return *this -= 1; }
  ElementIterator operator++(int) { return std::exchange(*this, *this + 1); }
  ElementIterator operator--(int) { return std::exchange(*this, *this - 1); }

  friend ElementIterator operator+(ElementIterator at, difference_type steps) { return at += steps; }
  friend ElementIterator operator+(difference_type steps, ElementIterator at) { return at += steps; }
  friend ElementIterator operator-(ElementIterator at, difference_type steps) { return at -= steps; }
  friend difference_type operator-(const ElementIterator& a, const ElementIterator& b) { return a.index_ - b.index_; }
  friend bool operator==(const ElementIterator& a, const ElementIterator& b) { return a.index_ == b.index_; }
  friend auto operator<=>(const ElementIterator& a, const ElementIterator& b) { return a.index_ <=> b.index_; }

 private:
  /// The end counts as part of the last row, as no row follows that.
  void find_row() {
    if (view_.empty()) return;
    const std::int64_t row = detail::min(index_, view_.size() - 1) / view_.extent().width;
    row_ = detail::row_at(view_, row);
    x_ = index_ - (row * view_.extent().width);
  }

  HostView<T, N> view_;
  T* row_ = nullptr;
  std::int64_t x_ = 0;
  std::int64_t index_ = 0;
};

namespace detail {

/// `interop/thrust.cuh` specialises it for device memory.
template <class T, int N, Space S>
struct FirstElement {
  static_assert(cpu_can_access(S), "device elements are Thrust's: include <pitchkit/interop/thrust.cuh>");

  static auto of(const View<T, N, S>& view) {
    return ElementIterator<T, N>(HostView<T, N>::unchecked(view.data(), view.layout()));
  }
};

}  // namespace detail

/// The elements of an array or view as a random-access range, in the order of their indices and without the padding:
/// for the standard algorithms if the CPU can reach them, and otherwise for Thrust's.
template <Viewable Array>
auto elements(Array&& array) {
  const auto view = std::forward<Array>(array).view();
  using Given = decltype(view);
  const auto first = detail::FirstElement<typename Given::element_type, Given::rank, Given::space>::of(view);
  return Elements<std::remove_const_t<decltype(first)>>{first, view.size()};
}

}  // namespace pitchkit

template <class Iterator>
inline constexpr bool std::ranges::enable_borrowed_range<pitchkit::Elements<Iterator>> = true;
