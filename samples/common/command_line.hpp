// The samples' command lines. CLI11 does the parsing, in one translation unit that they all share.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace samples {

/// Options write to the variables that they are given, whose values at that time are the defaults in `--help`.
/// A name without dashes is positional.
class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& description);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  /// `T` is `std::string`, `int`, `double`, or a `std::optional` of one of them.
  template <class T>
  void option(const std::string& name, T& value, const std::string& help);

  /// An integer from 1 to `most`.
  void count(const std::string& name, int& value, int most, const std::string& help);

  /// An option without a value.
  void flag(const std::string& name, bool& value, const std::string& help);

  /// Integers with commas between them.
  void list(const std::string& name, std::vector<int>& values, const std::string& help);

  /// One of `choices`.
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);

  /// Parses the arguments, calls `job` and returns the exit status. A bad argument or an exception becomes one line
  /// on standard error.
  int run(int argc, char** argv, const std::function<void()>& job);

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace samples
