// What the command lines of both commands share.
#pragma once

#include "warplint/options.h"

#include <functional>
#include <span>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming): the library's name.
namespace CLI {
class App;
class Option;
} // namespace CLI

namespace warplint::tools {

/// Adds a flag that takes one value each time that it is given. `take` may throw `Failure`.
CLI::Option* addValueFlag(CLI::App& app, const std::string& name, const std::string& valueName,
                          const std::string& help,
                          const std::function<void(const std::string&)>& take);

/// Adds --threads, --cluster, --shared-bytes, --param, --target, --ir-stage and --strict.
/// `options` must outlive the parse.
void addLaunchFlags(CLI::App& app, Options& options);

/// Adds --version, and parses the arguments that follow the command's name. Returns false if it
/// printed the help or the version, and nothing is left to do. Throws `Failure` for bad usage.
bool parseArguments(CLI::App& app, std::span<char* const> arguments);

/// Runs a command's body, and turns whatever it throws into a message and exit status 2.
int runCommand(const std::function<int()>& body);

} // namespace warplint::tools
