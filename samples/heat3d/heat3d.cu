// Heat in a box with cold walls, on every GPU of one machine or, under mpirun, of many. The solver is in solver.hpp.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <pitchkit/io.hpp>
#include <pitchkit/pitchkit.cuh>

#include "common/command_line.hpp"
#include "heat3d/sine_mode.hpp"
#include "heat3d/solver.hpp"

#ifdef PITCHKIT_HAVE_MPI
#include <pitchkit/mpi.hpp>
#endif

namespace {

namespace pk = pitchkit;

struct Options {
  int nx = 256;
  int ny = 256;
  int nz = 256;
  int steps = 100;
  std::vector<int> devices;
  bool use_float = false;
  std::string slice;
};

/// This process among those that solve the problem together.
struct Process {
  bool reports;
  /// The greatest of all processes' values. Waits for them.
  double (*greatest)(double);

  /// How long the slowest process takes over `work`.
  [[nodiscard]] double seconds(const auto& work) const {
    greatest(0);
    const auto start = std::chrono::steady_clock::now();
    work();
    return greatest(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
};

template <class T, pk::Space S>
void advance_with_progress(heat::Solver<T, S>& solver, int steps, bool shows_progress) {
  const int batch = heat::fused_steps * std::max(8, steps / (100 * heat::fused_steps));
  for (int done = 0; done < steps; done += batch) {
    if (shows_progress) std::fprintf(stderr, "\rStep %d of %d", done, steps);
    if constexpr (S == pk::Space::device) {
      solver.advance(std::min(batch, steps - done), pk::StreamRef());
      pk::StreamRef().synchronize();
    } else {
      solver.advance(std::min(batch, steps - done));
    }
  }
  if (shows_progress) std::fprintf(stderr, "\r\033[K");
}

/// White is the height that the mode started with.
template <class T>
void save_slice(const pk::HostView<T, 2>& slice, const std::string& path) {
  pk::HostArray<std::uint8_t, 2> picture(slice.extent());
  pk::run(pk::scale(255) | pk::saturate<std::uint8_t>(), slice, picture);
  pk::save_image(path, picture);
  std::printf("Wrote:    %s\n", path.c_str());
}

template <class T, pk::Space S>
void solve(const Options& options, const pk::Partition<S>& partition, const Process& process) {
  const pk::Extent<3> extent{.width = options.nx, .height = options.ny, .depth = options.nz};
  heat::Solver<T, S> solver(extent, partition);

  // No process ever holds more than its own slabs.
  std::vector<pk::HostArray<T, 3>> on_host;
  for (const auto& slab : solver.field.slabs()) {
    heat::SineMode(extent, 0).fill(on_host.emplace_back(slab.own.extent()).view(), slab.first);
  }
  const auto for_each_slab = [&](const auto& visit) {
    auto host = on_host.begin();
    for (const auto& slab : solver.field.slabs()) visit(slab, (host++)->view());
  };
  const auto upload = [&] { for_each_slab([](const auto& slab, const auto& host) { pk::copy(host, slab.own); }); };
  const auto download = [&] { for_each_slab([](const auto& slab, const auto& host) { pk::copy(slab.own, host); }); };

  std::optional<pk::DeviceScope> scope;
  if constexpr (S == pk::Space::device) {
    scope.emplace(solver.field.slabs().front().device);
    upload();
    solver.advance(heat::fused_steps + 1);  // loads both kernels
  }
  const bool shows_progress = process.reports && isatty(STDERR_FILENO) != 0;
  const double upload_time = process.seconds(upload);
  const double compute_time = process.seconds([&] { advance_with_progress(solver, options.steps, shows_progress); });
  const double download_time = process.seconds(download);

  const heat::SineMode exact(extent, heat::rate * options.steps);
  double error = 0;
  for_each_slab(
      [&](const auto& slab, const auto& host) { error = std::max(error, exact.greatest_error(host, slab.first)); });
  error = process.greatest(error);

  if (process.reports) {
    const double updates = static_cast<double>(pk::element_count(extent)) * options.steps;
    const int slabs = partition.slab_count();
    std::printf("Device:   %s, %d slab%s\n", scope ? pk::DeviceInfo().name().c_str() : "CPU", slabs,
                slabs == 1 ? "" : "s");
    std::printf("Problem:  %dx%dx%d %s, %d steps\n", options.nx, options.ny, options.nz,
                options.use_float ? "floats" : "doubles", options.steps);
    std::printf("Upload:   %.2f ms\n", 1e3 * upload_time);
    std::printf("Compute:  %.2f ms, %.3f Gcell updates/s\n", 1e3 * compute_time, updates / compute_time / 1e9);
    std::printf("Download: %.2f ms\n", 1e3 * download_time);
    std::printf("Error:    %.6e at most, against the analytic solution\n", error);
  }
  for_each_slab([&](const auto& slab, const auto& host) {
    const std::int64_t middle = (extent.depth / 2) - slab.first;
    if (options.slice.empty() || middle < 0 || middle >= host.extent().depth) return;
    save_slice(host.slice(middle), options.slice);
  });
}

/// `on_devices` and `on_host` make the partition.
void solve_anywhere(const Options& options, const Process& process, const auto& on_devices, const auto& on_host) {
  const auto solve_on = [&](const auto& partition) {
    options.use_float ? solve<float>(options, partition, process) : solve<double>(options, partition, process);
  };
  if (pk::device_count() > 0 || !options.devices.empty()) return solve_on(on_devices());
  if (process.reports) std::printf("No GPU (%s): using the CPU.\n", pk::no_device_reason().c_str());
  solve_on(on_host());
}

void solve_alone(const Options& options) {
  const Process alone{.reports = true, .greatest = [](double value) { return value; }};
  solve_anywhere(options, alone, [&] { return pk::on_devices(options.devices); }, [] { return pk::on_host(1); });
}

void solve_as_rank([[maybe_unused]] const Options& options) {
#ifdef PITCHKIT_HAVE_MPI
  pk::mpi::run_rank([&] {
    const auto greatest = [](double value) {
      MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      return value;
    };
    solve_anywhere(
        options, {.reports = pk::mpi::rank() == 0, .greatest = greatest},
        [&] { return pk::mpi::on_devices(MPI_COMM_WORLD, options.devices); }, [] { return pk::mpi::on_host(); });
  });
#else
  throw pk::Error("this was started as an MPI rank, but built without MPI");
#endif
}

/// mpirun and srun tell a process its rank in one of these.
bool is_rank() { return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr; }

}  // namespace

int main(int argc, char** argv) {
  constexpr int most = 1'000'000'000;
  Options options;
  samples::CommandLine command_line("heat3d", "Solves the 3-D heat equation from a sine mode, also under mpirun.");
  command_line.count("nx", options.nx, most, "Cells along x");
  command_line.count("ny", options.ny, most, "Cells along y");
  command_line.count("nz", options.nz, most, "Cells along z, the axis that is split");
  command_line.count("steps", options.steps, most, "Time steps");
  command_line.list("--devices", options.devices, "The GPU of each slab, or of each rank on a node; by default all");
  command_line.flag("--float", options.use_float, "Compute in floats, not doubles");
  command_line.option("--slice", options.slice, "Save the middle slice as this picture");
  return command_line.run(argc, argv, [&] { is_rank() ? solve_as_rank(options) : solve_alone(options); });
}
