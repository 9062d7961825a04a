#include "tools/warplint-rewrite/rewrite.h"

#include "core/interrupt.h"
#include "core/paths.h"
#include "driver/diagnose.h"
#include "driver/parameters.h"
#include "reports/escape.h"
#include "reports/format.h"
#include "rewriter/emit/emit_error.h"
#include "rewriter/emit/requirements.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"
#include "tools/common/modules.h"
#include "tools/launch/source_facts.h"
#include "tools/project/notes.h"
#include "tools/project/project.h"
#include "tools/project/triage.h"
#include "tools/project/triton_metadata.h"
#include "tools/warplint-rewrite/report_fixes.h"
#include "tools/warplint-rewrite/toolchain.h"
#include "warplint/lint.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace warplint::tools {
namespace {

void refuseUnread(const Report& report) {
  for (const Input& input : report.inputs)
    if (input.error)
      throw emit::EmitError(input.error->location, input.error->message);
}

std::optional<emit::Target> parseEmitTarget(const std::string& name) {
  if (name.empty())
    return std::nullopt;
  if (const auto target = emit::Target::parse(name))
    return target;
  throw Failure("--target: cannot emit code for '" + name + "'");
}

SourceText onlyModule(const TextFile& file) {
  const std::vector<ModulePlace> modules = findModules(file);
  // The back end refuses a second chunk of MLIR at its line.
  if (!isListing(file) && !modules.front().writer)
    return loadModule(file, {file.content()}).source;
  if (modules.size() != 1)
    throw Failure(file.source().name(), "this holds " + std::to_string(modules.size()) +
                                            " PTX modules; code is emitted for one at a time");
  return loadModule(file, modules.front()).source;
}

/// LLVM's back end has no way to return from code that it cannot emit. The analysis sets a handler
/// of its own, so this one holds only for the emission.
emit::Ptx emitOrExit(const SourceText& source, Language language,
                     std::optional<emit::Target> target, const emit::Toolchain& toolchain) {
  std::string name = source.name();
  const llvm::ScopedFatalErrorHandler refuse(
      [](void* file, const char* cause, bool) {
        Failure(*static_cast<const std::string*>(file),
                "LLVM cannot emit code for this: " + llvm::StringRef(cause).trim().str())
            .print();
        abandon(ExitTrouble);
      },
      &name);
  return emit::emitPtx(source, language, target, toolchain);
}

class Rewrite {
public:
  Rewrite(const RewriteRequest& request, const Configuration& configuration)
      : request_(request), input_(TextFile::read(request.input)),
        options_(optionsFor(request.input, request.options, configuration)),
        levels_{{}, configuration.rules, configuration.levels} {
    KernelSources sources(repositoryOf(".").value_or(""));
    addSourceFacts(input_.source(), {request.input, configuration.file, sources}, options_)
        .refuseUnknownNames();
  }

  int run() {
    readLanguage();
    refuseToLoseInput();
    refuseForTarget();
    checkPins();
    if (const std::optional<Reason> fault = faultInTritonMetadata(request_.input))
      throw Failure(fault->location.file, fault->message, fault->location.line);
    const std::string repaired = input_.encode(repairedText());
    write(request_.product == Product::Source ? checkedSource(repaired) : checkedCode(repaired));

    for (const std::string& title : applied_)
      llvm::errs() << reports::printable(input_.source().name() + ": fixed: " + title) << "\n";
    const Report report = mergeReports(std::move(reports_));
    print(report);
    const auto fails = [](const Finding& finding) {
      return finding.severity == Severity::Error && !finding.suppression;
    };
    return std::ranges::any_of(report.findings, fails) ? ExitFindings : ExitClean;
  }

private:
  /// Also refuses input that cannot be read. Selecting no kernel spares the analysis.
  void readLanguage() {
    Options options = options_;
    options.kernelGlobs = {""};
    for (const ModulePlace& place : findModules(input_)) {
      const driver::Diagnosis read = driver::diagnose(loadModule(input_, place).source, options);
      refuseUnread(read.report);
      language_ = read.language;
    }
    if (language_ == Language::Auto)
      throw Failure(input_.source().name(), "this holds neither PTX nor MLIR");
  }

  void checkPins() const {
    if (options_.launch.params.empty())
      return;
    std::set<std::string> pinnable;
    for (const ModulePlace& place : findModules(input_))
      pinnable.merge(driver::pinnableNames(loadModule(input_, place).source, options_));
    noteUnusedPins(options_.launch, pinnable);
  }

  bool replacesInput() const { return llvm::sys::fs::equivalent(request_.input, request_.output); }

  void refuseToLoseInput() const {
    const bool keepsLanguage = request_.product == Product::Source ||
                               (request_.product == Product::Ptx && language_ == Language::Ptx);
    if (!keepsLanguage && replacesInput())
      throw Failure(request_.input,
                    "the compiled code would replace its source; choose another -o");
    if (isTritonCacheEntry(request_.output))
      throw Failure(request_.output, std::string("it is not replaced, since ") + cacheEntryRefusal);
  }

  std::string repairedText() {
    if (!request_.report.empty()) {
      Repair repaired = applyReportFixes(input_, request_.report, request_.allowed);
      applied_ = std::move(repaired.applied);
      return std::move(repaired.text);
    }
    return rewriteModules(input_, [&](const SourceText& module) {
      const Triage triage(module, options_, levels_, comments_);
      Repair repaired = repair(module, options_, request_.allowed,
                               [&](const Finding& finding) { return triage.isReported(finding); });
      std::ranges::move(repaired.applied, std::back_inserter(applied_));
      return std::move(repaired.text);
    });
  }

  void check(const SourceText& source, const Options& options) {
    Report report = lint(source, options);
    Triage(source, options, levels_, comments_).apply(report);
    refuseUnread(report);
    reports_.push_back(std::move(report));
  }

  std::string outputName() const {
    return request_.output == standardStream ? "<stdout>" : request_.output;
  }

  std::string checkedSource(const std::string& bytes) {
    const TextFile output(outputName(), bytes);
    texts_[outputName()] = output.source().text();
    for (const ModulePlace& place : findModules(output))
      check(loadModule(output, place).source, options_);
    return bytes;
  }

  std::string checkedCode(const std::string& bytes) {
    // Lines have moved, so a message must not pass for one about the file on disk.
    const std::string name = input_.source().name() + (applied_.empty() ? "" : " (repaired)");
    const SourceText source = onlyModule(TextFile(name, bytes));
    const emit::Ptx ptx =
        emitOrExit(source, language_, parseEmitTarget(options_.target), findToolchain(request_));
    const bool isCubin = request_.product == Product::Cubin;
    const SourceText emitted(outputName() + (isCubin ? " (as PTX)" : ""), ptx.text);
    std::string product = isCubin ? emit::emitCubin(ptx, emitted.name()) : ptx.text;

    Options options = options_;
    options.language = Language::Ptx;
    if (ptx.sharedBytes)
      options.launch.sharedBytes = ptx.sharedBytes;
    if (language_ != Language::Ptx) {
      // The source shows faults that its PTX cannot, such as those of a schedule.
      texts_[name] = source.text();
      check(source, options_);
      // Lowering renames and splits the parameters.
      options.launch.params.clear();
    }
    texts_[emitted.name()] = ptx.text;
    check(emitted, options);
    return product;
  }

  /// Before the repair has moved it, an instruction that the target lacks is on the user's line.
  void refuseForTarget() const {
    const auto target = parseEmitTarget(options_.target);
    if (target && request_.product != Product::Source)
      emit::checkRequirements(onlyModule(input_), *target);
  }

  void write(const std::string& product) const {
    if (!replacesInput()) {
      refuseToOverwrite(request_.output);
      writeFile(request_.output, product);
    } else if (product != input_.bytes()) {
      replaceFile(request_.output, input_.bytes(), product);
    }
  }

  /// Findings go to standard output, unless the product does.
  void print(const Report& report) const {
    const bool outputIsTaken = request_.output == standardStream;
    reports::RenderContext context;
    context.colour = outputIsTaken ? llvm::sys::Process::StandardErrHasColors()
                                   : llvm::sys::Process::StandardOutHasColors();
    context.readFile = [&](const std::string& file) {
      const auto text = texts_.find(file);
      return text == texts_.end() ? reports::readFileFromDisk(file) : text->second;
    };
    const std::string text = reports::render(report, reports::Format::Text, context);
    if (outputIsTaken)
      llvm::errs() << text;
    else
      writeFile(std::string(standardStream), text);
  }

  const RewriteRequest& request_;
  TextFile input_;
  Options options_;
  RuleLevels levels_;
  SourceComments comments_;
  Language language_ = Language::Auto;
  std::vector<std::string> applied_;
  std::vector<Report> reports_;
  /// What the reports point into, by name.
  std::map<std::string, std::string> texts_;
};

} // namespace

int rewrite(const RewriteRequest& request) {
  Project project(request.configuration);
  return Rewrite(request, project.configurationAt(parentOf(absolutePath(request.input)))).run();
}

} // namespace warplint::tools
