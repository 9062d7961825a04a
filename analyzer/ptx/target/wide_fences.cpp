#include "analyzer/ptx/target/wide_fences.h"

#include "analyzer/ptx/lower/followers.h"
#include "analyzer/ptx/lower/regions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::ptx {
namespace {

using Narrowing = std::map<InstructionId, std::string>;

/// Each costs a whole analysis, and advice must not make a check slow.
constexpr std::size_t mostTrials = 3;

std::string withoutQualifiers(std::string_view spelling,
                              std::initializer_list<llvm::StringRef> unwanted) {
  llvm::SmallVector<llvm::StringRef> parts(llvm::split(spelling, '.'));
  llvm::erase_if(parts, [&](llvm::StringRef part) { return llvm::is_contained(unwanted, part); });
  return llvm::join(parts, ".");
}

/// Empty unless the instruction holds a GPU-wide MEMBAR, and has a form that does not.
std::string narrowFormOf(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  if (opcode.spelling == "fence.proxy.async" ||
      opcode.spelling == "fence.proxy.async.shared::cluster")
    return "fence.proxy.async.shared::cta";
  if (opcode.has(Qualifier::Relaxed) || opcode.has(Qualifier::SyncRestrict))
    return "";
  if (instruction.op == Op::MbarrierArrive && opcode.has(Qualifier::WideScope))
    return withoutQualifiers(opcode.spelling, {"release", "cluster"});
  if (instruction.op == Op::ClusterArrive)
    return opcode.has(Qualifier::Aligned) ? "barrier.cluster.arrive.relaxed.aligned"
                                          : "barrier.cluster.arrive.relaxed";
  return "";
}

/// The wide forms order global memory too, for readers that the analysis does not see: tensor
/// copies, other clusters and the host. So one that may follow such work stays as it is. So does a
/// cluster barrier that may follow an access to a peer, which has to land before that peer exits.
class OutsideWork {
public:
  explicit OutsideWork(const Kernel& kernel) : kernel_(kernel) {
    const Regions regions(kernel);
    std::set<InstructionId> plain;
    for (const GlobalAccess& access : regions.accesses())
      if (isPlainMemory(kernel.at(access.site).op) && (access.writes() || access.isStrong))
        plain.insert(access.site);
    afterPlain_ = findFollowers(kernel, [&](InstructionId id) { return plain.contains(id); });
    afterBulk_ = findFollowers(kernel, [&](InstructionId id) {
      return llvm::is_contained({Op::BulkWait, Op::TensormapReplace, Op::TensormapPublish},
                                kernel.at(id).op);
    });
    afterRemote_ = findFollowers(kernel, [&](InstructionId id) {
      const Opcode& opcode = *kernel.at(id).opcode;
      return opcode.op == Op::Mapa || opcode.space == Space::SharedCluster;
    });
  }

  bool mayPrecede(InstructionId id) const {
    const Op op = kernel_.at(id).op;
    return afterPlain_[id] || (afterBulk_[id] && op != Op::ProxyFence) ||
           (afterRemote_[id] && op == Op::ClusterArrive);
  }

private:
  const Kernel& kernel_;
  std::vector<bool> afterPlain_;
  std::vector<bool> afterBulk_;
  std::vector<bool> afterRemote_;
};

/// Copies of one statement, unrolled or inlined, can only be changed together.
bool areCopies(const Kernel& kernel, InstructionId one, InstructionId other) {
  const std::vector<SourcePosition> frames = kernel.module.framesOf(kernel.at(one));
  return kernel.at(one).opcode == kernel.at(other).opcode &&
         (kernel.at(one).range == kernel.at(other).range ||
          (!frames.empty() && frames == kernel.module.framesOf(kernel.at(other))));
}

std::vector<Narrowing> findCandidates(const Kernel& kernel, bool isInCluster) {
  std::vector<Narrowing> candidates;
  for (const InstructionId id : kernel.checked()) {
    std::string narrow = narrowFormOf(kernel.at(id));
    // Code that speaks to a cluster is meant for one, whatever a run with one CTA shows.
    if (narrow.empty() || (!isInCluster && kernel.at(id).opcode->spelling != "fence.proxy.async"))
      continue;
    const auto known = llvm::find_if(candidates, [&](const Narrowing& candidate) {
      return areCopies(kernel, candidate.begin()->first, id);
    });
    (known == candidates.end() ? candidates.emplace_back() : *known)[id] = std::move(narrow);
  }
  if (candidates.empty())
    return {};
  const OutsideWork work(kernel);
  llvm::erase_if(candidates, [&](const Narrowing& candidate) {
    return llvm::any_of(candidate, [&](const auto& entry) { return work.mayPrecede(entry.first); });
  });
  return candidates;
}

using HazardKey = std::tuple<sync::Fault, sync::Pattern, sync::SiteId, sync::SiteId>;

std::set<HazardKey> keysOf(const exec::KernelAnalysis& analysis) {
  std::set<HazardKey> keys;
  for (const exec::WitnessedHazard& found : analysis.hazards)
    keys.emplace(found.hazard.fault, found.hazard.pattern, found.hazard.at.site,
                 found.hazard.other ? found.hazard.other->site : sync::noSite);
  return keys;
}

class Trials {
public:
  Trials(const Kernel& kernel, StrictCheck check) : kernel_(kernel), check_(check) {}

  /// Whether the kernel keeps to the ISA's letter as well as it did before.
  bool pass(const Narrowing& narrowing) {
    InlinedKernel variant = kernel_.inlined;
    std::deque<Opcode> opcodes;
    for (const auto& [id, spelling] : narrowing)
      variant.function.instructions[id].opcode = &opcodes.emplace_back(decodeOpcode(spelling));
    const exec::KernelAnalysis analysis = check_(std::move(variant));
    return analysis.status == KernelStatus::Checked &&
           (analysis.hazards.empty() || std::ranges::includes(before(), keysOf(analysis)));
  }

private:
  const std::set<HazardKey>& before() {
    return before_ ? *before_ : before_.emplace(keysOf(check_(kernel_.inlined)));
  }

  const Kernel& kernel_;
  StrictCheck check_;
  std::optional<std::set<HazardKey>> before_;
};

} // namespace

Narrowing findWideFences(const Kernel& kernel, const exec::KernelAnalysis& verdict,
                         StrictCheck check) {
  const auto isDoubt = [](const exec::Assumption& assumption) {
    return assumption.kind == "cluster-shape" || assumption.kind == "global-unchecked";
  };
  const auto isAlarm = [](const exec::WitnessedHazard& found) {
    return found.hazard.level() != sync::Level::Strict;
  };
  if (verdict.status != KernelStatus::Checked || llvm::any_of(verdict.hazards, isAlarm) ||
      llvm::any_of(verdict.assumptions, isDoubt))
    return {};
  std::vector<Narrowing> candidates = findCandidates(kernel, verdict.cluster.count() > 1);
  candidates.resize(std::min(candidates.size(), mostTrials));
  Trials trials(kernel, check);
  Narrowing accepted;
  for (Narrowing& candidate : candidates) {
    candidate.insert(accepted.begin(), accepted.end());
    if (trials.pass(candidate))
      accepted = std::move(candidate);
  }
  return accepted;
}

} // namespace warplint::ptx
