// `explain`: what `run` would do, in words.
#pragma once

#include <pitchkit/engine/plan.hpp>
#include <pitchkit/engine/request.hpp>
#include <sstream>
#include <string>

namespace pitchkit {
namespace detail {

template <class Op>
void describe(std::ostream& text, const Op& op);

template <class... Ops>
void describe(std::ostream& text, const Chain<Ops...>& ops) {
  [[maybe_unused]] const char* separator = "";
  for_each_member(ops, [&](const auto& op) { describe(text << std::exchange(separator, " | "), op); });
  if (sizeof...(Ops) == 0) text << "identity";
}

template <class Op>
void describe(std::ostream& text, const Op& op) {
  if constexpr (Op::kind == Kind::fork) {
    const char* separator = "fork(";
    for_each_member(op.branches, [&](const auto& branch) { describe(text << std::exchange(separator, ", "), branch); });
    text << ')';
  } else {
    const Reach reach = reach_of(op);
    text << op.name;
    if (Op::kind != Kind::point) text << ' ' << (2 * reach.x) + 1 << 'x' << (2 * reach.y) + 1;
    if (Op::volumetric) text << 'x' << (2 * reach.z) + 1;
  }
}

/// Schedules that write a line for each piece instead of running it.
class Narrator {
 public:
  explicit Narrator(std::ostream& text) : text_(text) {}

  template <class T>
  HostView<T, 3> allocate(const Extent<3>& /*extent*/) {
    return {};
  }

  void pointwise(const auto& ops, const auto& /*job*/) { line("pointwise", ops); }
  void cascade(const auto& ops, const auto& /*job*/) { line("cascade", ops); }
  void tile(const auto& op, const auto& /*job*/) { line("shared-memory tile", op); }
  void wide(const auto& op, const auto& /*job*/) { line("wide", op); }

  template <class Passes>
  void march(const Passes& /*passes*/, const auto& /*job*/) {
    const int size = (2 * Passes::Axis::radius) + 1;
    text_ << "march: gaussian3d " << size << 'x' << size << 'x' << size << '\n';
  }

  template <class Ops, class Work>
  void walk(const Ops& ops, const Work& /*job*/) {
    constexpr WalkShape shape = walk_shape<Ops>(plane_bytes(std::type_identity<Work>{}));
    line(concat("row walk, ", shape.pixels, " pixels a lane"), ops);
  }

  void line(const std::string& schedule, const auto& ops) {
    describe(text_ << schedule << ": ", ops);
    text_ << '\n';
  }

 private:
  std::ostream& text_;
};

}  // namespace detail

/// What fuses and how when `pipeline` runs on `source`: a line for each pass over memory, with its schedule and its
/// stages. Needs no GPU.
template <class... Stages, class Source>
std::string explain(const Pipeline<Stages...>& pipeline, const Source& source) {
  const auto sources = detail::planes_of(source);
  using Sources = std::remove_const_t<decltype(sources)>;
  using In = detail::joint_pixel_t<Sources>;
  const auto ops = detail::bind<In>(pipeline.stages());
  std::ostringstream text;
  detail::Narrator narrator(text);
  if constexpr (detail::gpu_can_access_all<Sources>) {
    const auto stacks =
        detail::unpack(sources, [](const auto&... plane) { return tuple_of(detail::stack_of(plane).read_only()...); });
    const detail::Stack<result_t<Pipeline<Stages...>, In>> destination;
    detail::Planner(narrator).run(ops, detail::make_job(detail::frame_of(sources.first, detail::region_of(source)),
                                                        stacks, tuple_of(destination)));
  } else {
    narrator.line("CPU line buffers", ops);
  }
  return text.str();
}

}  // namespace pitchkit
