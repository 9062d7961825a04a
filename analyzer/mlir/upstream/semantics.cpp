#include "analyzer/mlir/upstream/semantics.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/unknowns.h"

#include <llvm/Support/xxhash.h>

namespace warplint::ir {
namespace {

std::string shapeText(const Dim3& shape) {
  return std::to_string(shape.x) + "x" + std::to_string(shape.y) + "x" + std::to_string(shape.z);
}

bool isAddressType(mlir::Type type) {
  return mlir::isa<mlir::BaseMemRefType>(type) ||
         llvm::StringRef(textOf(type)).starts_with("!llvm.ptr");
}

/// Operations of the NVIDIA dialects that neither touch shared memory nor order anything.
bool isHarmless(llvm::StringRef name) {
  static constexpr llvm::StringRef starts[] = {"nvvm.read.ptx.sreg.",
                                               "nvvm.mma.",
                                               "nvvm.convert.",
                                               "nvvm.dot.",
                                               "nvvm.prefetch",
                                               "nvvm.setmaxregister",
                                               "nvvm.nanosleep",
                                               "nvvm.pmevent",
                                               "nvvm.prmt",
                                               "nvvm.rcp",
                                               "nvvm.griddepcontrol",
                                               "nvvm.wmma.mma",
                                               "nvvm.breakpoint",
                                               "nvvm.match.sync",
                                               "nvgpu.mma.",
                                               "nvgpu.rcp",
                                               "nvgpu.tma.prefetch",
                                               "nvgpu.tma.fence",
                                               "nvgpu.warpgroup.mma.init",
                                               "nvvm.fence.proxy.acquire",
                                               "nvvm.fence.proxy.release",
                                               "nvvm.cp.async.bulk.prefetch",
                                               "nvvm.cp.async.bulk.tensor.prefetch"};
  return llvm::any_of(starts, [&](llvm::StringRef start) { return name.starts_with(start); });
}

/// Each result is a hash of the operation and its operands, so that equal data stays equal.
Behaviour hashing(mlir::Operation* op) {
  std::string text = op->getName().getStringRef().str();
  llvm::raw_string_ostream(text) << op->getAttrDictionary();
  const std::uint64_t seed = llvm::xxh3_64bits(text);
  const bool commutes = op->hasTrait<mlir::OpTrait::IsCommutative>();
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [=](Context& context) {
    for (const mlir::OpResult result : op->getResults())
      context.compute(result.getResultNumber(), [&](unsigned lane) {
        std::uint64_t hash = 0;
        Origins origins;
        for (const mlir::Value operand : operands) {
          hash = (commutes ? hash : exec::scramble(hash)) +
                 exec::scramble(context[operand][lane].bits);
          origins |= context[operand][lane].origins.chosen();
        }
        return dataValue(context, result.getType(), hash ^ (seed + result.getResultNumber()),
                         origins);
      });
    return Flow::Next;
  });
}

} // namespace

UpstreamSemantics::UpstreamSemantics(const Module& module, mlir::Operation* kernel,
                                     const Options& options)
    : Semantics(module, kernel), launch_(exec::launchFor(kernelName(kernel), options)),
      shape_(launchShapeOf(module, kernel, launch_)) {
  llvm::SmallVector<mlir::Value> pending;
  for (mlir::Operation* op : flow.operations())
    llvm::copy_if(op->getOperands(), std::back_inserter(pending),
                  [](mlir::Value value) { return isSharedType(value.getType()); });
  while (!pending.empty()) {
    const mlir::Value value = pending.pop_back_val();
    if (!shared_.insert(value).second)
      continue;
    llvm::append_range(pending, flow.targetsOf(value));
    for (mlir::Operation* user : value.getUsers())
      if (!isControlFlow(kindOf(user)) && !user->getName().getStringRef().ends_with("load"))
        llvm::copy_if(user->getResults(), std::back_inserter(pending),
                      [](mlir::Value result) { return isAddressType(result.getType()); });
  }
}

Behaviour UpstreamSemantics::behaviourOf(mlir::Operation* op) {
  if (!shape_.isPossible())
    return event({}, [](Context& context) {
      return context.giveUp("launch", "no GPU can launch a block or cluster of this size");
    });
  for (const auto part : {arithmeticBehaviour, exchange, memrefView, pointer, barrier, fence,
                          groupOperation, mbarrier})
    if (Answer answer = part(op))
      return std::move(*answer);
  if (Answer answer = identity(op))
    return std::move(*answer);
  using Self = UpstreamSemantics;
  for (const auto part :
       {&Self::allocation, &Self::plainAccess, &Self::vectorAccess, &Self::matrixAccess,
        &Self::asyncCopy, &Self::bulkCopy, &Self::warpgroupOperation})
    if (Answer answer = (this->*part)(op))
      return std::move(*answer);
  return unknownBehaviour(op);
}

Behaviour UpstreamSemantics::unknownBehaviour(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "nvvm.exit" || name == "llvm.unreachable") {
    Behaviour exit = computation({}, [](Context&) { return Flow::Exit; });
    exit.role = Behaviour::Role::Check;
    return exit;
  }
  if (op->getNumSuccessors() > 0)
    return unknownBranch();
  bool matters = false;
  op->walk([&](mlir::Operation* inner) {
    const llvm::StringRef innerName = inner->getName().getStringRef();
    const bool isNvidia = innerName.starts_with("nvvm.") || innerName.starts_with("nvgpu.");
    const bool takesBuffer = llvm::any_of(inner->getOperands(), [&](mlir::Value operand) {
      return mayBeShared(operand) || isSharedType(operand.getType());
    });
    const bool isInert = innerName == "memref.dealloc" || innerName == "memref.prefetch" ||
                         isHarmless(innerName) ||
                         (innerName == "nvgpu.warpgroup.mma.store" && !takesBuffer);
    const bool hidesCode =
        inner != op && (innerName == "gpu.barrier" || kindOf(inner) == OpKind::Call);
    matters |=
        hidesCode || (!isInert && (isNvidia || takesBuffer || mayBypassTheCompiler(module, inner)));
  });
  return matters ? notModelled(op) : hashing(op);
}

Behaviour UpstreamSemantics::behaviourOf(mlir::Value argument) {
  // A `gpu.launch` captures values of the host function, and names its ids as arguments.
  mlir::Operation* definition = argument.getDefiningOp();
  if (definition && definition->getNumOperands() == 0 && definition->getNumResults() == 1 &&
      (kindOf(definition) == OpKind::Constant || isSharedType(argument.getType()) ||
       definition->hasTrait<mlir::OpTrait::ConstantLike>()))
    return behaviourOf(definition);
  const auto parameter = mlir::dyn_cast<mlir::BlockArgument>(argument);
  if (parameter && parameter.getOwner()->getParentOp() == kernel &&
      kindOf(kernel) != OpKind::Function && argument.getType().isIndex()) {
    static constexpr llvm::StringRef quantities[] = {"ctaid", "tid",       "nctaid",
                                                     "ntid",  "clusterid", "nclusterid"};
    return identity(quantities[parameter.getArgNumber() / 3 % std::size(quantities)],
                    parameter.getArgNumber() % 3);
  }
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(argument.getType());
  if (!memref || !isSharedType(memref) || !memref.hasStaticShape())
    return kernelArgument(module, argument, launch_);
  return buffer(argument.getAsOpaquePointer(), module.nameOf(argument), viewOf(memref));
}

Agents UpstreamSemantics::agents() const {
  const sync::Config shape = machineShape();
  return {shape.ctas, shape.warpsPerCta(), shape.warpsPerCta()};
}

sync::Config UpstreamSemantics::machineShape() const {
  if (!shape_.isPossible())
    return {};
  return {.ctas = static_cast<unsigned>(shape_.cluster.count()),
          .threadsPerCta = static_cast<unsigned>(shape_.threads.count())};
}

void UpstreamSemantics::startRun(const Run& run) {
  contents_ = {};
  // The trials have all been run by now.
  if (run.machine.config.checkOrder && !std::exchange(hasCopySizes_, true))
    copySizes_.solve();
}

void UpstreamSemantics::endRun(const Run& run) {
  for (const sync::PhaseLedger& ledger : run.machine.mbarriers.ledgers())
    if (!hasCopySizes_)
      copySizes_.notePhase(ledger);
}

void UpstreamSemantics::review(std::vector<sync::Hazard>& hazards) const {
  // Where every thread runs one `mbarrier.init`, they all write the same.
  llvm::erase_if(hazards, [](const sync::Hazard& hazard) {
    return hazard.other && hazard.at.action == sync::Action::Init &&
           hazard.at.site == hazard.other->site &&
           hazard.at.trips.counts == hazard.other->trips.counts;
  });
  for (sync::Hazard& hazard : hazards)
    if (shape_.isAssumed())
      hazard.guesses.push_back("a block of " + shapeText(shape_.threads) +
                               " threads; give the real size with --threads");
}

void UpstreamSemantics::describe(exec::KernelAnalysis& analysis) const {
  analysis.threads = shape_.threads;
  analysis.cluster = shape_.cluster;
  analysis.launch =
      shapeText(shape_.threads) + " threads (" + std::string(shape_.threadsFrom) + ")";
  if (shape_.cluster.count() > 1)
    analysis.launch += ", cluster " + shapeText(shape_.cluster);
}

} // namespace warplint::ir
