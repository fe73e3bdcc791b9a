// `fork`: several pipelines on one input.
#pragma once

#include <pitchkit/stages/pipeline.hpp>

namespace pitchkit {
namespace detail {

template <class In, class... Chains>
struct ForkOp : OpBase<Kind::fork, In, Tuple<output_t<In, Chains>...>> {
  Tuple<Chains...> branches;
};

template <class... Branches>
struct Fork {
  template <class In>
  [[nodiscard]] auto bind() const {
    return unpack(branches, [](const auto&... stages) {
      return ForkOp<In, decltype(detail::bind<In>(stages))...>{{}, chain_of(detail::bind<In>(stages)...)};
    });
  }

  Tuple<Branches...> branches;
};

}  // namespace detail

/// The stage that feeds its input to each pipeline and yields the `Tuple` of their results.
template <class... First, class... Second, class... More>
auto fork(const Pipeline<First...>& first, const Pipeline<Second...>& second, const More&... more) {
  using Stage = detail::Fork<Tuple<First...>, Tuple<Second...>, std::remove_cvref_t<decltype(more.stages())>...>;
  return detail::pipeline_of(Stage{detail::chain_of(first.stages(), second.stages(), more.stages()...)});
}

}  // namespace pitchkit
