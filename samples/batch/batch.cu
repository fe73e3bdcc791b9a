// A folder of images through the edge chain. Threads decode and encode the files, and share one `pk::Offload`.
#include <unistd.h>

#include <filesystem>

#include "common/filter_file.cuh"

namespace {

namespace fs = std::filesystem;
namespace pk = pitchkit;

/// Counts the files on one line, which a terminal sees change. Any thread may call.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}

  void count_written() {
    const std::scoped_lock lock(mutex_);
    ++written_;
    if (is_live_) print();
  }

  void count_skipped(const fs::path& file, const char* reason) {
    const std::scoped_lock lock(mutex_);
    ++skipped_;
    if (is_live_) std::printf("\r\033[K");
    std::fflush(stdout);
    std::fprintf(stderr, "batch: skipped %s: %s\n", file.filename().c_str(), reason);
    if (is_live_) print();
  }

  /// Ends the line. Throws if a file was skipped.
  void finish() {
    print();
    std::printf("\n");
    if (skipped_ > 0)
      throw pk::Error("skipped " + std::to_string(skipped_) + " of " + std::to_string(total_) + " files");
  }

 private:
  void print() const {
    std::printf("%s%zu of %zu written, %zu skipped", is_live_ ? "\r" : "", written_, total_, skipped_);
    std::fflush(stdout);
  }

  std::mutex mutex_;
  bool is_live_ = isatty(STDOUT_FILENO) != 0;
  std::size_t total_;
  std::size_t written_ = 0;
  std::size_t skipped_ = 0;
};

/// All but the folders in `folder`, by name.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::error_code unreadable;  // such a file is reported when its turn comes
    if (!entry.is_directory(unreadable)) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void detect_edges(const fs::path& file, const fs::path& output_folder, std::optional<pk::Offload>& gpu) {
  if (!fs::is_regular_file(file)) throw pk::IoError("it is not a regular file");  // a pipe would never end
  const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<std::uint8_t>();
  const auto image = pk::load_image<std::uint8_t>(file);
  pk::HostArray<std::uint8_t, 2> edges(image.extent());
  gpu ? gpu->run(detect, image, edges) : pk::run(detect, image, edges);
  pk::save_image((output_folder / file.filename()) += ".png", edges);
}

void process_folder(const fs::path& input, const fs::path& output, int thread_count) {
  if (input.empty() || output.empty()) throw pk::Error("name an input folder and an output folder");
  const std::vector<fs::path> files = files_in(input);
  fs::create_directories(output);
  if (fs::equivalent(input, output)) throw pk::Error("the output folder must not be the input folder");

  std::optional<pk::Offload> gpu;
  if (samples::has_gpu_or_says_so()) gpu.emplace();
  Progress progress(files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < files.size(); index = next++) {
      try {
        detect_edges(files[index], output, gpu);
        progress.count_written();
      } catch (const std::exception& error) {
        progress.count_skipped(files[index], error.what());
      }
    }
  };
  {
    std::vector<std::jthread> threads(thread_count);
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }
  progress.finish();
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  int threads = pk::cpu_threads();
  samples::CommandLine command_line(
      "batch", "Finds the edges of every image in a folder. A bad file is skipped, and makes the exit status 1.");
  command_line.option("input", input, "The folder to read");
  command_line.option("output", output, "The folder to write, in which a.jpg becomes a.jpg.png");
  command_line.count("--threads", threads, 4096, "How many files to work on at once");
  return command_line.run(argc, argv, [&] { process_folder(input, output, threads); });
}
