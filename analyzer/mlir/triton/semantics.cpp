#include "analyzer/mlir/triton/semantics.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/unknowns.h"
#include "analyzer/mlir/triton/scratch.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::ir {
namespace {

constexpr unsigned firstWithProxies = 90;
/// On the way to PTX, Triton itself fences a tensor load that overwrites what its own partition has
/// touched; and later, any asynchronous read of what its partition has written.
constexpr llvm::VersionTuple firstToFenceLoads(3, 5);
constexpr llvm::VersionTuple firstToFenceReads(3, 7, 1);
/// A CTA has 16 barriers, and Triton needs one for each partition.
constexpr unsigned mostWorkers = 15;

unsigned numberAfter(llvm::StringRef text, llvm::StringRef prefix) {
  unsigned number = 0;
  return text.consume_front(prefix) && !text.consumeInteger(10, number) ? number : 0;
}

/// The text of an argument's attribute, such as " = 16 : i32} ...", if it has it.
std::optional<llvm::StringRef> argumentAttribute(const Module& module, mlir::Value argument,
                                                 llvm::StringRef name) {
  const llvm::StringRef rest =
      module.source->text().substr(module.argumentNames.lookup(argument).end);
  const llvm::StringRef own = rest.take_until([](char c) { return c == '%' || c == '\n'; });
  const std::size_t found = own.find(name);
  return found == llvm::StringRef::npos ? std::nullopt
                                        : std::optional(own.substr(found + name.size()));
}

/// The version that the options give, else the earliest that the spelling allows if that tells.
/// `--strict` takes no such hint.
llvm::VersionTuple releaseOf(const Module& module, const Options& options) {
  llvm::VersionTuple release;
  const llvm::StringRef stated = llvm::StringRef(options.tritonVersion).take_while([](char c) {
    return c == '.' || llvm::isDigit(c);
  });
  if (!release.tryParse(stated.rtrim('.')))
    return release;
  if (options.strict)
    return {};
  const llvm::StringRef descriptor =
      llvm::StringRef(module.source->slice(module.chunk.range)).split("!tt.tensordesc<").second;
  return !descriptor.empty() && llvm::isDigit(descriptor.front()) ? llvm::VersionTuple(3, 8)
                                                                  : llvm::VersionTuple();
}

bool holdsBuffer(mlir::Type type) {
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(type);
  return opaque && opaque.getTypeData().contains("memdesc");
}

/// Signals an mbarrier, or touches the memory, of another CTA.
bool reachesOtherCtas(mlir::Operation* op, OpKind kind) {
  const bool commitsToPeers =
      kind == OpKind::MmaCommit && llvm::count_if(op->getOperandTypes(), isMemDesc) > 1;
  return kind == OpKind::AsyncSharedStore || commitsToPeers ||
         llvm::any_of(op->getAttrs(), [](const mlir::NamedAttribute& attribute) {
           const llvm::StringRef name = attribute.getName();
           return (name.starts_with("multicast") && integerOf(attribute.getValue()) != 0) ||
                  name == "fromCTA";
         });
}

/// Whether `roles` has the buffers that an operation of this kind acts on.
bool isComplete(OpKind kind, const Roles& roles) {
  const bool reads = !roles.sources.empty();
  const bool writes = static_cast<bool>(roles.destination);
  if (kind >= OpKind::AsyncCopyArrive && kind != OpKind::TmaStoreWait &&
      kind != OpKind::WarpGroupDotWait && kind <= OpKind::WaitBarrier)
    return !roles.barriers.empty();
  switch (kind) {
  case OpKind::LocalLoad:
  case OpKind::LocalGather:
  case OpKind::TmemLoad:
  case OpKind::TmaStore: return reads;
  case OpKind::TmaLoad:
  case OpKind::TryCancel: return writes && !roles.barriers.empty();
  case OpKind::Dot:
  case OpKind::WarpGroupDot: return true;
  default: return writes || kind < OpKind::LocalLoad || kind > OpKind::TryCancel;
  }
}

/// The registers that a plain access loads or stores.
mlir::Type registersOf(const Module& module, mlir::Operation* op) {
  const OpKind kind = kindOf(op);
  if (kind == OpKind::LocalLoad)
    return op->getNumResults() > 0 ? op->getResult(0).getType() : nullptr;
  if (kind == OpKind::AsyncCopy)
    return op->getOperand(0).getType();
  const mlir::Value stored = rolesOf(module, op).stored;
  return stored ? stored.getType() : nullptr;
}

} // namespace

TritonSemantics::TritonSemantics(const Module& module, mlir::Operation* kernel, IrStage stage,
                                 const Options& options)
    : Semantics(module, kernel), isExplicit_(stage == IrStage::Explicit), isStrict_(options.strict),
      launch_(exec::launchFor(symbolOf(kernel), options)), release_(releaseOf(module, options)) {
  const auto target =
      mlir::dyn_cast_if_present<mlir::StringAttr>(moduleAttribute(kernel, "ttg.target"));
  capability_ =
      target ? numberAfter(target.getValue(), "cuda:") : numberAfter(options.target, "sm_");
  for (mlir::Operation* op : flow.operations()) {
    if (flow.kindOf(op) == OpKind::WarpSpecialize)
      workers_ = std::max<std::size_t>(workers_, partitionsOf(op).size());
    hasMbarriers_ |= flow.kindOf(op) == OpKind::InitBarrier;
    hasOffsets_ |= op->hasAttr("allocation.offset");
  }
  workers_ = std::min(workers_, mostWorkers);
}

Behaviour TritonSemantics::behaviourOf(mlir::Operation* op) {
  const OpKind kind = flow.kindOf(op);
  if (kind == OpKind::Unknown || mayBypassTheCompiler(op))
    return unknownBehaviour(op);
  if (kind < OpKind::ConvertLayout)
    return scalarBehaviour(op);
  if (kind < OpKind::LocalAlloc)
    return scratchBehaviour(op);
  if (reachesOtherCtas(op, kind))
    return event({}, [op](Context& context) {
      return context.giveUp(
          "cluster", "'" + op->getName().getStringRef().str() +
                         "' reaches into other CTAs, which only the kernel's PTX shows in full");
    });
  const Roles roles = rolesOf(module, op);
  if (!isComplete(kind, roles))
    return notModelled(op, "unknown-operation", "has operands that are not understood");
  switch (kind) {
  case OpKind::LocalAlloc:
  case OpKind::TmemAlloc: return allocation(op);
  case OpKind::LocalDealloc: return {};
  case OpKind::AsyncCopy: return asyncCopy(roles);
  case OpKind::TryCancel:
  case OpKind::TmaLoad: return tensorLoad(roles);
  case OpKind::TmaStore: return tensorStore(roles);
  case OpKind::Dot:
  case OpKind::WarpGroupDot: return dot(op, roles);
  case OpKind::Mma:
  case OpKind::TmemCopy: return tensorCoreOperation(op, roles);
  case OpKind::AsyncCommit:
  case OpKind::AsyncWait:
  case OpKind::TmaStoreWait:
  case OpKind::WarpGroupDotWait: return groupOperation(op);
  default: break;
  }
  if (kind < OpKind::LocalLoad)
    return viewBehaviour(op);
  if (kind < OpKind::Barrier)
    return plainAccess(op, roles);
  if (kind >= OpKind::GlobalScratch)
    return tensorMapOperation(op);
  return roles.barriers.empty() || kind == OpKind::MmaCommit ? synchronisation(op, roles)
                                                             : mbarrierOperation(op, roles);
}

Behaviour TritonSemantics::unknownBehaviour(mlir::Operation* op) {
  bool touchesBuffer = mayBypassTheCompiler(op);
  op->walk([&](mlir::Operation* inner) {
    const OpKind kind = kindOf(inner);
    touchesBuffer |= llvm::any_of(inner->getOperandTypes(), holdsBuffer) ||
                     (kind >= OpKind::LocalAlloc && kind != OpKind::Dot && inner != op) ||
                     (kind == OpKind::Call && inner != op) || inner->getNumSuccessors() > 0;
  });
  if (op->getNumSuccessors() > 0)
    return unknownBranch();
  return touchesBuffer ? notModelled(op) : scalarBehaviour(op);
}

Behaviour TritonSemantics::scalarBehaviour(mlir::Operation* op) {
  if (std::optional<Behaviour> arithmetic = arithmeticBehaviour(op))
    return std::move(*arithmetic);
  if (llvm::all_of(op->getResultTypes(), llvm::IsaPred<mlir::TensorType, mlir::FloatType>))
    return {};
  const llvm::StringRef name = op->getName().getStringRef();
  const mlir::Value first = op->getNumOperands() > 0 ? op->getOperand(0) : nullptr;
  const auto& words = module.textOf(op)->words;
  if (name == "tt.get_program_id" || name == "tt.get_num_programs") {
    const auto axis = static_cast<unsigned>(words.empty() ? integerAttribute(op, "axis").value_or(0)
                                                          : words[0][0] - 'x') %
                      3;
    const auto read = name == "tt.get_program_id" ? clusterIndex : clusterCount;
    return computation({}, [=](Context& context) { return context.set(0, read(context, axis)); });
  }
  const bool fromScalar = first && !mlir::isa<mlir::TensorType, mlir::FloatType>(first.getType());
  if (fromScalar && (name == "tt.bitcast" || name == "tt.int_to_ptr" || name == "tt.ptr_to_int"))
    return forwarding(op);
  if (name == "ub.poison")
    return {};
  if (const mlir::Type pointee = first ? pointeeOf(first.getType()) : nullptr)
    if (std::optional<Behaviour> behaviour = pointerBehaviour(op, pointee))
      return std::move(*behaviour);
  return computation({}, [op](Context& context) {
    for (const mlir::OpResult value : op->getResults())
      if (isScalarInteger(value.getType()))
        context.set(value.getResultNumber(), opaqueInteger(context, value));
    return Flow::Next;
  });
}

std::optional<Behaviour> TritonSemantics::pointerBehaviour(mlir::Operation* op,
                                                           mlir::Type pointee) {
  const llvm::StringRef name = op->getName().getStringRef();
  const mlir::Value pointer = op->getOperand(0);
  const mlir::Value result = op->getResult(0);
  const mlir::Value operand = op->getNumOperands() > 1 ? op->getOperand(1) : nullptr;
  if (name == "tt.addptr" && operand)
    return computation(
        {pointer, operand}, [=, size = std::max(elementBits(pointee) / 8, 1U)](Context& context) {
          const Scalar base = context.uniform(pointer);
          const Scalar offset = context.uniform(operand);
          const std::uint64_t sum =
              static_cast<std::uint64_t>(base.bits) + boundedProduct(offset.bits, size);
          return context.set(0, {static_cast<std::int64_t>(sum), base.origins | offset.origins});
        });
  if (!isScalarInteger(result.getType()))
    return std::nullopt;
  if (name == "tt.load" && integerAttribute(op, "isVolatile") != 1)
    return computation(pointer, [=](Context& context) {
      return context.set(0, globalInteger(context, result, context.uniform(pointer)));
    });
  // A scheduler of tiles hands them out from a counter, and this block gets them all.
  if (name == "tt.atomic_rmw" && operand && llvm::is_contained(module.textOf(op)->words, "add"))
    return computation({pointer, operand}, [=, this](Context& context) {
      std::int64_t& counter = counters_[context.uniform(pointer).bits];
      const std::int64_t sum = wrapTo(result.getType(), static_cast<std::uint64_t>(counter) +
                                                            context.uniform(operand).bits);
      Scalar before = globalInteger(context, result, context.uniform(pointer));
      before.bits = wrapTo(result.getType(),
                           static_cast<std::uint64_t>(before.bits) + std::exchange(counter, sum));
      return context.set(0, before);
    });
  return std::nullopt;
}

Behaviour TritonSemantics::behaviourOf(mlir::Value argument) {
  if (isMemDesc(argument.getType()))
    return computation({}, [buffer = allocate(argument, nullptr)](Context& context) {
      return context.set(0, buffer.value_or(Scalar()));
    });
  const llvm::StringRef divisibility =
      argumentAttribute(module, argument, "tt.divisibility").value_or("");
  Behaviour behaviour =
      kernelArgument(module, argument, launch_, numberAfter(divisibility.ltrim(" ="), ""));
  // A map that is passed by value needs no fence. One behind a plain pointer does.
  const auto parameter = mlir::dyn_cast<mlir::BlockArgument>(argument);
  if (parameter && pointeeOf(argument.getType()) &&
      !argumentAttribute(module, argument, "tt.nv_tma_desc"))
    behaviour.run = [number = parameter.getArgNumber()](Context& context) {
      return context.set(0, {globalAddress(number) | globalMapBit});
    };
  return behaviour;
}

Agents TritonSemantics::agents() const {
  return {1 + workers_, 1, isExplicit_ ? Crew::explicitSize : 1, sync::laneBit(0)};
}

sync::Config TritonSemantics::machineShape() const {
  return {.threadsPerCta = agents().count * agents().warpsPerAgent * sync::warpSize,
          .warpgroups = false};
}

void TritonSemantics::startRun(const Run&) {
  crews_.assign(agents().count, Crew(agents().warpsPerAgent));
  counters_.clear();
}

bool TritonSemantics::isAddedLater(const sync::Hazard& hazard) const {
  if (isExplicit_ || hazard.fault != sync::Fault::ProxyFence ||
      hazard.other->warp != hazard.at.warp)
    return false;
  if (hazard.at.action != sync::Action::Write)
    return release_ >= firstToFenceReads;
  return release_.empty() ? !isStrict_ : release_ >= firstToFenceLoads;
}

/// Whether each thread may touch, in the second access, only what it touched in the first.
bool TritonSemantics::keepsToOwnElements(const sync::Hazard& hazard) const {
  if (!hazard.other || hazard.pattern != sync::Pattern::Unordered ||
      hazard.at.warp != hazard.other->warp)
    return false;
  mlir::Operation* first = flow.operations()[hazard.other->site];
  mlir::Operation* second = flow.operations()[hazard.at.site];
  const auto bufferOf = [&](mlir::Operation* op) {
    const Roles roles = rolesOf(module, op);
    return roles.destination ? roles.destination : roles.sources.front();
  };
  const mlir::Type from = registersOf(module, first);
  const mlir::Type to = registersOf(module, second);
  return from && to && haveSameOwners(from, to) &&
         bufferOf(first).getType() == bufferOf(second).getType();
}

void TritonSemantics::review(std::vector<sync::Hazard>& hazards) const {
  const auto nameByPartition = [size = agents().warpsPerAgent](sync::Party& party) {
    party.warp /= size;
  };
  for (sync::Hazard& hazard : hazards) {
    nameByPartition(hazard.at);
    if (hazard.other)
      nameByPartition(*hazard.other);
    llvm::for_each(hazard.timeline, nameByPartition);
    for (sync::StuckWait& wait : hazard.waits)
      nameByPartition(wait.waiter);
    if (isExplicit_ && keepsToOwnElements(hazard))
      hazard.guesses.emplace_back(
          "that threads share elements, though both operations have one layout");
  }
  llvm::erase_if(hazards, [&](const sync::Hazard& hazard) {
    const bool hasNoProxies = capability_ != 0 && capability_ < firstWithProxies;
    // Triton IR has no way to spell a tcgen05 fence.
    return isAddedLater(hazard) || (hasNoProxies && hazard.fault == sync::Fault::ProxyFence) ||
           hazard.pattern == sync::Pattern::NoTcgen05Fence;
  });
}

void TritonSemantics::describe(exec::KernelAnalysis& analysis) const {
  const auto ctas =
      static_cast<unsigned>(integerOf(moduleAttribute(kernel, "ttg.num-ctas")).value_or(1));
  analysis.threads = {warpsAt(kernel) * sync::warpSize};
  analysis.launch = std::to_string(warpsAt(kernel)) + " warps";
  analysis.warpNames = {workers_ > 0 ? "the default partition" : "all warps"};
  for (unsigned worker = 0; worker < workers_; ++worker)
    analysis.warpNames.push_back("partition " + std::to_string(worker));
  if (workers_ > 0)
    analysis.launch +=
        " and " + std::to_string(workers_) + " worker partition" + (workers_ > 1 ? "s" : "");
  if (ctas > 1)
    analysis.launch += ", one CTA for the " + std::to_string(ctas) + " that run in step";
}

} // namespace warplint::ir
