#include "tools/warplint/arguments.h"

#include "tools/common/command_line.h"
#include "tools/common/launch_values.h"
#include "tools/common/nearest.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Threading.h>

#include <array>

namespace warplint::tools {
namespace {

using Text = const std::string&;

constexpr const char* description =
    "Finds and repairs synchronisation bugs in GPU kernels: PTX, Triton's TTGIR, MLIR and CUDA.";

constexpr const char* footer = R"(Examples:
  warplint kernel.ptx
  warplint --fix kernel.cu -- -arch=sm_90a -Iinclude     what follows -- goes to nvcc
  warplint -p build --format sarif --output warplint.sarif
  warplint ~/.triton/cache

Exit status: 0 nothing that --fail-on names; 1 something that it names;
2 bad usage, an input that could not be read, or no kernel checked.)";

/// The switches that only together say what to do.
struct Switches {
  bool fix = false;
  bool diff = false;
  bool unsafeFixes = false;
  bool noFixes = false;
  bool noCache = false;
};

/// Adds flags under one heading of the help.
class Section {
public:
  Section(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  void value(const char* name, const char* valueName, const char* help,
             const std::function<void(Text)>& take) {
    addValueFlag(app_, name, valueName, help, take)->group(heading_);
  }

  void path(const char* name, const char* valueName, const char* help, std::string& target) {
    value(name, valueName, help, [&target](Text path) {
      if (path.empty())
        throw Failure("the path is empty");
      target = path;
    });
  }

  CLI::Option* flag(const char* name, const char* help, bool& target) {
    return app_.add_flag(name, target, help)->group(heading_);
  }

private:
  CLI::App& app_;
  std::string heading_;
};

unsigned parseJobs(Text text) {
  std::uint16_t jobs = 0;
  if (llvm::StringRef(text).getAsInteger(10, jobs) || jobs == 0)
    throw Failure("'" + text + "' is no number of jobs: give 1 or more");
  return jobs;
}

SourcePosition parseLine(Text text) {
  const auto [file, number] = llvm::StringRef(text).rsplit(':');
  SourcePosition position{file.str()};
  if (number.getAsInteger(10, position.line))
    throw Failure("'" + text + "' is not FILE:LINE");
  return position;
}

void addRules(std::vector<RuleName>& names, Text text) {
  std::ranges::move(RuleName::parseList(text), std::back_inserter(names));
}

void addSelectionFlags(CLI::App& app, Arguments& arguments) {
  Section section(app, "What to check");
  CheckSettings& settings = arguments.settings;
  section.path("-p", "BUILD_DIR", "Compile the CUDA files of its compile_commands.json",
               arguments.request.buildFolder);
  section.value("--select", "RULES", "Report only these: RULE or RULE/PATTERN, with commas",
                [&](Text text) { addRules(settings.rules.select, text); });
  section.value("--ignore", "RULES", "Do not report these",
                [&](Text text) { addRules(settings.rules.ignore, text); });
  section.value("--kernel", "GLOB", "Check only the kernels that match",
                [&](Text text) { settings.options.kernelGlobs.push_back(parseGlob(text)); });
  section.path("--config", "FILE", "Use this in place of the nearest warplint.toml",
               arguments.config);
  section.path("--baseline", "FILE", "Report only the findings that it does not list",
               arguments.baseline);
  section.path("--write-baseline", "FILE", "Accept the present findings", arguments.writeBaseline);
  section.flag("--allow-empty", "Accept a run that checks no kernel", settings.allowsEmpty);
}

void addOutputFlags(CLI::App& app, Arguments& arguments) {
  Section section(app, "Output");
  section.value("--format", "FORMAT", "text, json, sarif, github, gitlab or html", [&](Text text) {
    choose("format", text, reports::formatNames());
    arguments.format = *reports::parseFormat(text);
  });
  section.path("-o,--output", "FILE", "Write there in place of standard output", arguments.output);
  section.value("--fail-on", "LIST", "error (default), warning, incomplete, with commas; or never",
                [&](Text text) { arguments.failOn = FailOn::parse(text); });
  section.value("--color", "WHEN", "auto, always or never", [&](Text text) {
    constexpr std::array<std::optional<bool>, 3> choices{std::nullopt, true, false};
    arguments.colour = choices[choose("choice", text, {"auto", "always", "never"})];
  });
  section.flag("-v,--verbose", "Show each kernel's launch and arguments, and what was not reached",
               arguments.verbose);
  section.value("--explain", "RULE", "Print a rule's page",
                [&](Text text) { arguments.explain = RuleName::parse(text); });
  section.flag("--list-rules", "Print the rules; with --verbose, their patterns too",
               arguments.listRules);
  section.flag("--lsp", "Serve an editor, on standard input and output", arguments.servesEditor);
  app.add_option("--lsp-job", arguments.editorJob)->group("");
}

void addWorkFlags(CLI::App& app, Arguments& arguments, Switches& switches) {
  Section repairs(app, "Repairs");
  CLI::Option* fix =
      repairs.flag("--fix", "Repair in place, then report what is left", switches.fix);
  CLI::Option* diff =
      repairs.flag("--diff", "Print the repair as a patch; change nothing", switches.diff);
  repairs.flag("--unsafe-fixes",
               "Also apply fixes that change a count, schedule or layout, or narrow a fence",
               switches.unsafeFixes);
  CLI::Option* noFixes =
      repairs.flag("--no-fixes", "Do not work out fixes for the report", switches.noFixes);
  repairs.value("--converges-at", "FILE:LINE",
                "Only test that all threads reach the barriers from this source line",
                [&](Text text) { arguments.barrierLines.push_back(parseLine(text)); });
  fix->excludes(diff);
  noFixes->excludes(fix, diff);

  Section speed(app, "Speed");
  speed.value("-j,--jobs", "N", "Threads to use; the default is one for each core",
              [&](Text text) { arguments.jobs = parseJobs(text); });
  speed.flag("--no-cache", "Neither read nor write the result cache", switches.noCache);
}

bool isNvccFlag(llvm::StringRef word) {
  constexpr llvm::StringRef starts[] = {"-arch",
                                        "-gencode",
                                        "-std",
                                        "-I",
                                        "-isystem",
                                        "-D",
                                        "-O",
                                        "-X",
                                        "--gpu-architecture",
                                        "--generate-code",
                                        "--expt-"};
  return llvm::any_of(starts, [&](llvm::StringRef start) { return word.starts_with(start); });
}

/// As `parseArguments`. No flag of ours is the right hint for one of nvcc's.
bool parseOwnFlags(CLI::App& app, std::span<char* const> words) {
  try {
    return parseArguments(app, words);
  } catch (const Failure&) {
    const std::vector<std::string> unknown = app.remaining();
    if (const auto flag = llvm::find_if(unknown, isNvccFlag); flag != unknown.end())
      throw Failure("unknown flag '" + *flag + "'; flags for nvcc go last, after '--'");
    throw;
  }
}

void applySwitches(const Switches& switches, CheckSettings& settings) {
  if (switches.fix)
    settings.action = Action::Fix;
  else if (switches.diff)
    settings.action = Action::Diff;
  else if (switches.noFixes)
    settings.action = Action::Lint;
  settings.allowed = switches.unsafeFixes ? Safety::Unsafe : Safety::Safe;
  settings.useCache = !switches.noCache;
  // To select a strict pattern and then hear nothing of it would be a silent gap.
  settings.options.strict |= std::ranges::any_of(settings.rules.select, &RuleName::strict);
}

} // namespace

std::optional<Arguments> readArguments(std::span<char* const> words) {
  Arguments arguments{.jobs = llvm::hardware_concurrency().compute_thread_count()};
  InputRequest& request = arguments.request;
  Switches switches;

  CLI::App app(description, "warplint");
  app.footer(footer);
  addValueFlag(app, "PATH", "", "Files, folders, or - for standard input",
               [&](Text path) { request.paths.push_back(path); })
      ->expected(0, -1)
      ->allow_extra_args();
  addSelectionFlags(app, arguments);
  addLaunchFlags(app, arguments.settings.options);
  addOutputFlags(app, arguments);
  addWorkFlags(app, arguments, switches);

  const auto dashes = std::ranges::find(words, std::string_view("--"));
  if (!parseOwnFlags(app, {words.begin(), dashes}))
    return std::nullopt;
  applySwitches(switches, arguments.settings);

  const auto hasInput = [&] {
    return !request.paths.empty() || !request.buildFolder.empty() || arguments.servesEditor;
  };
  // Before any path, "--" has its usual meaning.
  if (dashes != words.end() && hasInput())
    request.nvccFlags.emplace(dashes + 1, words.end());
  else if (dashes != words.end())
    request.paths.assign(dashes + 1, words.end());
  if (arguments.servesEditor && (!request.paths.empty() || switches.fix || switches.diff ||
                                 !arguments.writeBaseline.empty() || arguments.output != "-"))
    throw Failure("--lsp takes its files from the editor, and writes none");
  if (!hasInput() && !arguments.explain && !arguments.listRules)
    throw Failure("nothing to check: give a file or a folder, or - for standard input; see --help");
  return arguments;
}

} // namespace warplint::tools
