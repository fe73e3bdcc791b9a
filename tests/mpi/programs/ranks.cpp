// Partitioned arrays across processes. extra.cmake starts this under mpirun, one test at a time.
// Checks do not end a test, as a rank that left early would keep the others waiting.
#include <pitchkit/mpi.hpp>
#include <pitchkit/stages/gaussian.hpp>

#include "partition/cases/cases.hpp"
#include "support/catch.hpp"

namespace {

using Image = pk::PartitionedArray<std::uint8_t, 2, pk::Space::host>;

}  // namespace

TEST_CASE("host slabs") {
  CHECK_THROWS_WITH(pk::mpi::on_host(), ContainsSubstring("MPI is not running"));
  pk::mpi::run_rank([] {
    CHECK(pk::mpi::rank_on_node() == pk::mpi::rank());
    CHECK(pk::mpi::on_host().slab_count() == pk::mpi::size());
    Cases{pk::mpi::on_host()}.all();
    Cases{pk::mpi::on_host(MPI_COMM_WORLD, pk::Transport::staged)}.all();

    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, pk::mpi::rank() % 2, -pk::mpi::rank(), &reversed);
    const Cases on_some{pk::mpi::on_host(reversed)};
    MPI_Comm_free(&reversed);
    on_some.heat_steps();
  });
}

TEST_CASE("device slabs", "[gpu]") {
  pk::mpi::run_rank([] {
    for (const pk::Transport transport : {pk::Transport::automatic, pk::Transport::staged}) {
      const Cases cases{pk::mpi::on_devices(MPI_COMM_WORLD, {}, transport)};
      cases.all();
      cases.enqueued(false);
      const pk::PartitionedArray<int, 2> array(pk::shape(8, 8), cases.partition);
      CHECK(array.slabs().front().device == pk::mpi::rank_on_node() % pk::device_count());
    }
  });
}

TEST_CASE("a message over 2 GiB") {
  pk::mpi::run_rank([] {
    constexpr std::int64_t width = (std::int64_t{1} << 31) + 5;
    constexpr std::int64_t spacing = 1 << 26;  // the rest is never written, and so takes no memory
    const auto mark = [](int rank, std::int64_t x) {
      return static_cast<std::uint8_t>(1 + (100 * rank) + (x / spacing));
    };
    const int rank = pk::mpi::rank();
    Image image(pk::shape(2, width), pk::mpi::on_host(), 1);
    const auto slab = image.slabs().front();
    for (std::int64_t x = 4; x < width; x += spacing) slab.own(0, x) = mark(rank, x);
    pk::exchange_halos(image);
    for (std::int64_t x = 4; x < width; x += spacing)
      CHECK(slab.with_ghosts(rank == 0 ? 2 : 0, x) == mark(1 - rank, x));
  });
}

TEST_CASE("ranks that disagree") {
  pk::mpi::run_rank([] {
    const auto ranks = pk::mpi::on_host();
    CHECK_THROWS_WITH(Image(pk::shape(8 + pk::mpi::rank(), 8), ranks), ContainsSubstring("different arrays"));
    CHECK_THROWS_WITH(Image(pk::shape(8, 8), ranks, pk::mpi::rank()), ContainsSubstring("different arrays"));

    Image source(pk::shape(8, 8), ranks, 2);
    Image result(source.extent(), ranks);
    for (int y = 0; y < 4; ++y) std::fill_n(&source.slabs().front().own(y, 0), 8, 1);
    CHECK_THROWS_WITH(pk::mpi::rank() == 0 ? pk::run(pk::gaussian<3>(), source, result) : pk::exchange_halos(source),
                      ContainsSubstring("do all ranks make the same calls"));
  });
}

TEST_CASE("a rank that fails") {
  pk::mpi::run_rank([] {
    Image image(pk::shape(9, 8), pk::mpi::on_host(), 1);
    if (pk::mpi::rank() == 1) throw pk::Error("the disk is full");
    pk::exchange_halos(image);
  });
  FAIL("the job went on");
}
