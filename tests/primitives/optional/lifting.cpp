// Compiles the primitives as a user who copied them would: pasted into a fresh file that can include only core/.
// NVRTC does it, so this shows that they and all of core/ compile there too.
#include <nvrtc.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "support/catch.hpp"

namespace {

const std::filesystem::path headers = PITCHKIT_INCLUDE_DIR "/pitchkit";

std::string text_of(const std::filesystem::path& path) {
  const std::ifstream file(path);
  REQUIRE(file.is_open());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// The named primitives one after another, less their includes of each other.
std::string pasted(const std::vector<std::string>& names) {
  std::string all;
  for (const std::string& name : names) {
    std::istringstream lines(text_of(headers / "primitives" / name));
    for (std::string line; std::getline(lines, line);) {
      if (line != "#pragma once" && !line.starts_with("#include <pitchkit/primitives/")) all += line + '\n';
    }
  }
  return all;
}

/// NVRTC's errors and warnings.
std::string complaints_about(const std::string& source) {
  std::vector<std::string> strings;
  for (const auto& entry : std::filesystem::directory_iterator(headers / "core")) {
    strings.push_back("pitchkit/core/" + entry.path().filename().string());
    strings.push_back(text_of(entry.path()));
  }
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (std::size_t i = 0; i < strings.size(); ++i) (i % 2 == 0 ? names : texts).push_back(strings[i].c_str());

  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "lifted.cu", static_cast<int>(names.size()), texts.data(),
                             names.data()) == NVRTC_SUCCESS);
  const char* options[] = {"-std=c++20", "-arch=compute_75", "-I" CUDA_INCLUDE_DIR, "-I" CUDA_INCLUDE_DIR "/cccl"};
  const nvrtcResult result = nvrtcCompileProgram(program, std::size(options), options);
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  nvrtcDestroyProgram(&program);
  log.pop_back();
  return result == NVRTC_SUCCESS ? log : nvrtcGetErrorString(result) + log;
}

std::string kernel(const std::string& body) {
  return "\n#include <pitchkit/core/border.hpp>\n#include <pitchkit/core/view.hpp>\nusing namespace pitchkit;\n"
         "__global__ void use(DeviceView<const float, 2> in, DeviceView<float, 2> out, Border border) {" +
         body + "}\n";
}

struct Lift {
  std::vector<std::string> files;  ///< the last is the one that `use` uses
  std::string use;
};

const Lift lifts[] = {
    {{"bordered_read.hpp"}, "out(0, 0) = read_bordered(in, border, -1, 9);"},
    {{"grid.hpp"}, "if (contains(out.extent(), thread_index<2>())) out(thread_index<2>()) = 1;"},
    {{"pixel_run.cuh"}, "store_run(load_run<4>(in.data(), 1, 9), out.data(), 1, 9);"},
    {{"halo_tile.cuh"},
     "__shared__ HaloTile<float, 1, 32, 8> tile; tile.load<256>(in, {}, border); out(0, 0) = tile.around(0, 0)(1, 1);"},
    {{"transposing_tile.cuh"},
     "__shared__ TransposingTile<float, 64, 64, 256> tile; tile.load(in, {}); __syncthreads(); tile.store(out, {});"},
    {{"row_walk.cuh"}, "out(0, 0) = walk_slots(1, 6);"},
    {{"pixel_run.cuh", "lanes.cuh"}, "out(0, 0) = from_lane(in(0, 0), 1);"},
    {{"pixel_run.cuh", "lanes.cuh", "row_reader.cuh"},
     "__shared__ RowReader<float, 4, 2>::Storage lines; const RowReader<float, 4, 2> reader(lines, in, 0, 1, border);"
     "reader.request<1>(0, 0, 1); reader.complete(0, 0, 1); out(0, 0) = reader.read(0)[0];"},
    {{"pixel_run.cuh", "lanes.cuh", "row_writer.cuh"},
     "__shared__ RowWriter<float, 4, 2>::Storage lines; RowWriter<float, 4, 2> writer(lines, out, 0, 0, 0);"
     "writer.put({}); writer.flush(1);"},
    {{"grid.hpp", "pixel_run.cuh", "lanes.cuh", "row_reader.cuh", "row_writer.cuh", "row_walk.cuh", "stencil_walk.cuh"},
     "StencilWalk<float, float, 1>::run(in, out, border, [](const Neighbors<float, 1>& n) { return n(1, 1); });"},
};

}  // namespace

TEST_CASE("each primitive compiles when pasted beside core alone") {
  for (const Lift& lift : lifts) {
    INFO(lift.files.back());
    CHECK(complaints_about(pasted(lift.files) + kernel(lift.use)) == "");  // NOLINT(readability-container-size-empty)
  }
}

TEST_CASE("a pasted primitive cannot reach the other folders") {
  CHECK_THAT(complaints_about(pasted({"launch.cuh"})), ContainsSubstring("pitchkit/runtime/launch.cuh"));
}

TEST_CASE("core compiles under NVRTC, bounds checks included") {
  std::string source = "#define PITCHKIT_CHECK_BOUNDS\n";
  for (const auto& entry : std::filesystem::directory_iterator(headers / "core")) {
    const std::string name = entry.path().filename().string();
    if (name != "error.hpp") source += "#include <pitchkit/core/" + name + ">\n";
  }
  source += kernel(
      "const DeviceView<const uchar4, 1> colors(reinterpret_cast<const uchar4*>(in.data()), shape(3));"
      "const auto pair = border.value<Tuple<int, float>>();"
      "out.roi({.x = 1}).slice(0)(get<0>(pair)) = luma(saturate_cast<Vec<float, 4>>(colors(1)));"
      "out(0, 0) = saturate_cast<float>(saturate_cast<__half>(in(0, 0))) + saturate_cast<int>(in(0, 1));");
  CHECK(complaints_about(source) == "");  // NOLINT(readability-container-size-empty)
}
