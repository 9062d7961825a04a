#include "driver/launches.h"

#include "analyzer/exec/kernel_selection.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>

namespace warplint::driver {
namespace {

using SitesByKernel = std::map<std::string, std::vector<LaunchSite>>;

/// What the user states takes the place of what the host code says against it.
SitesByKernel sitesToCheck(const Options& options) {
  SitesByKernel sites;
  for (LaunchSite site : options.launchSites) {
    const Launch stated = exec::launchFor(site.symbol, options);
    if (!exec::isSelected(site.symbol, options) ||
        (stated.threads && stated.threads != site.launch.threads) ||
        (stated.cluster && site.launch.cluster && stated.cluster != site.launch.cluster))
      continue;
    if (!stated.params.empty() || stated.grid)
      site.launch = {.threads = site.launch.threads,
                     .cluster = site.launch.cluster,
                     .tensorMapBytes = site.launch.tensorMapBytes,
                     .dependent = site.launch.dependent};
    site.launch.paramNames = stated.paramNames;
    sites[site.symbol].push_back(std::move(site));
  }
  return sites;
}

std::string toText(const Dim3& shape) {
  return std::to_string(shape.x) + (shape.y * shape.z > 1 ? "x" + std::to_string(shape.y) : "") +
         (shape.z > 1 ? "x" + std::to_string(shape.z) : "");
}

std::vector<std::string> shapePhrases(const Launch& launch) {
  std::vector<std::string> phrases;
  if (launch.threads)
    phrases.push_back(toText(*launch.threads) + " threads");
  if (launch.cluster && launch.cluster->count() > 1)
    phrases.push_back("clusters of " + toText(*launch.cluster));
  if (launch.sharedBytes)
    phrases.push_back(std::to_string(*launch.sharedBytes) + " bytes of dynamic shared memory");
  if (launch.dependent)
    phrases.emplace_back("programmatic stream serialization");
  return phrases;
}

std::string launchedWith(const std::vector<std::string>& phrases) {
  return phrases.empty() ? "" : " with " + llvm::join(phrases, ", ");
}

} // namespace

LaunchAnalyses
analyzeLaunches(const Options& options,
                llvm::function_ref<std::vector<exec::KernelAnalysis>(const Options&)> analyze) {
  const SitesByKernel sites = sitesToCheck(options);
  LaunchAnalyses result;
  std::map<std::string, std::size_t> indices;
  for (std::size_t round = 0;; ++round) {
    Options narrowed = options;
    std::vector<std::string> globs;
    for (const auto& [symbol, ofKernel] : sites)
      if (round < ofKernel.size()) {
        globs.push_back(exec::globFor(symbol));
        narrowed.kernelLaunches.push_back({globs.back(), ofKernel[round].launch});
      }
    if (round > 0 && globs.empty())
      return result;
    if (round > 0)
      narrowed.kernelGlobs = std::move(globs);
    for (exec::KernelAnalysis& analysis : analyze(narrowed)) {
      const auto found = sites.find(analysis.symbol);
      const bool hasSite = found != sites.end() && round < found->second.size();
      if (round == 0)
        indices[analysis.symbol] = result.analyses.size();
      else if (!hasSite)
        continue;
      result.origins.push_back({indices.at(analysis.symbol),
                                hasSite ? std::optional(found->second[round]) : std::nullopt});
      result.analyses.push_back(std::move(analysis));
    }
  }
}

void noteLaunch(const LaunchSite& site, Kernel& kernel) {
  const Launch& launch = site.launch;
  std::vector<std::string> phrases = shapePhrases(launch);
  if (launch.grid)
    phrases.push_back("a grid of " + toText(*launch.grid));
  for (const PinnedParam& pin : launch.params) {
    const auto named = llvm::find_if(launch.paramNames, [&](const ParamName& parameter) {
      return std::to_string(parameter.position) == pin.name && parameter.offset == pin.offset;
    });
    phrases.push_back((named == launch.paramNames.end()
                           ? "param_" + pin.name + "@" + std::to_string(pin.offset)
                           : named->name) +
                      " == " + std::to_string(pin.value));
  }
  llvm::append_range(phrases, launch.assumptions);
  const SourcePosition& at = site.position;
  kernel.assumptions.push_back(
      {"launch-site", "the host code launches it" + launchedWith(phrases),
       at.file.empty() ? std::nullopt
                       : std::optional(Location{at.file, at.line, at.column, at.line, at.column})});
}

void addLaunch(Kernel other, Kernel& kernel) {
  if (kernel.status == KernelStatus::Checked && other.status != KernelStatus::Checked) {
    kernel.status = KernelStatus::Partial;
    kernel.reason = std::move(other.reason);
  } else if (kernel.status == KernelStatus::Skipped && other.status != KernelStatus::Skipped) {
    kernel.status = KernelStatus::Partial;
  }
  for (Assumption& assumption : other.assumptions)
    if (llvm::none_of(kernel.assumptions, [&](const Assumption& known) {
          return known.message == assumption.message && known.location == assumption.location;
        }))
      kernel.assumptions.push_back(std::move(assumption));

  Exploration& all = kernel.exploration;
  Exploration& more = other.exploration;
  if (!llvm::is_contained(llvm::split(all.launch, "; "), more.launch))
    all.launch += "; " + more.launch;
  llvm::append_range(all.runs, more.runs);
  llvm::append_range(all.setAside, more.setAside);
  std::erase_if(all.unreached,
                [&](const Location& code) { return !llvm::is_contained(more.unreached, code); });
  all.eventsRun = std::max(all.eventsRun, more.eventsRun);
}

Related launchNote(const LaunchSite& site, const Location& finding) {
  return {"the kernel is launched here" + launchedWith(shapePhrases(site.launch)), finding,
          site.position};
}

} // namespace warplint::driver
