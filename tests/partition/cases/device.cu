#include "partition/cases/definitions.hpp"

template <>
void Cases<pk::Space::device>::enqueued(bool captures) const {
  constexpr int steps = 9;
  const pk::Extent<3> extent = pk::shape(100, 200, 300);
  heat::Solver<double, pk::Space::device> solver(extent, partition);
  pk::HostArray<double, 3, pk::Pinned> in(extent);
  pk::HostArray<double, 3, pk::Pinned> out(extent);
  const pk::Stream stream(cudaStreamNonBlocking);
  const auto enqueue = [&] {
    pk::scatter(in, solver.field, stream);
    solver.advance(steps, stream);
    pk::gather(solver.field, out, stream);
  };
  std::optional<pk::Graph> graph;
  if (captures) graph.emplace(stream, enqueue);
  for (const unsigned seed : {1, 2, 3}) {
    auto whole = cases::random_array<double, 3, pk::Space::device>(extent, seed);
    decltype(whole) next(extent);
    pk::copy(whole, in);
    captures ? graph->launch(stream) : enqueue();
    for (int i = 0; i < steps; ++i, std::swap(whole, next)) pk::run(heat::step(heat::rate), whole, next);
    stream.synchronize();
    if (solver.field.slabs().front().first == 0) CHECK(cases::same_bits(out, whole));
  }
}

template struct Cases<pk::Space::device>;
