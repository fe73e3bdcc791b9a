// A call of `Offload`, checked and made into a `Task`.
//
// A `Backend` says where strips are computed. It has `needs_staging(bytes)` for a host view, `scratch(ops, job)`, which
// gives the `Footprint` of a job's scratch, and `run(ops, job, scratch, stream)`.
#pragma once

#include <pitchkit/engine/request.hpp>
#include <pitchkit/scale/offload_task.hpp>
#include <span>

namespace pitchkit::detail {

template <class Backend, class AnyPipeline, class Work>
class PipelineTask final : public Task {
 public:
  PipelineTask(Stacks stacks, const StripPlan& plan, AnyPipeline pipeline)
      : Task(std::move(stacks), plan), pipeline_(std::move(pipeline)) {}

  void compute(std::int64_t step, std::byte* buffer, cudaStream_t stream) const override {
    ByteStack places[Work::source_count + Work::destination_count];
    auto* place = places;
    for_each_plane(step, buffer,
                   [&](const auto& /*plane*/, const auto& packed, bool /*is_source*/) { *place++ = packed; });
    place = places;
    const auto point_there = [&]<class T>(Stack<T>& stack) {
      const Stack<std::byte> bytes = stack_of(*place++);
      stack = {reinterpret_cast<T*>(bytes.data), bytes.row_pitch, bytes.slice_pitch};
    };
    Work job{buffer_frame(step), {}, {}};
    for_each_member(job.sources, point_there);
    for_each_member(job.destinations, point_there);
    Backend::run(ops_, job, std::span(buffer + plan().plane_bytes(), buffer + plan().device_bytes()), stream);
  }

 private:
  AnyPipeline pipeline_;  ///< holds the taps that the ops refer to
  chain_t<AnyPipeline, typename Work::In> ops_ = detail::bind<typename Work::In>(pipeline_.stages());
};

/// Gathers the jobs of one request, which differ only in where they lie.
template <class Backend>
class TaskBuilder {
 public:
  explicit TaskBuilder(bool follows_work) : wishes_{.follows_work = follows_work} {}

  template <class Ops, class Work>
  void add(const Ops& ops, const Work& job) {
    wishes_.frame = job.frame;
    wishes_.reach = reach_of(ops);
    wishes_.wraps = wraps(ops);
    wishes_.scratch = Backend::scratch(ops, job);
    wishes_.sources = wishes_.destinations = Footprint{};
    stacks_.frames.push_back(job.frame);
    stacks_.source_count = Work::source_count;
    for_each_member(job.sources, [&](const auto& stack) { add_plane(stack, job.frame.image, wishes_.sources); });
    for_each_member(job.destinations,
                    [&](const auto& stack) { add_plane(stack, job.frame.region.extent(), wishes_.destinations); });
  }

  template <class Work, class AnyPipeline>
  std::shared_ptr<Task> build(const AnyPipeline& pipeline, const StripBudget& budget) && {
    return std::allocate_shared<PipelineTask<Backend, AnyPipeline, Work>>(
        std::pmr::polymorphic_allocator<>(task_memory()), std::move(stacks_), StripPlan(wishes_, budget), pipeline);
  }

 private:
  template <class T>
  void add_plane(const Stack<T>& stack, Extent<3> extent, Footprint& footprint) {
    extent.width *= std::int64_t{sizeof(T)};
    auto* const data = const_cast<std::byte*>(reinterpret_cast<const std::byte*>(stack.data));
    const Layout<3> layout{extent, {stack.slice_pitch, stack.row_pitch, 1}};
    const auto bytes = ByteStack::unchecked(data, layout);
    stacks_.planes.push_back({bytes, sizeof(T), Backend::needs_staging(bytes)});
    wishes_.is_staged = wishes_.is_staged || stacks_.planes.back().is_staged;
    footprint.add(sizeof(T));
  }

  Task::Stacks stacks_;
  StripWishes wishes_;
};

template <class Sources, class Destinations>
struct JobOfViews;
template <class... Sources, class... Destinations>
struct JobOfViews<Tuple<Sources...>, Tuple<Destinations...>> {
  using type =
      Job<Tuple<Stack<const typename Sources::value_type>...>, Tuple<Stack<typename Destinations::value_type>...>>;
};

/// Null if there are no elements. Throws what `run` and `StripPlan` throw.
template <class Backend, class... Stages, class Source, class Destination>
std::shared_ptr<Task> make_task(const Pipeline<Stages...>& pipeline, const Source& source, Destination& destination,
                                const StripBudget& budget, bool follows_work = false) {
  static_assert(!requires { destination.region; }, "a window is a source: use roi for part of a destination");
  using Sources = decltype(planes_of(source));
  using Destinations = decltype(planes_of(destination));
  static_assert(cpu_can_access_all<Sources> && cpu_can_access_all<Destinations>,
                "Offload takes host operands: give device arrays to pk::run");
  const Sources sources = planes_of(source);
  const Destinations destinations = planes_of(destination);
  const auto ops = detail::bind<joint_pixel_t<Sources>>(pipeline.stages());
  check_request(ops, sources, region_of(source), destinations);
  if (destinations.first.empty()) return nullptr;

  TaskBuilder<Backend> builder(follows_work);
  for_each_job<summary<std::remove_const_t<decltype(ops)>>.volumetric>(
      sources, region_of(source), destinations, [&](const auto& job) { builder.add(ops, job); }, placement_of(source));
  return std::move(builder).template build<typename JobOfViews<Sources, Destinations>::type>(pipeline, budget);
}

}  // namespace pitchkit::detail
