// Runs the selected tests that this machine has the GPUs for, and names the others as skipped.
// If PITCHKIT_REQUIRE_GPU is set, a machine without any fails instead.
#ifdef PITCHKIT_CATCH2_V2
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#else
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#endif

#include <cuda_runtime_api.h>

#include <cctype>
#include <cstdlib>
#include <iostream>
#include <string>

namespace {

int gpus_needed(const Catch::TestCaseInfo& test) {
  const std::string tags = test.tagsAsString();
  if (tags.find("[multi-gpu]") != std::string::npos) return 2;
  return tags.find("[gpu]") != std::string::npos ? 1 : 0;
}

int gpus_present() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

/// The filter that selects the test of this name.
std::string filter_for(const std::string& name) {
  std::string filter;
  for (const char c : name) {
    if (std::ispunct(static_cast<unsigned char>(c)) != 0) filter += '\\';
    filter += c;
  }
  return filter;
}

bool only_lists(const Catch::ConfigData& options) {
#ifdef PITCHKIT_CATCH2_V2
  if (options.listTestNamesOnly) return true;
#endif
  return options.listTests || options.listTags || options.listReporters || options.showHelp;
}

}  // namespace

int main(int argc, char** argv) {
  Catch::Session session;
  if (session.applyCommandLine(argc, argv) != 0) return EXIT_FAILURE;
  if (only_lists(session.configData())) return session.run();

  const Catch::Config& config = session.config();
  const auto selected = Catch::filterTests(Catch::getAllTestCasesSorted(config), config.testSpec(), config);
  if (selected.empty()) {
    std::cerr << "No test matches.\n";
    return EXIT_FAILURE;
  }

  std::string runnable;
  bool skipped = false;
  for (const auto& handle : selected) {
    const Catch::TestCaseInfo& test = handle.getTestCaseInfo();
    const int needed = gpus_needed(test);
    if (needed == 0 || needed <= gpus_present()) {
      runnable += (runnable.empty() ? "" : ",") + filter_for(test.name);
    } else if (gpus_present() == 0 && std::getenv("PITCHKIT_REQUIRE_GPU") != nullptr) {
      std::cerr << "PITCHKIT_REQUIRE_GPU is set, but CUDA finds no GPU.\n";
      return EXIT_FAILURE;
    } else {
      std::cout << "skipped (needs " << (needed == 1 ? "a GPU" : "two GPUs") << "): " << test.name << '\n';
      skipped = true;
    }
  }
  if (runnable.empty()) return PITCHKIT_SKIP_CODE;
  if (skipped) {
    Catch::ConfigData options = session.configData();
    options.testsOrTags = {runnable};
    session.useConfigData(options);
  }

  // Catch2 returns the number of failures, which could be taken for the skip code.
  return session.run() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
