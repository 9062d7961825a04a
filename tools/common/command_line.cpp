#include "tools/common/command_line.h"

#include "core/interrupt.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"
#include "tools/common/heap.h"
#include "tools/common/launch_values.h"
#include "tools/common/nearest.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

namespace warplint::tools {
namespace {

/// CLI11 would list a misspelt flag among the unexpected arguments, with no hint.
void refuseUnknownFlags(const CLI::App& app) {
  for (const std::string& argument : app.remaining()) {
    if (argument == "--")
      continue;
    if (!argument.starts_with('-'))
      throw Failure("unexpected argument '" + argument + "'; see --help");
    std::vector<std::string> flags;
    for (const CLI::Option* option : app.get_options())
      for (const std::string& name : option->get_lnames())
        flags.push_back("--" + name);
    throw Failure(unknownName("flag", argument.substr(0, argument.find('=')), flags));
  }
}

} // namespace

CLI::Option* addValueFlag(CLI::App& app, const std::string& name, const std::string& valueName,
                          const std::string& help,
                          const std::function<void(const std::string&)>& take) {
  const auto takeAll = [name, take](const CLI::results_t& values) {
    try {
      for (const std::string& value : values)
        take(value);
    } catch (const Failure& failure) {
      throw Failure(name.substr(name.rfind(',') + 1) + ": " + failure.what());
    }
    return true;
  };
  return app.add_option(name, takeAll, help)->type_name(valueName)->take_all();
}

void addLaunchFlags(CLI::App& app, Options& options) {
  const std::string group = "The launch, where the input does not state it";
  const auto add = [&](const char* name, const char* valueName, const char* help, auto take) {
    addValueFlag(app, name, valueName, help, take)->group(group);
  };
  Launch& launch = options.launch;
  add("--threads", "X[,Y[,Z]]", "Threads in a block",
      [&](const std::string& text) { launch.threads = parseThreads(text); });
  add("--cluster", "X[,Y[,Z]]", "CTAs in a cluster",
      [&](const std::string& text) { launch.cluster = parseCluster(text); });
  add("--grid", "X[,Y[,Z]]", "Blocks in the grid",
      [&](const std::string& text) { launch.grid = parseGrid(text); });
  add("--shared-bytes", "N", "Bytes of dynamic shared memory",
      [&](const std::string& text) { launch.sharedBytes = parseSharedBytes(text); });
  // The first pin of an argument counts, and the last flag must win.
  add("--param", "NAME[+OFFSET]=VALUE", "Pin a kernel argument, or a field of one",
      [&](const std::string& text) {
        launch.params.insert(launch.params.begin(), parseParam(text));
      });
  add("--assume", "EXPR", "A C expression that every launch satisfies: 'K % 64 == 0'",
      [&](const std::string& text) { launch.assumptions.push_back(parseAssumption(text)); });
  add("--launched-with", "NAME=VALUE", "An argument of a real launch; others are tried too",
      [&](const std::string& text) {
        launch.observedParams.insert(launch.observedParams.begin(), parseParam(text));
      });
  add("--param-name", "POSITION=NAME", "What the source calls an argument",
      [&](const std::string& text) {
        launch.paramNames.insert(launch.paramNames.begin(), parseParamName(text));
      });
  add("--target", "SM", "sm_90, sm_90a, sm_100, sm_100a, ...",
      [&](const std::string& text) { options.target = parseTarget(text); });
  add("--ir-stage", "STAGE", "What a TTGIR must hold: auto, scheduled, final or explicit",
      [&](const std::string& text) { options.stage = parseIrStage(text); });
  app.add_flag("--strict", options.strict,
               "Also report what only the letter of the PTX ISA forbids");
}

bool parseArguments(CLI::App& app, std::span<char* const> arguments) {
  constexpr std::size_t helpColumn = 32;
  app.get_formatter()->column_width(helpColumn);
  app.set_version_flag("--version", app.get_name() + " " WARPLINT_VERSION);
  app.allow_extras();
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    writeFile(std::string(standardStream), std::string(version.what()) + "\n");
    return false;
  } catch (const CLI::CallForHelp&) {
    writeFile(std::string(standardStream), app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    refuseUnknownFlags(app);
    throw Failure(std::string(error.what()) + "; see --help");
  }
  refuseUnknownFlags(app);
  return true;
}

int runCommand(const std::function<int()>& body) {
  // A write past the size limit must fail like any other, so that its temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  setUpHeap();
  cleanUpOnSignals();
  try {
    return body();
  } catch (const Failure& failure) {
    failure.print();
  } catch (const std::bad_alloc&) {
    Failure("out of memory").print();
  } catch (const std::exception& error) {
    Failure(std::string("internal error: ") + error.what()).print();
  }
  return ExitTrouble;
}

} // namespace warplint::tools
