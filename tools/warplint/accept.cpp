#include "tools/warplint/accept.h"

#include "core/paths.h"
#include "reports/files.h"
#include "tools/common/files.h"
#include "tools/common/text_file.h"
#include "warplint/rules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>

#include <set>
#include <string>
#include <vector>

namespace warplint::tools {
namespace {

/// What a run looked at.
class Scope {
public:
  Scope(const Report& report, const Arguments& arguments, const Configuration& configuration,
        const reports::RenderContext& context)
      : files_(context), namedPaths_(arguments.request.paths),
        levels_{arguments.settings.rules, configuration.rules, configuration.levels},
        isStrict_(arguments.settings.options.strict || configuration.strict),
        isFiltered_(!arguments.settings.options.kernelGlobs.empty()) {
    for (const Input& input : report.inputs)
      inputs_.insert(files_.displayPath(input.file));
    for (const Kernel& kernel : report.kernels) {
      if (kernel.status != KernelStatus::Skipped)
        kernels_.insert(kernel.name);
      else if (kernel.name == "*")
        inputs_.erase(files_.displayPath(kernel.location.file));
      else
        skippedKernels_.insert(kernel.name);
    }
  }

  bool covers(const reports::BaselineEntry& entry) const {
    if (!coversRule(entry))
      return false;
    const bool sawKernel = kernels_.contains(entry.kernel);
    if (entry.input.empty())
      return sawKernel;
    if (!llvm::sys::fs::exists(absolutePath(entry.input, files_.root())))
      return sawKernel || (!isFiltered_ && isInNamedFolder(entry.input));
    // A kernel that its input no longer holds is gone.
    return inputs_.contains(entry.input) &&
           (sawKernel || (!isFiltered_ && !skippedKernels_.contains(entry.kernel)));
  }

private:
  bool isInNamedFolder(const std::string& input) const {
    const std::string path = absolutePath(input, files_.root());
    return llvm::any_of(namedPaths_, [&](const std::string& named) {
      return pathBelow(realPath(named), path).has_value();
    });
  }

  bool coversRule(const reports::BaselineEntry& entry) const {
    const RuleInfo* rule = findRule(entry.rule);
    return rule && llvm::all_of(rule->patterns, [&](const PatternInfo& pattern) {
             if (entry.pattern.empty() ? pattern.strict : entry.pattern != pattern.name)
               return true;
             return levels_.isOn(rule->name, pattern.name) && (isStrict_ || !pattern.strict);
           });
  }

  reports::Files files_;
  std::vector<std::string> namedPaths_;
  RuleLevels levels_;
  bool isStrict_;
  bool isFiltered_;
  std::set<std::string> inputs_;
  std::set<std::string> kernels_;
  std::set<std::string> skippedKernels_;
};

reports::Baseline oldBaseline(const std::string& file) {
  if (file == standardStream || !llvm::sys::fs::is_regular_file(file))
    return {};
  const std::string text = readText(file);
  if (llvm::StringRef(text).trim().empty())
    return {};
  llvm::Expected<reports::Baseline> baseline = reports::readBaseline({file, text});
  if (!baseline)
    throw Failure(llvm::toString(baseline.takeError()) + "; delete the file to start afresh");
  return std::move(*baseline);
}

} // namespace

reports::Baseline acceptFindings(const Report& report, const Arguments& arguments,
                                 const Configuration& configuration,
                                 const reports::RenderContext& context) {
  const std::string& file = arguments.writeBaseline;
  const Scope scope(report, arguments, configuration, context);
  reports::Baseline kept = oldBaseline(file);
  std::erase_if(kept.entries,
                [&](const reports::BaselineEntry& entry) { return scope.covers(entry); });
  const std::string text = reports::writeBaseline(report, context, kept);
  writeFile(file, text);
  return llvm::cantFail(reports::readBaseline({file, text}));
}

} // namespace warplint::tools
