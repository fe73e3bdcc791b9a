// Mistakes that must not compile; ../extra.cmake picks one at a time, and knows its message.
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/memory/host_array.hpp>

#if defined(RUN_MIXES_SPACES) || defined(RUN_ON_HOST_WITH_STREAM) || defined(RUN_INTO_CONST) || \
    defined(RUN_INTO_OTHER_TYPE)
#include <pitchkit/engine/run.hpp>
#include <pitchkit/stages/sobel.hpp>
#elif defined(COPY_INTO_CONST) || defined(COPY_INTO_OTHER_TYPE)
#include <pitchkit/memory/copy.hpp>
#endif

namespace pk = pitchkit;
using Image = pk::HostArray<float, 2>;

void misuse(Image& image, const Image& constant, pk::HostArray<int, 2>& integers, pk::DeviceArray<float, 2>& device) {
#if defined(POSITIONAL_SIZES)
  const Image other({1080, 1920});
#elif defined(POSITIONAL_REGION)
  const auto part = image.roi({8, 8, 64, 64});
#elif defined(VIEW_OF_TEMPORARY)
  const auto view = Image(image.extent()).view();
#elif defined(ROI_OF_TEMPORARY)
  const auto view = Image(image.extent()).roi({.x = 1});
#elif defined(SLICE_OF_TEMPORARY)
  const auto view = std::move(constant).slice(0);
#elif defined(CONVERTED_TEMPORARY)
  const pk::HostView<const float, 2> view = Image(image.extent());
#elif defined(WRITE_THROUGH_CONST_VIEW)
  constant.view()(0, 0) = 1;
#elif defined(RUN_MIXES_SPACES)
  pk::run(pk::sobel_x(), image, device);
#elif defined(RUN_ON_HOST_WITH_STREAM)
  pk::run(pk::sobel_x(), constant, image, pk::StreamRef());
#elif defined(RUN_INTO_CONST)
  pk::run(pk::sobel_x(), image, constant);
#elif defined(RUN_INTO_OTHER_TYPE)
  pk::run(pk::sobel_x(), image, integers);
#elif defined(COPY_INTO_CONST)
  pk::copy(image, constant);
#elif defined(COPY_INTO_OTHER_TYPE)
  pk::copy(image, integers);
#endif
}
