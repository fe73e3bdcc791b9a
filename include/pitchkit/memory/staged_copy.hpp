// Pageable transfers through pinned chunks: threads pack or unpack one chunk while the bus carries the others.
// Only the calling thread talks to CUDA, and nothing is in flight once it returns.
#pragma once

#include <pitchkit/memory/host_copy.hpp>
#include <pitchkit/memory/staging.hpp>

namespace pitchkit::detail {

/// Holds a staging buffer, if one can be had, for one transfer.
class StagedTransfer {
 public:
  StagedTransfer(const GpuCall& call, const ByteCopy& copy)
      : stream_(call.stream()),
        chunk_bytes_(chunk_bytes(copy)),
        pieces_(copy, chunk_bytes_),
        buffer_(immortal<StagingBuffers>().acquire(call.context())) {}

  ~StagedTransfer() {
    if (buffer_ == nullptr) return;
    if (!is_complete_) discard(cudaStreamSynchronize(stream_));
    immortal<StagingBuffers>().release(*buffer_);
  }

  StagedTransfer(const StagedTransfer&) = delete;
  StagedTransfer& operator=(const StagedTransfer&) = delete;

  [[nodiscard]] bool has_buffer() const { return buffer_ != nullptr; }

  /// `enqueue(copy)` moves a chunk from pinned to device memory.
  template <class Enqueue>
  void upload(Enqueue enqueue) {
    const std::int64_t count = pieces_.count();
    for (std::int64_t index = 0; index < count; ++index) {
      if (index >= chunks) done(index).synchronize();
      const TwoLegs piece = legs(index);
      copy_on_threads(piece.in, copy_rows_for_gpu);
      enqueue(piece.out);
      if (index + chunks < count) done(index).record(stream_);
    }
    StreamRef(stream_).synchronize();
    is_complete_ = true;
  }

  /// `enqueue(copy)` moves a chunk from device to pinned memory.
  template <class Enqueue>
  void download(Enqueue enqueue) {
    const std::int64_t count = pieces_.count();
    // The GPU writes slowly to what a core still caches, so downloads take turns through the buffer.
    const std::int64_t room = min<std::int64_t>(count, chunks) * chunk_bytes_;
    first_chunk_ = buffer_->next_download + room <= chunks * StagingBuffer::chunk_bytes ? buffer_->next_download : 0;
    buffer_->next_download = first_chunk_ + room;
    for (std::int64_t index = 0, enqueued = 0; index < count; ++index) {
      for (; enqueued < min(index + chunks, count); ++enqueued) {
        enqueue(legs(enqueued).in);
        done(enqueued).record(stream_);
      }
      done(index).synchronize();
      copy_on_threads(legs(index).out);
    }
    is_complete_ = true;
  }

 private:
  static constexpr int chunks = StagingBuffer::chunks;

  /// Small chunks shorten the first and last steps, which overlap with nothing; large ones need fewer calls.
  static std::int64_t chunk_bytes(const ByteCopy& copy) {
    constexpr std::int64_t least = std::int64_t{1} << 20;
    return clamp(round_up(copy.bytes() / chunks, least), least, StagingBuffer::chunk_bytes);
  }

  [[nodiscard]] Event& done(std::int64_t index) const { return buffer_->done[index % chunks]; }

  [[nodiscard]] TwoLegs legs(std::int64_t index) const {
    return {pieces_[index],
            static_cast<std::byte*>(buffer_->memory.get()) + first_chunk_ + (index % chunks * chunk_bytes_)};
  }

  cudaStream_t stream_;
  std::int64_t chunk_bytes_;
  Pieces pieces_;
  StagingBuffer* buffer_;
  std::int64_t first_chunk_ = 0;  ///< its offset in the buffer
  bool is_complete_ = false;
};

}  // namespace pitchkit::detail
