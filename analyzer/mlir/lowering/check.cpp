#include "analyzer/mlir/lowering/check.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/lowering/compile.h"
#include "analyzer/mlir/lowering/isolation.h"
#include "analyzer/mlir/lowering/launch.h"
#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/structure/call_graph.h"
#include "analyzer/ptx/analyze.h"
#include "core/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint::ir {
namespace {

using llvm::StringRef;

/// Leads from the PTX of an isolated kernel back to the input.
class Origins {
public:
  Origins(const Module& module, const IsolatedKernel& isolated, const SourceText& ptx)
      : module_(module), isolated_(isolated) {
    for (unsigned number = 1; number <= ptx.lineCount(); ++number) {
      StringRef rest = StringRef(ptx.line(number)).ltrim();
      const auto readNumber = [&](unsigned& value) {
        rest = rest.ltrim();
        return !rest.consumeInteger(10, value);
      };
      unsigned file = 0;
      unsigned line = 0;
      // Inline assembly may have directives of its own, for other files.
      if (rest.consume_front(".loc") && readNumber(file) && readNumber(line) && file == 1 &&
          line > 0)
        lines_[ptx.lineStart(number)] = line;
    }
  }

  mlir::Operation* operationAt(std::size_t offset) const {
    const auto next = lines_.upper_bound(offset);
    return operationOnLine(isolated_, next == lines_.begin() ? 0 : std::prev(next)->second);
  }
  exec::Site siteAt(ByteRange range) const { return module_.siteOf(operationAt(range.begin)); }

  /// The kernel's own, for a line that is not known.
  static mlir::Operation* operationOnLine(const IsolatedKernel& isolated, unsigned line) {
    return isolated.operations[line > 0 && line <= isolated.operations.size() ? line - 1 : 0];
  }

  std::string nameOfVariable(const std::string& name) const {
    const auto origin = isolated_.variables.lookup(name);
    if (!origin)
      return llvm::StringSwitch<std::string>(name)
          .StartsWith("__dynamic_shmem", "dynamic shared memory")
          .StartsWith("__wg_", "scratch of gpu.all_reduce")
          .Default(name);
    if (const auto value = llvm::dyn_cast<mlir::Value>(origin))
      return module_.nameOf(value);
    return "@" + symbolOf(llvm::cast<mlir::Operation*>(origin)).str();
  }

private:
  const Module& module_;
  const IsolatedKernel& isolated_;
  /// By the offset of each `.loc`.
  std::map<std::size_t, unsigned> lines_;
};

/// The user names an argument as the input does, with or without its `%`, or by its position there.
std::vector<PinnedParam> byPosition(const Module& module, const IsolatedKernel& isolated,
                                    llvm::ArrayRef<PinnedParam> pins) {
  std::vector<PinnedParam> moved;
  for (const PinnedParam& pin : pins)
    for (const auto& [value, position] : isolated.parameters) {
      const std::string name = module.nameOf(value);
      const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
      const bool isOwn =
          argument && argument.getOwner()->getParentOp() == isolated.operations.front();
      const bool matches = pin.name == name || "%" + pin.name == name ||
                           (isOwn && pin.name == std::to_string(argument.getArgNumber()));
      if (matches && !llvm::isa<mlir::BaseMemRefType>(value.getType()))
        moved.push_back({std::to_string(position), pin.offset, pin.value});
    }
  return moved;
}

std::vector<ParamName> namesOf(const Module& module, const IsolatedKernel& isolated) {
  std::vector<ParamName> names;
  for (const auto& [value, first] : isolated.parameters) {
    const std::string name = StringRef(module.nameOf(value)).ltrim('%').str();
    const auto memref = llvm::dyn_cast<mlir::MemRefType>(value.getType());
    unsigned position = first + (memref ? 1 : 0);
    names.push_back({position++, 0, name});
    if (!memref)
      continue;
    names.push_back({position++, 0, name + "_offset"});
    for (const char* field : {"_size", "_stride"})
      for (std::int64_t dimension = 0; dimension < memref.getRank(); ++dimension)
        names.push_back({position++, 0, name + field + std::to_string(dimension)});
  }
  return names;
}

Options optionsForPtx(const Module& module, const IsolatedKernel& isolated, const Launch& stated,
                      const Options& options) {
  Options ptx{.launch = exec::launchFor(kernelName(isolated.operations.front()), options),
              .strict = options.strict};
  Launch& launch = ptx.launch;
  launch.params = byPosition(module, isolated, launch.params);
  launch.observedParams = byPosition(module, isolated, launch.observedParams);
  launch.paramNames = namesOf(module, isolated);
  if (!isolated.tensorMapBytes.empty())
    launch.tensorMapBytes = isolated.tensorMapBytes;
  if (stated.grid)
    launch.grid = stated.grid;
  if (stated.sharedBytes)
    launch.sharedBytes = stated.sharedBytes;
  return ptx;
}

/// The back end picks a target that has the kernel's instructions. Limits are those of the real
/// one.
std::string withTarget(const std::string& ptx, const std::string& target) {
  const auto [before, rest] = StringRef(ptx).split("\n.target ");
  if (target.empty() || rest.empty())
    return ptx;
  return (before + "\n.target " + target + rest.drop_until([](char c) { return c == '\n'; })).str();
}

void skip(const Module& module, mlir::Operation* at, const std::string& cause,
          exec::KernelAnalysis& analysis) {
  analysis.status = KernelStatus::Skipped;
  analysis.gap = {exec::GapCode::NotLowered,
                  "it could not be lowered to PTX: " + cause +
                      "; check the PTX that your own pipeline makes of it",
                  module.siteOf(at).range};
}

void traceGap(const Module& module, const Origins& origins, exec::Gap& gap) {
  mlir::Operation* op = origins.operationAt(gap.range.begin);
  gap.range = module.siteOf(op).range;
  if (gap.code != exec::GapCode::UnknownInstruction)
    return;
  gap.code = exec::GapCode::UnknownOperation;
  if (!op->isRegistered())
    gap.message = "'" + op->getName().getStringRef().str() +
                  "' is not known, and may touch shared memory or synchronise";
}

/// The lanes of a warp that reduces pass their values through shuffles, which order their accesses
/// to the scratch memory by data alone. That is the lowering's own affair.
bool isWithinReduction(const exec::KernelAnalysis& analysis, const sync::Hazard& hazard) {
  if (!hazard.other || hazard.fault == sync::Fault::Deadlock ||
      hazard.at.warp != hazard.other->warp)
    return false;
  const exec::Site& site = analysis.sites.at(hazard.at.site);
  return site.operation == "gpu.all_reduce" &&
         site.range == analysis.sites.at(hazard.other->site).range;
}

void traceBack(const Module& module, const Origins& origins, exec::KernelAnalysis& analysis) {
  if (analysis.gap)
    traceGap(module, origins, *analysis.gap);
  for (auto& [id, site] : analysis.sites) {
    const std::uint32_t warps = site.warps;
    site = origins.siteAt(site.range);
    site.warps = warps;
  }
  for (exec::Assumption& assumption : analysis.assumptions)
    if (assumption.range)
      assumption.range = origins.siteAt(*assumption.range).range;
  llvm::erase_if(analysis.hazards, [&](const exec::WitnessedHazard& found) {
    return isWithinReduction(analysis, found.hazard);
  });
  for (ByteRange& range : analysis.unreached)
    range = origins.siteAt(range).range;
  analysis.unreached.erase(
      llvm::unique(analysis.unreached, [](ByteRange a, ByteRange b) { return a.begin == b.begin; }),
      analysis.unreached.end());
  for (exec::Buffer& buffer : analysis.buffers) {
    const std::string quoted = "'" + buffer.name + "'";
    buffer.name = origins.nameOfVariable(buffer.name);
    for (exec::WitnessedHazard& found : analysis.hazards)
      if (const std::size_t at = found.hazard.detail.find(quoted); at != std::string::npos)
        found.hazard.detail.replace(at + 1, quoted.size() - 2, buffer.name);
  }
}

Compiled compileOrThrow(const IsolatedKernel& isolated, ByteRange kernel) {
  try {
    return compileToPtx(isolated.text);
  } catch (const ProcessError& error) {
    throw exec::ReadError(kernel.begin, error.what());
  }
}

} // namespace

void checkLowered(const Module& module, mlir::Operation* kernel, const Options& options,
                  exec::KernelAnalysis& analysis) {
  if (llvm::none_of(callGraphOf(module, kernel).functions, usesGpu)) {
    analysis.launch = "not run, since it has no operation of a GPU";
    return;
  }
  const Launch stated = statedLaunch(module, kernel);
  const IsolatedKernel isolated = isolate(kernel, stated.threads, stated.cluster);
  if (isolated.obstacle)
    return skip(module, isolated.obstacle, isolated.text, analysis);
  const Compiled compiled = compileOrThrow(isolated, analysis.range);
  if (compiled.ptx.empty())
    return skip(module, Origins::operationOnLine(isolated, compiled.line), compiled.error,
                analysis);

  const std::string target = statedTarget(kernel);
  const SourceText ptx(module.source->name(),
                       withTarget(compiled.ptx, target.empty() ? options.target : target));
  const Origins origins(module, isolated, ptx);
  exec::KernelAnalysis lowered;
  try {
    lowered =
        std::move(ptx::analyze(ptx, optionsForPtx(module, isolated, stated, options)).front());
  } catch (const exec::ReadError& error) {
    return skip(module, origins.operationAt(error.offset()), error.what(), analysis);
  }
  traceBack(module, origins, lowered);
  // The lowering chose these spellings, so advice on them is of no use to the author.
  lowered.wideFences.clear();
  lowered.symbol = std::move(analysis.symbol);
  lowered.range = analysis.range;
  lowered.dump = std::move(analysis.dump);
  lowered.callCycles = std::move(analysis.callCycles);
  analysis = std::move(lowered);
}

} // namespace warplint::ir
