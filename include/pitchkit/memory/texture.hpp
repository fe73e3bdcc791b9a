// Texture objects over CUDA arrays and pitched images.
#pragma once

#include <cstddef>
#include <pitchkit/memory/cuda_array.hpp>
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/runtime/gpu_call.hpp>

namespace pitchkit {

/// How a texture is read.
struct Sampling {
  cudaTextureFilterMode filter = cudaFilterModePoint;
  /// For every axis. `cudaAddressModeWrap` and `cudaAddressModeMirror` need normalised coordinates.
  cudaTextureAddressMode address = cudaAddressModeClamp;
  cudaTextureReadMode read = cudaReadModeElementType;
  bool normalized_coordinates = false;
};

/// Owns a texture object, in the context of the memory that it reads. That memory must outlive it.
/// Its end waits for the context.
class Texture {
 public:
  template <class T, int N>
  explicit Texture(const CudaArray<T, N>& array, const Sampling& sampling = {}) {
    if (array.get() == nullptr) detail::fail<ShapeError>("a texture cannot read an empty array, ", array.extent());
    const ContextScope scope(array.context());
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array.get();
    create(resource, sampling);
  }

  /// Over pitched memory, without a copy. Throws `ShapeError` unless its address and pitch suit the GPU, as those of
  /// a whole `DeviceArray` with padded rows do.
  template <class T>
  explicit Texture(const DeviceView<T, 2>& image, const Sampling& sampling = {}) {
    const detail::GpuCall call(std::nullopt, image.data());
    const int address_step = detail::device_attribute(cudaDevAttrTextureAlignment, call.context().device);
    const int pitch_step = detail::device_attribute(cudaDevAttrTexturePitchAlignment, call.context().device);
    void* const data = const_cast<std::remove_const_t<T>*>(image.data());
    if (image.empty() || reinterpret_cast<std::intptr_t>(data) % address_step != 0 || image.pitch() % pitch_step != 0) {
      detail::fail<ShapeError>("a texture needs pixels at a multiple of ", address_step,
                               " bytes with a pitch that is one of ", pitch_step, ", not ", image.extent(), " at ",
                               data, " with pitch ", image.pitch());
    }
    const cudaExtent size = detail::cuda_extent(image.extent(), 0);
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {data, detail::channel_format<std::remove_const_t<T>>(), size.width, size.height,
                            static_cast<std::size_t>(image.pitch())};
    create(resource, sampling);
  }

  template <class T>
  explicit Texture(const DeviceArray<T, 2>& image, const Sampling& sampling = {}) : Texture(image.view(), sampling) {}

  template <class T, int N>
  explicit Texture(const CudaArray<T, N>&&, const Sampling& = {}) = delete;  // it would dangle: name the array first
  template <class T>
  explicit Texture(const DeviceArray<T, 2>&&, const Sampling& = {}) = delete;  // it would dangle: name the array first

  /// What kernels give to `tex1D`, `tex2D` and `tex3D`.
  [[nodiscard]] cudaTextureObject_t get() const { return texture_.get(); }

 private:
  void create(const cudaResourceDesc& resource, const Sampling& sampling) {
    const bool repeats = sampling.address == cudaAddressModeWrap || sampling.address == cudaAddressModeMirror;
    if (repeats && !sampling.normalized_coordinates) {
      detail::fail<Error>("a texture wraps or mirrors only with normalized_coordinates; CUDA would clamp instead");
    }
    cudaTextureDesc description{};
    for (cudaTextureAddressMode& mode : description.addressMode) mode = sampling.address;
    description.filterMode = sampling.filter;
    description.readMode = sampling.read;
    description.normalizedCoords = sampling.normalized_coordinates ? 1 : 0;
    texture_ = {"creating a texture", [&](cudaTextureObject_t* texture) {
                  return cudaCreateTextureObject(texture, &resource, &description, nullptr);
                }};
  }

  detail::Owned<cudaTextureObject_t, detail::when_idle<cudaTextureObject_t, cudaDestroyTextureObject>> texture_;
};

}  // namespace pitchkit
