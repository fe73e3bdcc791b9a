// The benchmark's output: a table on standard output, and the same figures as CSV.
#pragma once

#include <fstream>
#include <optional>

#include "bench/harness.hpp"

namespace bench {

class Report {
 public:
  /// Prints the table's head. Throws `IoError` if the CSV file cannot be written.
  explicit Report(std::optional<std::string> csv_path);

  void add(const std::string& name, const std::string& size, const Result& result);

  /// A line of the table for a row without figures.
  static void note(const std::string& name, const std::string& size, const std::string& text);

 private:
  void write_csv(const std::string& line);

  std::optional<std::string> csv_path_;
  std::ofstream csv_;
};

}  // namespace bench
