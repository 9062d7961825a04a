#include "tools/check/host_launches.h"

#include "core/paths.h"
#include "driver/fingerprint.h"
#include "reports/escape.h"
#include "tools/launch/host_probe.h"
#include "tools/launch/launch_sites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <set>

namespace warplint::tools {
namespace {

using llvm::StringRef;

/// A probe takes about twice as long as the PTX.
constexpr int patience = 8;
constexpr std::chrono::seconds leastLimit{30};

bool restsOnAGuess(const Kernel& kernel) {
  return kernel.status == KernelStatus::Partial ||
         llvm::any_of(kernel.assumptions, [](const Assumption& assumption) {
           return assumption.kind == "block-shape" || assumption.kind == "cluster-shape";
         });
}

/// The kernels whose result the launch could change.
std::set<std::size_t> kernelsInDoubt(const Report& report) {
  std::set<std::size_t> kernels;
  for (const auto& [index, kernel] : llvm::enumerate(report.kernels))
    if (restsOnAGuess(kernel))
      kernels.insert(index);
  for (const Finding& finding : report.findings)
    if (finding.severity != Severity::Note)
      kernels.insert(finding.kernels.begin(), finding.kernels.end());
  return kernels;
}

/// Whether `text` has `name` before a launch's brackets, or anywhere beside a launch call.
bool mayLaunch(StringRef text, StringRef name) {
  const bool hasCall = text.contains("cudaLaunch");
  for (std::size_t at = text.find(name); at != StringRef::npos; at = text.find(name, at + 1))
    if ((at == 0 || !llvm::isAlnum(text[at - 1])) &&
        (hasCall || text.substr(at + name.size()).ltrim().starts_with("<<<")))
      return true;
  return false;
}

class SiteFinder {
public:
  SiteFinder(const CompiledCuda& unit, Session& session, InputResult& outcome)
      : unit_(unit), session_(session), outcome_(outcome) {}

  void probe(const CudaCompiler& compiler, const PlannedInput& input, Unit which) {
    const HostText text =
        scanHostText(which == Unit::Same ? unit_.compilation.filesRead : compiler.includedFiles());
    if (!text.mayLaunch)
      return;
    const NvccCommand& command = compiler.command();
    try {
      const std::string dump =
          dumpOf(compiler, text, which == Unit::Same ? unit_.compilation.stubs : "");
      for (LaunchSite& site : readLaunchSites(dump, unit_.declarations, which)) {
        if (!site.position.file.empty())
          site.position.file = absolutePath(site.position.file, command.folder);
        // nvcc has rewritten the line by the time that GCC counts its columns.
        site.position.column = 1;
        sites_.push_back(std::move(site));
      }
    } catch (const ProbeFailure& failure) {
      outcome_.messages += reports::printable(input.path +
                                              ": note: launches are inferred, since they could not "
                                              "be read from the host code: " +
                                              failure.what()) +
                           "\n";
    }
  }

  /// A template is instantiated where it is launched, and so is checked there.
  void probeOtherFiles(const Report& guessed, const std::set<std::size_t>& inDoubt) {
    std::set<std::string> names;
    for (const std::size_t index : inDoubt)
      if (const std::string& name = guessed.kernels[index].name; !StringRef(name).contains('<'))
        names.insert(driver::familyName(name));
    for (const PlannedInput* other : session_.cudaInputs) {
      if (names.empty() || other->compile->source == unit_.input.compile->source)
        continue;
      const auto source = session_.sources.find(other->compile->source, other->path);
      const auto isLaunchedThere = [&](const std::string& name) {
        return mayLaunch(source->text(), name) && !defines(source->text(), name);
      };
      if (source && llvm::any_of(names, isLaunchedThere))
        probe(CudaCompiler(*other->compile, unit_.compiler.architecture()), *other, Unit::Other);
    }
  }

  std::vector<LaunchSite> sites() && { return distinctSites(std::move(sites_)); }

private:
  /// The first entry lists the files that the host code reads, and the second is keyed by them.
  std::string dumpOf(const CudaCompiler& compiler, const HostText& text, const std::string& stubs) {
    const NvccCommand& command = compiler.command();
    std::vector<std::string> key{command.program, command.folder, compiler.architecture(),
                                 text.digest};
    llvm::append_range(key, command.flags);
    std::optional<Probe> made;
    const auto probe = [&]() -> const Probe& {
      const auto limit = std::chrono::ceil<std::chrono::seconds>(patience * unit_.compilation.time);
      return made ? *made
                  : made.emplace(probeHost(compiler, text, stubs, std::max(leastLimit, limit)));
    };
    const std::string list =
        session_.cache.text(key, [&] { return llvm::join(probe().files, "\n"); });
    std::vector<std::string> files;
    for (const StringRef file : llvm::split(list, '\n'))
      files.push_back(file.str());
    key.push_back(scanHostText(files).digest);
    return session_.cache.text(key, [&] { return probe().dump; });
  }

  /// A folder of samples may have a `kernel` in every file, and each launches its own.
  static bool defines(StringRef text, StringRef name) {
    for (const StringRef rest : llvm::drop_begin(llvm::split(text, "__global__")))
      if (const std::size_t end = rest.find_first_of(";{");
          end != StringRef::npos && rest[end] == '{' &&
          rest.take_front(end).contains(" " + name.str() + "("))
        return true;
    return false;
  }

  const CompiledCuda& unit_;
  Session& session_;
  InputResult& outcome_;
  std::vector<LaunchSite> sites_;
};

} // namespace

std::vector<LaunchSite> findLaunchSites(const CompiledCuda& unit, const Report& guessed,
                                        Session& session, InputResult& outcome) {
  const std::set<std::size_t> inDoubt = kernelsInDoubt(guessed);
  SiteFinder finder(unit, session, outcome);
  // Nothing in a kernel need tell that it is launched early.
  if (!inDoubt.empty() ||
      (!guessed.kernels.empty() && asksForDependentLaunch(unit.compilation.filesRead)))
    finder.probe(unit.compiler, unit.input, Unit::Same);
  finder.probeOtherFiles(guessed, inDoubt);
  return std::move(finder).sites();
}

void noteExcluded(const Report& guessed, Report& known) {
  for (const Finding& finding : guessed.findings)
    for (const std::size_t kernel : finding.kernels) {
      const bool isLeft = llvm::any_of(known.findings, [&](const Finding& other) {
        return other.rule == finding.rule && llvm::is_contained(other.kernels, kernel);
      });
      if (!isLeft && kernel < known.kernels.size())
        known.kernels[kernel].assumptions.push_back(
            {"launch-site",
             "no launch but those of the host code is made; at another, " + finding.message + " [" +
                 finding.rule + "]",
             finding.location});
    }
}

} // namespace warplint::tools
