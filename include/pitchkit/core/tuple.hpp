// A tuple that is trivially copyable when its members are, and usable in kernels.
#pragma once

#include <pitchkit/core/math.hpp>

namespace pitchkit {

/// The pixel of `zip(a, b)` and the result of `fork(p, q)`. Read it with `get<I>` or a structured binding.
template <class... Members>
struct Tuple {};

template <class First>
struct Tuple<First> {
  First first;
};

template <class First, class Second, class... Rest>
struct Tuple<First, Second, Rest...> {
  First first;
  Tuple<Second, Rest...> rest;
};

namespace detail {

template <class T>
inline constexpr int tuple_size = -1;
template <class... Members>
inline constexpr int tuple_size<Tuple<Members...>> = sizeof...(Members);

template <class T>
concept AnyTuple = tuple_size<std::remove_cvref_t<T>> >= 0;

}  // namespace detail

template <int I, detail::AnyTuple T>
PITCHKIT_HOST_DEVICE constexpr auto&& get(T&& tuple) {
  if constexpr (I == 0) {
    return static_cast<T&&>(tuple).first;
  } else {
    return pitchkit::get<I - 1>(static_cast<T&&>(tuple).rest);
  }
}

PITCHKIT_HOST_DEVICE constexpr Tuple<> tuple_of() { return {}; }

/// A tuple of copies of its arguments.
PITCHKIT_CALLS_EITHER_SIDE
template <class First, class... Rest>
PITCHKIT_HOST_DEVICE constexpr Tuple<First, Rest...> tuple_of(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {first};
  } else {
    return {first, pitchkit::tuple_of(rest...)};
  }
}

namespace detail {

template <int I, class T>
struct Member : Member<I - 1, decltype(T::rest)> {};
template <class T>
struct Member<0, T> {
  using type = decltype(T::first);
};
template <int I, class T>
using member_t = typename Member<I, T>::type;

PITCHKIT_CALLS_EITHER_SIDE
template <class Function, int... I>
PITCHKIT_HOST_DEVICE constexpr auto with_indices(Function& function, std::integer_sequence<int, I...> /*indices*/) {
  return function(Constant<I>{}...);
}

/// `function(Constant<0>{}, ..., Constant<Count - 1>{})`.
PITCHKIT_CALLS_EITHER_SIDE
template <int Count, class Function>
PITCHKIT_HOST_DEVICE constexpr auto with_indices(Function function) {
  return detail::with_indices(function, std::make_integer_sequence<int, Count>{});
}

/// `function(members...)`.
PITCHKIT_CALLS_EITHER_SIDE
template <AnyTuple T, class Function, int... I>
PITCHKIT_HOST_DEVICE constexpr auto unpack(T& tuple, Function& function, std::integer_sequence<int, I...> /*all*/) {
  return function(pitchkit::get<I>(tuple)...);
}

PITCHKIT_CALLS_EITHER_SIDE
template <AnyTuple T, class Function>
PITCHKIT_HOST_DEVICE constexpr auto unpack(T& tuple, Function&& function) {
  return detail::unpack(tuple, function, std::make_integer_sequence<int, tuple_size<std::remove_const_t<T>>>{});
}

}  // namespace detail
}  // namespace pitchkit

#ifndef __CUDACC_RTC__
template <class... Members>
struct std::tuple_size<pitchkit::Tuple<Members...>> : std::integral_constant<std::size_t, sizeof...(Members)> {};

template <std::size_t I, class... Members>
struct std::tuple_element<I, pitchkit::Tuple<Members...>> {
  using type = pitchkit::detail::member_t<I, pitchkit::Tuple<Members...>>;
};
#endif
