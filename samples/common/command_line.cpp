#include "common/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>

namespace samples {

CommandLine::CommandLine(const std::string& program, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, program)) {
  app_->option_defaults()->always_capture_default();
}

CommandLine::~CommandLine() = default;

template <class T>
void CommandLine::option(const std::string& name, T& value, const std::string& help) {
  app_->add_option(name, value, help);
}

template void CommandLine::option(const std::string&, std::string&, const std::string&);
template void CommandLine::option(const std::string&, int&, const std::string&);
template void CommandLine::option(const std::string&, double&, const std::string&);
template void CommandLine::option(const std::string&, std::optional<std::string>&, const std::string&);
template void CommandLine::option(const std::string&, std::optional<int>&, const std::string&);
template void CommandLine::option(const std::string&, std::optional<double>&, const std::string&);

void CommandLine::count(const std::string& name, int& value, int most, const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::Range(1, most));
}

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::list(const std::string& name, std::vector<int>& values, const std::string& help) {
  app_->add_option(name, values, help)->delimiter(',')->allow_extra_args(false)->default_str("");
}

void CommandLine::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                         const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::IsMember(choices));
}

int CommandLine::run(int argc, char** argv, const std::function<void()>& job) {
  try {
    app_->parse(argc, argv);
    job();
    return EXIT_SUCCESS;
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const std::exception& error) {
    std::cout.flush();
    std::cerr << app_->get_name() << ": " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace samples
