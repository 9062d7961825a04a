#include "tools/lsp/job.h"

#include "core/memory_file.h"
#include "core/paths.h"
#include "core/process.h"
#include "reports/baseline.h"
#include "tools/check/run.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"
#include "tools/inputs/compile_commands.h"
#include "tools/inputs/includers.h"
#include "tools/lsp/presentation.h"
#include "tools/project/baseline_file.h"
#include "tools/project/project.h"
#include "tools/project/triton_metadata.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <exception>
#include <set>
#include <tuple>

namespace warplint::lsp {
namespace {

using tools::Failure;

std::string print(const json::Value& value) {
  return llvm::formatv("{0}", value);
}

json::Value parse(const std::string& text) {
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    throw Failure("the JSON is broken: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

Job readJob(const std::string& description) {
  const json::Value value = parse(description);
  const auto text = [&](const char* key) { return member<std::string>(value, key).value_or(""); };
  return {
      .kind = static_cast<DocumentKind>(member<int>(value, "kind").value_or(0)),
      .uri = text("uri"),
      .path = text("path"),
      .text = tools::readFile(text("textFile")),
      .workspace = text("workspace"),
      .openUnits =
          member<std::vector<std::string>>(value, "openUnits").value_or(std::vector<std::string>()),
      .withFixes = member<bool>(value, "withFixes").value_or(false)};
}

/// The CUDA files of a compile database.
struct Database {
  std::string file;
  std::set<std::string> units;

  static Database read(const std::string& file) {
    Database database{file};
    for (const tools::CompileCommand& command : tools::readCompileCommands(file))
      database.units.insert(realPath(command.file));
    return database;
  }
};

/// The nearest one above `path` that compiles CUDA, in a folder or in its "build".
Database findDatabase(const std::string& path) {
  for (std::string folder = parentOf(path);; folder = parentOf(folder)) {
    for (const char* name : {"compile_commands.json", "build/compile_commands.json"}) {
      try {
        return Database::read(absolutePath(name, folder));
      } catch (const Failure&) {
        continue;
      }
    }
    if (parentOf(folder) == folder)
      return {};
  }
}

/// The file to compile for a header; empty if there is none.
std::string unitOfHeader(const Job& job, const Database& database, tools::Project& project) {
  tools::IncludeGraph graph;
  const bool isInWorkspace = !job.workspace.empty() && pathBelow(job.workspace, job.path);
  const std::optional<std::string> root =
      isInWorkspace ? std::optional(job.workspace) : repositoryOf(job.path);
  graph.add(root.value_or(parentOf(job.path)), /*isRecursive=*/root.has_value());
  std::set<std::string> units = graph.unitsIncluding(job.path);
  std::erase_if(units, [&](const std::string& unit) {
    return tools::isExcluded(unit, project.configurationAt(parentOf(unit)));
  });
  if (units.empty())
    return extensionOf(job.path) == ".cuh" ? job.path : "";
  return *std::ranges::max_element(units, {}, [&](const std::string& unit) {
    return std::tuple(llvm::is_contained(job.openUnits, unit), database.units.contains(unit),
                      llvm::sys::path::stem(unit) == llvm::sys::path::stem(job.path));
  });
}

/// A file that the database does not list takes the configuration's flags.
tools::InputRequest requestFor(const Job& job, tools::InputRequest request,
                               tools::Project& project) {
  request.paths = {job.path};
  if (job.kind == DocumentKind::Ir) {
    request.buildFolder.clear();
    return request;
  }
  request.isBuildFolderFound = request.buildFolder.empty();
  const Database database = request.isBuildFolderFound
                                ? findDatabase(job.path)
                                : Database::read(tools::databaseAt(request.buildFolder));
  const std::string unit =
      job.kind == DocumentKind::Header ? unitOfHeader(job, database, project) : job.path;
  const bool isListed = database.units.contains(realPath(unit));
  request.buildFolder = isListed ? database.file : "";
  request.paths = {unit};
  if (!isListed && extensionOf(unit) != ".cu" && extensionOf(unit) != ".cuh")
    request.paths.clear();
  return request;
}

json::Value check(const Job& job, const JobSettings& settings) {
  if (job.kind != DocumentKind::Ir && !llvm::sys::fs::is_regular_file(job.path))
    return presentProblem("save this file to have it checked", "not-saved", Level::Hint);
  tools::Project project(settings.config);
  const tools::InputRequest request = requestFor(job, settings.request, project);
  tools::Plan plan = tools::makePlan(request, project);
  if (job.kind == DocumentKind::Ir)
    for (tools::PlannedInput& input : plan.inputs)
      input.buffer = job.text;

  const std::string& baseline = settings.baseline.empty()
                                    ? project.configurationAt(parentOf(job.path)).baseline
                                    : settings.baseline;
  const std::string root = repositoryOf(job.path).value_or(job.workspace);
  tools::Session session{settings.check,
                         root,
                         tools::loadBaseline(baseline),
                         tools::SourceComments(root),
                         tools::ResultCache(""),
                         plan.trustedPaths};
  const bool offersFixes = job.withFixes && settings.check.action != tools::Action::Lint &&
                           !tools::isTritonCacheEntry(job.path);
  session.settings.action = offersFixes ? tools::Action::Offer : tools::Action::Lint;

  // Read before the compiler does, so that a save in between shows as a change.
  const std::string text =
      job.kind == DocumentKind::Ir ? job.text : tools::readSourceFile(job.path).value_or("");
  tools::InputResult outcome = tools::runPlan(plan, session, settings.jobs);
  const reports::RenderContext context = tools::contextFor(outcome, session);
  reports::applyBaseline(session.baseline, outcome.report, context);
  return present(job, text, outcome, context);
}

} // namespace

json::Value runJob(const Job& job, const std::vector<std::string>& flags,
                   const std::stop_token& stop) {
  try {
    const MemoryFile text(job.text);
    json::Array openUnits;
    for (const std::string& unit : job.openUnits)
      openUnits.push_back(toText(unit));
    std::vector<std::string> words{"--lsp-job",
                                   print(json::Object{{"kind", static_cast<int>(job.kind)},
                                                      {"uri", job.uri},
                                                      {"path", toText(job.path)},
                                                      {"textFile", text.path()},
                                                      {"workspace", toText(job.workspace)},
                                                      {"openUnits", std::move(openUnits)},
                                                      {"withFixes", job.withFixes}})};
    llvm::append_range(words, flags);
    // This name holds even after an upgrade has replaced the program.
    const ProgramResult result = runProgram("/proc/self/exe", words, {}, stop);
    if (stop.stop_requested())
      return nullptr;
    if (result.status != 0)
      throw Failure(llvm::StringRef(result.errors).trim().str());
    return parse(result.output);
  } catch (const std::exception& error) {
    return presentProblem(std::string("the check failed: ") + error.what());
  }
}

void serveJob(const std::string& description, const JobSettings& settings) {
  json::Value result = nullptr;
  try {
    result = check(readJob(description), settings);
  } catch (const Failure& failure) {
    const std::string line = failure.line() == 0 ? "" : ":" + std::to_string(failure.line());
    result = presentProblem((failure.file().empty() ? "" : failure.file() + line + ": ") +
                            failure.what());
  }
  tools::writeFile(std::string(tools::standardStream), print(result));
}

} // namespace warplint::lsp
