#include "rewriter/mlir/mbarriers.h"

#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/structure/schedule.h"
#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::mlirfix {
namespace {

using ir::boundsCount;
using ir::OpKind;

/// How long one try of a blocking upstream wait may sleep, in nanoseconds.
constexpr std::int64_t waitTicks = 10'000'000;

bool isGroup(mlir::Value value) {
  return llvm::StringRef(spell(value.getType())).starts_with("!nvgpu.mbarrier.group");
}

bool isSlotView(mlir::Operation* op) {
  return op && op->getNumOperands() > 1 &&
         (ir::kindOf(op) == OpKind::ViewIndex || ir::kindOf(op) == OpKind::ViewSubview);
}

mlir::Value operandOrNull(mlir::Operation* op, unsigned number) {
  return number < op->getNumOperands() ? op->getOperand(number) : nullptr;
}

mlir::Value lastOperandOf(mlir::Region& region, unsigned number) {
  return region.empty() || region.front().empty() ? nullptr
                                                  : operandOrNull(&region.front().back(), number);
}

/// One step towards the allocation; null at the end.
mlir::Value sourceOf(mlir::Value buffer) {
  if (auto argument = llvm::dyn_cast<mlir::BlockArgument>(buffer)) {
    mlir::Operation* owner = argument.getOwner()->getParentOp();
    if (ir::kindOf(owner) == OpKind::For && argument.getArgNumber() > 0)
      return operandOrNull(owner, boundsCount + argument.getArgNumber() - 1);
    if (ir::kindOf(owner) == OpKind::WarpSpecialize)
      for (const ir::Partition& partition : ir::partitionsOf(owner))
        if (partition.region == argument.getParentRegion() &&
            argument.getArgNumber() < partition.captures.size())
          return partition.captures[argument.getArgNumber()];
    return nullptr;
  }
  mlir::Operation* op = buffer.getDefiningOp();
  const unsigned number = llvm::cast<mlir::OpResult>(buffer).getResultNumber();
  if (ir::kindOf(op) == OpKind::For)
    return operandOrNull(op, boundsCount + number);
  if (ir::kindOf(op) == OpKind::If)
    return lastOperandOf(op->getRegion(0), number);
  if (!hasNoEffect(op))
    return nullptr;
  const auto operands = op->getOperands();
  const auto viewed =
      llvm::find_if(operands, [](mlir::Value v) { return ir::isMemDesc(v.getType()); });
  return viewed == operands.end() ? nullptr : *viewed;
}

/// An nvgpu operation names its barrier as `%group[%slot]`.
mlir::Value slotInGroup(const ir::Module& module, mlir::Operation* op, mlir::Value group) {
  const llvm::StringRef name =
      textOf(module, op).split(module.nameOf(group) + "[").second.split(']').first.trim();
  for (const mlir::Value operand : op->getOperands())
    if (module.nameOf(operand) == name)
      return operand;
  return nullptr;
}

bool isInitialised(mlir::Value pointer) {
  return llvm::any_of(pointer.getUsers(), [&](mlir::Operation* user) {
    return hasPrefix(user, {"nvvm.mbarrier.init"}) && user->getOperand(0) == pointer;
  });
}

/// The first operation of the kernel round `place` that passes `test`; null if there is none.
mlir::Operation* findInKernel(Place place, llvm::function_ref<bool(mlir::Operation*)> test) {
  mlir::Operation* found = nullptr;
  holds(kernelOf(place), [&](mlir::Operation* op) {
    found = test(op) ? op : nullptr;
    return found != nullptr;
  });
  return found;
}

/// Puts `entry` at the end of the list in the first pair of brackets of `text`.
void appendToList(Editor& editor, llvm::StringRef text, const std::string& entry) {
  std::size_t end = text.find('(');
  for (int depth = 0; end < text.size(); ++end) {
    depth += int{text[end] == '('} - int{text[end] == ')'};
    if (depth == 0)
      break;
  }
  const llvm::StringRef head = text.take_front(end).rtrim();
  const std::size_t offset = rangeOf(editor.module(), head).end;
  editor.replace({offset, offset}, head.ends_with("(") ? entry : ", " + entry);
}

} // namespace

mlir::Value allocationOf(mlir::Value buffer) {
  llvm::SmallPtrSet<mlir::Value, 8> seen;
  while (const mlir::Value source = seen.insert(buffer).second ? sourceOf(buffer) : nullptr)
    buffer = source;
  return buffer;
}

mlir::Value slotOf(mlir::Value view) {
  return isSlotView(view.getDefiningOp()) ? view.getDefiningOp()->getOperand(1) : nullptr;
}

mlir::Value yieldedTo(mlir::Value value) {
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  mlir::Operation* loop = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (ir::kindOf(loop) != OpKind::For || (argument && argument.getArgNumber() == 0))
    return nullptr;
  return lastOperandOf(loop->getRegion(0),
                       argument ? argument.getArgNumber() - 1
                                : llvm::cast<mlir::OpResult>(value).getResultNumber());
}

llvm::SmallVector<BarrierUse, 1> barrierUsesOf(const ir::Module& module, mlir::Operation* op) {
  llvm::SmallVector<BarrierUse, 1> uses;
  if (module.chunk.flavour == ir::Flavour::Upstream) {
    for (const mlir::Value operand : op->getOperands()) {
      if (isGroup(operand))
        uses.push_back({op, operand, operand, slotInGroup(module, op, operand)});
      else if (isInitialised(operand))
        uses.push_back({op, operand, operand});
    }
    return uses;
  }
  const ir::Roles roles = ir::rolesOf(module, op);
  const auto unlessConstant = [](mlir::Value value) { return constantOf(value) ? nullptr : value; };
  for (const auto& [barrier, ownPredicate] : roles.barriers) {
    const mlir::Value predicate = unlessConstant(ownPredicate);
    uses.push_back({op, barrier, allocationOf(barrier), slotOf(barrier),
                    predicate ? predicate : unlessConstant(roles.predicate)});
  }
  return uses;
}

bool isSignal(mlir::Operation* op) {
  return isArrival(op) || isAsyncAccess(op) || ir::kindOf(op) == OpKind::AsyncSharedStore ||
         ir::kindOf(op) == OpKind::TryCancel;
}

std::vector<BarrierUse> usesOfRing(const ir::Module& module, const BarrierUse& use,
                                   bool (*test)(mlir::Operation*)) {
  std::vector<BarrierUse> uses;
  kernelOf(use.op)->walk([&](mlir::Operation* op) {
    if (test(op))
      for (const BarrierUse& candidate : barrierUsesOf(module, op))
        if (candidate.ring == use.ring)
          uses.push_back(candidate);
  });
  return uses;
}

llvm::SmallVector<BarrierUse, 1> completionOf(const ir::Module& module, mlir::Operation* op) {
  auto uses = isSignal(op) ? barrierUsesOf(module, op) : llvm::SmallVector<BarrierUse, 1>();
  // A copy ends on its own barrier alone, whereas one commit covers every earlier MMA.
  if (!uses.empty() && ir::kindOf(op) != OpKind::Mma)
    return uses;
  for (mlir::Operation* from = op; from; from = controlParent(from))
    for (mlir::Operation* next = from->getNextNode(); next; next = next->getNextNode())
      next->walk([&](mlir::Operation* inner) {
        if (isArrival(inner) || ir::kindOf(inner) == OpKind::Mma)
          llvm::append_range(uses, barrierUsesOf(module, inner));
      });
  return uses;
}

std::int64_t slotCountOf(const BarrierUse& use) {
  if (const auto buffer = ir::memDescOf(use.ring.getType()))
    return use.barrier.getType() == use.ring.getType() || buffer->shape.empty() ? 1
                                                                                : buffer->shape[0];
  std::int64_t count = 1;
  const std::string type = spell(use.ring.getType());
  llvm::to_integer(llvm::StringRef(type).split("num_barriers = ").second.take_while(llvm::isDigit),
                   count);
  return count;
}

WaitWriter::Dialect WaitWriter::dialect() const {
  if (editor_.module().chunk.flavour == ir::Flavour::Triton)
    return Dialect::Triton;
  return isGroup(signal_.ring) ? Dialect::Nvgpu : Dialect::Nvvm;
}

mlir::Type WaitWriter::slotType() const {
  mlir::MLIRContext* context = signal_.ring.getContext();
  if (dialect() == Dialect::Nvgpu)
    return mlir::IndexType::get(context);
  return mlir::IntegerType::get(context, 32);
}

mlir::Type WaitWriter::parityType() const {
  return mlir::IntegerType::get(signal_.ring.getContext(), dialect() == Dialect::Nvgpu ? 1 : 32);
}

std::optional<std::string> WaitWriter::ringName() {
  for (const mlir::Value value : visibleValues(editor_.place()))
    if (value.getType() == signal_.ring.getType() && allocationOf(value) == signal_.ring)
      return editor_.module().nameOf(value);
  return dialect() == Dialect::Triton ? captureRing() : std::nullopt;
}

/// All partitions take the same arguments, so each gets one more.
std::optional<std::string> WaitWriter::captureRing() {
  const ir::Module& module = editor_.module();
  mlir::Operation* owner = editor_.place();
  while (owner && ir::kindOf(owner) != OpKind::WarpSpecialize)
    owner = owner->getParentOp();
  mlir::Operation* allocation = signal_.ring.getDefiningOp();
  if (!owner || !allocation || !isVisible(signal_.ring, owner))
    return std::nullopt;

  const ir::OpText& text = *module.textOf(owner);
  const std::string type =
      textOf(module, allocation, &ir::OpText::types).rsplit("->").second.trim().str();
  std::string name = editor_.freshName("barriers");
  appendToList(editor_, module.source->slice({text.name.end, text.range.end}),
               module.nameOf(signal_.ring));
  for (std::size_t region = 1; region < text.regions.size(); ++region)
    appendToList(editor_,
                 module.source->slice({text.regions[region - 1].end, text.regions[region].begin}),
                 name + ": " + type);
  appendToList(editor_, textOf(module, owner, &ir::OpText::types), type);
  return name;
}

std::optional<std::string> WaitWriter::sameBarrier() {
  const ir::Module& module = editor_.module();
  if (dialect() != Dialect::Nvgpu && isVisible(signal_.barrier, editor_.place()))
    return module.nameOf(signal_.barrier);
  if (!signal_.slot)
    return signal_.barrier.getType() == signal_.ring.getType() ? ringName() : std::nullopt;
  if (isVisible(signal_.slot, editor_.place()))
    return barrierAt(module.nameOf(signal_.slot));
  if (const auto slot = slotCountOf(signal_) == 1 ? 0 : constantOf(signal_.slot))
    return barrierAt(editor_.constant(*slot, slotType()));
  return std::nullopt;
}

std::optional<std::string> WaitWriter::barrierAt(const std::string& slot) {
  const ir::Module& module = editor_.module();
  const std::optional<std::string> ring = dialect() == Dialect::Nvvm ? std::nullopt : ringName();
  if (!ring)
    return std::nullopt;
  if (dialect() == Dialect::Nvgpu)
    return *ring + "[" + slot + "]";

  // Each Triton spells a view in its own way, so copy one that is there.
  mlir::Operation* view = findInKernel(editor_.place(), [&](mlir::Operation* op) {
    return isSlotView(op) && op->getOperand(0).getType() == signal_.ring.getType() &&
           op->getResult(0).getType() == signal_.barrier.getType();
  });
  if (!view)
    return std::nullopt;
  const ir::OpText& text = *module.textOf(view);
  std::string copy;
  std::size_t copied = text.name.begin;
  for (const auto& [number, operand] : llvm::enumerate(text.operands)) {
    copy += module.source->slice({copied, operand.range.begin});
    copy += number == 0 ? *ring : number == 1 ? slot : editor_.constant(0, slotType());
    copied = operand.range.end;
  }
  return editor_.define("barrier", copy.append(module.source->slice({copied, text.types.end})));
}

/// Triton reuses a buffer that has no `local_dealloc` after its last use. So the operands of an MMA
/// in flight must be `deps` of the wait.
std::string WaitWriter::withLiveOperands(const std::string& barrierType) const {
  const ir::Module& module = editor_.module();
  const auto isDeallocation = [](mlir::Operation* op) {
    return ir::kindOf(op) == OpKind::LocalDealloc;
  };
  std::string names;
  std::string types = barrierType;
  // `deps` came in one release with the predicates of an MMA's barriers.
  if (ir::kindOf(signal_.op) == OpKind::Mma &&
      mentions(module, module.nameOf(signal_.barrier) + "[")) {
    for (const mlir::Value source : ir::rolesOf(module, signal_.op).sources) {
      if (!isVisible(source, editor_.place()) ||
          llvm::any_of(allocationOf(source).getUsers(), isDeallocation))
        continue;
      names += (names.empty() ? " deps " : ", ") + module.nameOf(source);
      types += ", " + spell(source.getType());
    }
  }
  return names + " : " + types;
}

void WaitWriter::wait(const std::string& barrier, const std::string& parity,
                      mlir::Value predicate) {
  const ir::Module& module = editor_.module();
  const std::string operands = " " + barrier + ", " + parity;
  // The barrier's `init` shows how this text spells its type.
  mlir::Operation* init = findInKernel(editor_.place(), [&](mlir::Operation* op) {
    return isMbarrierInit(op) && dialect() != Dialect::Nvvm &&
           op->getOperand(0).getType() == signal_.barrier.getType();
  });
  std::string type = spell(signal_.barrier.getType());
  if (const llvm::StringRef text = textOf(module, init); !text.empty())
    type = text.split(" loc(").first.rsplit(" : ").second.trim().str();

  switch (dialect()) {
  case Dialect::Triton:
    return editor_.add(tritonName(module, "ttng.wait_barrier") + operands +
                       (predicate ? ", " + module.nameOf(predicate) : "") + withLiveOperands(type));
  case Dialect::Nvgpu:
    return editor_.add("nvgpu.mbarrier.try_wait.parity" + operands + ", " +
                       editor_.constant(waitTicks, slotType()) + " : " + type);
  case Dialect::Nvvm:
    return editor_.add("nvvm.mbarrier.try_wait.parity" + operands + ", " +
                       editor_.constant(waitTicks, slotType()) + " : " + type + ", i32, i32");
  }
}

} // namespace warplint::mlirfix
