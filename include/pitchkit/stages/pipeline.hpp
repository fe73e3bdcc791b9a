// Stages in sequence, and the chain of ops that they become for one pixel type.
#pragma once

#include <pitchkit/stages/op.hpp>

namespace pitchkit {
namespace detail {

/// Ops that run one after another.
template <class... Ops>
using Chain = Tuple<Ops...>;

/// As `tuple_of`, for members such as stages and ops that only the host can copy.
inline Chain<> chain_of() { return {}; }

template <class First, class... Rest>
Chain<First, Rest...> chain_of(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {first};
  } else {
    return {first, detail::chain_of(rest...)};
  }
}

template <class... First, class... Second>
Tuple<First..., Second...> join(const Tuple<First...>& first, const Tuple<Second...>& second) {
  return unpack(
      first, [&](const auto&... a) { return unpack(second, [&](const auto&... b) { return chain_of(a..., b...); }); });
}

/// All but the first member.
template <class First, class... Rest>
Tuple<Rest...> tail(const Tuple<First, Rest...>& tuple) {
  return unpack(tuple, [](const auto& /*first*/, const auto&... rest) { return chain_of(rest...); });
}

template <class T, class Function>
void for_each_member(T& tuple, Function function) {
  unpack(tuple, [&](auto&... members) { (function(members), ...); });
}

template <class In>
Chain<> bind_stages() {
  return {};
}

template <class In, class First, class... Rest>
auto bind_stages(const First& first, const Rest&... rest) {
  auto op = first.template bind<In>();
  if constexpr (std::derived_from<First, Bordered>) op.border = first.border;
  return join(chain_of(op), bind_stages<typename decltype(op)::Out>(rest...));
}

/// The pixel type that a chain makes of `In`.
template <class In, class Ops>
struct ChainOutput {
  using type = typename member_t<tuple_size<Ops> - 1, Ops>::Out;
};
template <class In>
struct ChainOutput<In, Chain<>> {
  using type = In;
};
template <class In, class Ops>
using output_t = typename ChainOutput<In, Ops>::type;

/// Calls `function` on every op or stage in order, entering forks.
template <class Members, class Function>
void for_each_leaf(Members& members, Function&& function) {
  for_each_member(members, [&](auto& member) {
    if constexpr (requires { member.branches; }) {
      for_each_member(member.branches, [&](auto& branch) { for_each_leaf(branch, function); });
    } else {
      function(member);
    }
  });
}

template <class... Ops>
Reach reach_of(const Chain<Ops...>& chain);

template <class Op>
Reach reach_of(const Op& op) {
  if constexpr (FixedOp<Op>) {
    return Op::reach;
  } else if constexpr (Op::kind == Kind::fork) {
    return unpack(op.branches, [](const auto&... branches) { return (reach_of(branches) | ...); });
  } else {
    return op.reach();
  }
}

template <class... Ops>
Reach reach_of(const Chain<Ops...>& chain) {
  return unpack(chain, [](const auto&... ops) { return (Reach{} + ... + reach_of(ops)); });
}

}  // namespace detail

/// Stages that run one after another; `|` joins pipelines. An immutable value without device state, so one pipeline
/// serves any number of threads and streams.
template <class... Stages>
class Pipeline {
 public:
  explicit Pipeline(const Tuple<Stages...>& stages) : stages_(stages) {}

  /// A copy in which every stage that reads neighbours applies `border` to its own input.
  [[nodiscard]] Pipeline with_border(const Border& border) const {
    Pipeline copy = *this;
    detail::for_each_leaf(copy.stages_, [&]<class Stage>(Stage& stage) {
      if constexpr (std::derived_from<Stage, detail::Bordered>) stage.border = border;
    });
    return copy;
  }

  [[nodiscard]] const Tuple<Stages...>& stages() const { return stages_; }

 private:
  Tuple<Stages...> stages_;
};

namespace detail {

/// The pipeline of one stage.
template <class Stage>
Pipeline<Stage> pipeline_of(const Stage& stage) {
  return Pipeline<Stage>(Tuple<Stage>{stage});
}

template <class In, class... Stages>
auto bind(const Tuple<Stages...>& stages) {
  return unpack(stages, [](const auto&... stage) { return bind_stages<In>(stage...); });
}

template <class P, class In>
using chain_t = decltype(detail::bind<In>(std::declval<const P&>().stages()));

}  // namespace detail

/// The pixel type that a pipeline makes of `In`.
template <class P, class In>
using result_t = detail::output_t<In, detail::chain_t<P, In>>;

/// The pipeline that passes pixels through, such as one branch of a `fork`.
inline Pipeline<> identity() { return Pipeline<>(Tuple<>{}); }

}  // namespace pitchkit
