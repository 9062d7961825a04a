#include "tools/launch/source_facts.h"

#include "analyzer/exec/kernel_selection.h"
#include "core/c_expression.h"
#include "core/paths.h"
#include "driver/fingerprint.h"
#include "driver/frames.h"
#include "driver/parameters.h"
#include "tools/common/failure.h"
#include "tools/common/nearest.h"
#include "tools/launch/cute_dump.h"
#include "tools/project/comments.h"
#include "tools/project/line_information.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace warplint::tools {
namespace {

using driver::KernelOutline;
using llvm::StringRef;

/// After an argument's name, it stands for all of its members and elements.
constexpr std::string_view anyMember = "...";

std::vector<std::string> launchNames() {
  std::vector<std::string> names;
  for (const std::string object : {"blockDim.", "gridDim.", "clusterDim.", "blockIdx."})
    for (const char axis : {'x', 'y', 'z'})
      names.push_back(object + axis);
  return names;
}

bool mentionsAssumption(const SourceText& source) {
  const StringRef text = source.text();
  return text.contains("warplint:") && text.contains("assume");
}

bool usesNames(const Launch& launch) {
  return !launch.assumptions.empty() || !launch.params.empty();
}

std::vector<ParamName> byPosition(const std::vector<std::string>& names) {
  std::vector<ParamName> named;
  for (const auto& [position, name] : llvm::enumerate(names))
    if (!name.empty())
      named.push_back({static_cast<unsigned>(position), 0, name});
  return named;
}

/// Triton keeps a TTGIR beside its PTX, with the same arguments under their Python names.
void addTritonFacts(const std::string& input, Options& options) {
  if (extensionOf(input) != ".ptx" || options.tritonVersion.empty())
    return;
  const std::string stem = input.substr(0, input.rfind('.') + 1);
  const std::string ttgir = readSourceFile(stem + "ttgir").value_or("");
  const std::vector<std::string> names = tritonArgumentNames(ttgir);
  // Gluon, whose author writes the synchronisation, starts at TTGIR.
  if (options.stage == IrStage::Auto && llvm::sys::fs::exists(stem + "ttir"))
    options.stage = IrStage::Final;
  if (!names.empty() && names.front() != "arg0")
    options.kernelLaunches.push_back({"*", {.paramNames = byPosition(names)}});
}

class FactFinder {
public:
  FactFinder(const SourceText& source, const SourceContext& context, Options& options)
      : source_(source), context_(context), options_(options) {}

  /// Outlining takes a parse, which a result from the cache would otherwise spare.
  bool isNeeded() const {
    const auto hasComments = [&](const std::string& file) {
      const auto text = driver::isLibraryFile(file) ? nullptr : textOf(file);
      return text && mentionsAssumption(*text);
    };
    return context_.cuda || usesNames(options_.launch) ||
           llvm::any_of(options_.kernelLaunches,
                        [](const KernelLaunch& kernel) { return usesNames(kernel.launch); }) ||
           mentionsAssumption(source_) || llvm::any_of(sourceFilesOf(source_.text()), hasComments);
  }

  AssumptionScopes run() && {
    std::vector<KernelLaunch> found;
    for (const KernelOutline& kernel : driver::outlineKernels(source_, options_))
      if (Launch launch = factsOf(kernel); usesNames(launch) || !launch.paramNames.empty())
        found.push_back({exec::globFor(kernel.symbol), std::move(launch)});
    commentScopes_.refuseUnknownNames();
    llvm::append_range(options_.kernelLaunches, found);
    return std::move(scopes_);
  }

private:
  std::shared_ptr<const SourceText> textOf(const std::string& file) const {
    return context_.sources.find(file, context_.input);
  }

  Launch factsOf(const KernelOutline& kernel) {
    const auto text = kernel.start ? textOf(kernel.start->file) : nullptr;
    const bool isPython = text && extensionOf(text->name()) == ".py";
    std::vector<std::string> declared;
    if (text)
      declared = declaredNames(*text, kernel.start->line,
                               driver::familyName(exec::readableName(kernel.symbol)));
    Launch launch;
    if (context_.cuda)
      addDeclarations(kernel, launch);
    // A Python compiler drops constants and takes tensors apart, so positions tell nothing.
    if (launch.paramNames.empty() && !isPython && declared.size() == kernel.parameters)
      launch.paramNames = byPosition(declared);

    std::set<std::string> names = kernel.names;
    for (const ParamName& parameter : launch.paramNames)
      names.insert(parameter.name);
    for (const ParamName& parameter : exec::launchFor(kernel.symbol, options_).paramNames)
      names.insert(parameter.name);
    if (isPython)
      names.insert(declared.begin(), declared.end());
    noteStated(kernel, names);
    // A comment that is right for the CUDA file must not fail the check of its PTX.
    for (const std::string& name : context_.cuda ? std::vector<std::string>() : declared)
      names.insert({name, name + std::string(anyMember)});

    const Location body = source_.locate(kernel.range);
    addComments(source_, body.line, body.endLine, names, launch);
    if (text)
      addComments(*text, kernel.start->line, kernel.lastLine, names, launch);
    return launch;
  }

  void addDeclarations(const KernelOutline& kernel, Launch& launch) {
    const Declarations& declarations = context_.cuda->declarations;
    if (const auto fields = declarations.arguments.find(kernel.symbol);
        fields != declarations.arguments.end())
      for (const ArgumentField& field : fields->second)
        if (!StringRef(field.name).contains('@'))
          launch.paramNames.push_back({field.position, field.offset, field.name});
    SharedLayout layout{kernel.symbol};
    for (const std::string& symbol : kernel.sharedVariables)
      if (const auto parts = declarations.sharedVariables.find(symbol);
          parts != declarations.sharedVariables.end())
        llvm::append_range(layout.elements, parts->second);
    if (!layout.elements.empty())
      options_.sharedLayouts.push_back(std::move(layout));
  }

  void noteStated(const KernelOutline& kernel, const std::set<std::string>& names) {
    for (const std::string& expression : options_.launch.assumptions)
      scopes_.add({.expression = expression}, names);
    for (const KernelLaunch& entry : options_.kernelLaunches)
      for (const std::string& expression : entry.launch.assumptions)
        if (exec::matchesKernel(entry.glob, kernel.symbol))
          scopes_.add({context_.configuration, 0, expression}, names);
  }

  void addComments(const SourceText& text, unsigned firstLine, unsigned lastLine,
                   const std::set<std::string>& names, Launch& launch) {
    const auto [comments, isNew] = comments_.try_emplace(text.name());
    if (isNew)
      comments->second = findAssumeComments(text);
    for (const AssumeComment& comment : comments->second)
      if (isAttached(comment, text, firstLine, lastLine)) {
        launch.assumptions.push_back(comment.expression);
        commentScopes_.add({text.name(), comment.line, comment.expression}, names);
      }
  }

  const SourceText& source_;
  const SourceContext& context_;
  Options& options_;
  std::map<std::string, std::vector<AssumeComment>> comments_;
  AssumptionScopes scopes_;
  AssumptionScopes commentScopes_;
};

} // namespace

void AssumptionScopes::add(const StatedAssumption& assumption, const std::set<std::string>& names) {
  names_[assumption].insert(names.begin(), names.end());
}

void AssumptionScopes::merge(const AssumptionScopes& other) {
  for (const auto& [assumption, names] : other.names_)
    add(assumption, names);
}

void AssumptionScopes::refuseUnknownNames() const {
  for (const auto& [assumption, arguments] : names_) {
    std::vector<std::string> valid = launchNames();
    std::ranges::copy_if(arguments, std::back_inserter(valid), [](const std::string& name) {
      return !name.empty() && !llvm::isDigit(name[0]) && !name.ends_with(anyMember);
    });
    const CExpression expression = CExpression::parse(assumption.expression);
    for (const std::string& name : expression.names())
      if (!llvm::is_contained(valid, name.substr(0, name.find('+'))) &&
          !arguments.contains(name.substr(0, name.find_first_of(".[")) + std::string(anyMember)))
        throw Failure(assumption.file,
                      (assumption.file.empty() ? "--assume '" : "in the assumption '") +
                          assumption.expression +
                          "': " + unknownName("name", CExpression::spell(name), valid),
                      assumption.line);
  }
}

AssumptionScopes addSourceFacts(const SourceText& source, const SourceContext& context,
                                Options& options) {
  addTritonFacts(context.input, options);
  options.launchSites = context.cuda ? context.cuda->sites : cuteLaunchesBeside(context.input);
  FactFinder finder(source, context, options);
  return finder.isNeeded() ? std::move(finder).run() : AssumptionScopes();
}

} // namespace warplint::tools
