#include <pitchkit/interop/dlpack.hpp>
#include <pitchkit/memory/clone.hpp>

#include "support/catch.hpp"

namespace pk = pitchkit;

namespace {

constexpr pk::Space host = pk::Space::host;

/// Another library's 3 rows of 4 floats, 6 apart, which counts its deletions.
struct Foreign {
  float memory[20]{};
  std::int64_t shape[2]{3, 4};
  std::int64_t strides[2]{6, 1};
  int deletions = 0;
  DLManagedTensorVersioned managed{
      .version = {1, 0},
      .manager_ctx = this,
      .deleter = [](DLManagedTensorVersioned* self) { ++static_cast<Foreign*>(self->manager_ctx)->deletions; },
      .flags = 0,
      .dl_tensor = {memory, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, strides, sizeof(float)}};
  DLTensor& tensor = managed.dl_tensor;
};

}  // namespace

TEST_CASE("a tensor is viewed where it lies") {
  Foreign foreign;
  CHECK(&pk::from_dlpack<float, 2, host>(foreign.managed)(2, 3) == &foreign.memory[16]);
  CHECK(&pk::from_dlpack<pk::Vec<float, 4>, 1, host>(DLTensor{
            foreign.memory, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, foreign.shape, nullptr, 0})(2)[1] == &foreign.memory[9]);
  foreign.shape[0] = 1;
  foreign.strides[0] = -77;  // the stride of a lone row means nothing
  CHECK(pk::from_dlpack<float, 2, host>(foreign.tensor).pitch() == 16);
  foreign.shape[0] = 0;
  foreign.tensor.data = nullptr;
  CHECK(pk::from_dlpack<float, 2, host>(foreign.tensor).empty());
}

TEST_CASE("a wrong tensor is refused by name") {
  const auto refusal = [](auto change) -> std::string {
    Foreign foreign;
    change(foreign);
    try {
      static_cast<void>(pk::from_dlpack<float, 2, host>(foreign.managed));
    } catch (const pk::ShapeError& error) {
      return error.what();
    }
    return "accepted";
  };
  CHECK_THAT(refusal([](Foreign& f) { f.tensor.dtype = {kDLBfloat, 16, 1}; }),
             ContainsSubstring("type is bfloat16 but must be float32"));
  CHECK_THAT(refusal([](Foreign& f) { f.tensor.dtype.lanes = 4; }), ContainsSubstring("type is float32x4"));
  CHECK_THAT(refusal([](Foreign& f) { f.tensor.ndim = 1; }), ContainsSubstring("rank is 1 but must be 2"));
  CHECK_THAT(refusal([](Foreign& f) { f.tensor.device.device_type = kDLCUDA; }),
             ContainsSubstring("device is kDLCUDA but must be kDLCPU"));
  CHECK_THAT(refusal([](Foreign& f) { f.strides[1] = 2; }), ContainsSubstring("stride of axis 1 is 2 but must be 1"));
  for (const std::int64_t stride : {std::int64_t{0}, std::int64_t{3}, std::int64_t{-6}, std::int64_t{1} << 62}) {
    CHECK_THAT(refusal([&](Foreign& f) { f.strides[0] = stride; }), ContainsSubstring("stride of axis 0"));
  }
  CHECK_THAT(refusal([](Foreign& f) { f.shape[0] = -3; }), ContainsSubstring("negative"));
  CHECK_THAT(refusal([](Foreign& f) { f.tensor.byte_offset = 2; }), ContainsSubstring("not aligned"));
  CHECK_THAT(refusal([](Foreign& f) { f.tensor.data = nullptr; }), ContainsSubstring("null pointer"));
  CHECK_THAT(refusal([](Foreign& f) { f.managed.version.major = 2; }), ContainsSubstring("version is 2"));
  CHECK_THAT(refusal([](Foreign& f) { f.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY; }),
             ContainsSubstring("read-only"));

  Foreign foreign;
  CHECK_THROWS_WITH((pk::from_dlpack<float3, 1, host>(foreign.tensor)),
                    ContainsSubstring("4 channels but must have 3"));
  foreign.strides[1] = 3;
  CHECK_THROWS_WITH((pk::from_dlpack<pk::Vec<float, 4>, 1, host>(foreign.tensor)),
                    ContainsSubstring("stride of the channels is 3"));
}

TEST_CASE("an imported tensor is deleted once, and a refused one stays its owner's") {
  Foreign foreign;
  {
    pk::DlpackTensor tensor(&foreign.managed);
    CHECK_THROWS_AS((pk::DlpackArray<int, 2, host>(std::move(tensor))), pk::ShapeError);
    REQUIRE(tensor != nullptr);  // NOLINT(bugprone-use-after-move)
    pk::DlpackArray<float, 2, host> first(std::move(tensor));
    const auto second = std::move(first);
    CHECK(first.size() == 0);  // NOLINT(bugprone-use-after-move, readability-container-size-empty)
    foreign.memory[16] = 5;
    CHECK(pk::to_host(second)(2, 3) == 5);
    CHECK(foreign.deletions == 0);
  }
  CHECK(foreign.deletions == 1);
}

TEST_CASE("an exported view has its channels last and its strides in scalars") {
  float3 memory[128];
  const pk::HostView<const float3, 2> image(memory, {.width = 5, .height = 3}, pk::Bytes(512));
  const pk::DlpackTensor exported = pk::to_dlpack(image);
  const DLTensor& tensor = exported->dl_tensor;
  REQUIRE(tensor.ndim == 3);
  CHECK(std::vector(tensor.shape, tensor.shape + 3) == std::vector<std::int64_t>{3, 5, 3});
  CHECK(std::vector(tensor.strides, tensor.strides + 3) == std::vector<std::int64_t>{128, 3, 1});
  CHECK(exported->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  CHECK(&pk::from_dlpack<const float3, 2, host>(*exported)(2, 4) == &image(2, 4));
}

TEST_CASE("an exported tensor frees what it was given, and nothing that it was lent") {
  Foreign foreign;
  pk::DlpackArray<float, 2, host> array{pk::DlpackTensor(&foreign.managed)};
  pk::to_dlpack(array).reset();
  CHECK(foreign.deletions == 0);
  pk::DlpackTensor tensor = pk::to_dlpack(std::move(array));
  CHECK((foreign.deletions == 0 && tensor->flags == 0));
  tensor.reset();
  CHECK(foreign.deletions == 1);
}

TEST_CASE("a device array goes out and comes back without a copy", "[gpu]") {
  pk::DeviceArray<pk::Rgb8, 2> image({.width = 5, .height = 3});
  const pk::Rgb8* const data = image.data();
  {
    pk::DlpackTensor tensor = pk::to_dlpack(std::move(image));
    CHECK(tensor->dl_tensor.device.device_type == kDLCUDA);
    CHECK(tensor->dl_tensor.device.device_id == pk::current_device());
    const pk::DlpackArray<pk::Rgb8, 2> back(std::move(tensor));
    CHECK((back.data() == data && back.view().pitch() == 384));
    CHECK(pk::detail::pointer_facts(data).is_on_device());
  }
  CHECK_FALSE(pk::detail::pointer_facts(data).is_on_device());
}
