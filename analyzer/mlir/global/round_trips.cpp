#include "analyzer/mlir/global/round_trips.h"

#include "analyzer/mlir/triton/scratch.h"

namespace warplint::ir {
namespace {

bool isNamed(mlir::Operation* op, llvm::StringRef name) {
  return op->getName().getStringRef() == name;
}

mlir::Type withoutLayout(mlir::Type type) {
  const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
  return tensor ? mlir::RankedTensorType::get(tensor.getShape(), tensor.getElementType()) : type;
}

/// Numbers values so that two with one number hold the same elements, whatever their layouts.
/// Triton computes a tensor of pointers anew for each layout that needs it.
class Numbering {
public:
  Numbering(const Module& module, const DataFlow& flow) {
    for (mlir::Operation* op : flow.operations()) {
      const OpKind kind = flow.kindOf(op);
      if (op->getNumResults() != 1)
        continue;
      if (kind == OpKind::ConvertLayout)
        numbers_[op->getResult(0)] = (*this)[op->getOperand(0)];
      else if (kind == OpKind::Constant || kind == OpKind::Pure ||
               (kind == OpKind::Elementwise && !op->getName().getStringRef().contains("asm")))
        add(module, op);
    }
  }

  const void* operator[](mlir::Value value) const {
    return numbers_.lookup_or(value, value.getAsOpaquePointer());
  }

private:
  void add(const Module& module, mlir::Operation* op) {
    const mlir::Value result = op->getResult(0);
    std::vector<const void*> parts{op->getName().getAsOpaquePointer(),
                                   withoutLayout(result.getType()).getAsOpaquePointer()};
    for (const mlir::Value operand : op->getOperands())
      parts.push_back((*this)[operand]);
    // A constant's attribute holds its layout, so it goes by its text.
    const OpText& text = *module.textOf(op);
    std::vector<std::string_view> words(text.words.begin(), text.words.end());
    if (kindOf(op) == OpKind::Constant)
      words = {llvm::StringRef(module.source->slice({text.name.end, text.range.end}))
                   .split(" : ")
                   .first};
    else
      parts.push_back(op->getAttrDictionary().getAsOpaquePointer());
    numbers_[result] =
        known_.try_emplace({parts, words}, result.getAsOpaquePointer()).first->second;
  }

  llvm::DenseMap<mlir::Value, const void*> numbers_;
  std::map<std::pair<std::vector<const void*>, std::vector<std::string_view>>, const void*> known_;
};

/// Triton may put a barrier at whatever touches shared memory or synchronises.
bool mayHoldBarrier(mlir::Operation* op, OpKind kind) {
  if (kind >= OpKind::ConvertLayout && kind < OpKind::Atomic)
    return scratchOf(op).value_or(Scratch{0, true}).crossesWarps;
  const bool makesView = kind >= OpKind::LocalDealloc && kind < OpKind::LocalLoad;
  return (kind >= OpKind::Atomic && !makesView) || kind == OpKind::Unknown ||
         kind == OpKind::Call || kind == OpKind::WarpSpecialize ||
         op->getName().getStringRef().contains("asm");
}

class RoundTrips {
public:
  RoundTrips(const Module& module, const DataFlow& flow, exec::KernelAnalysis& analysis)
      : module_(module), flow_(flow), analysis_(analysis), numbers_(module, flow) {}

  /// The last store through each pointer since a barrier.
  using Stores = llvm::DenseMap<const void*, mlir::Operation*>;

  /// Returns whether the region may hold a barrier. A store is not followed out of its region.
  bool scan(mlir::Region& region, const Stores& before) {
    bool hasBarrier = !region.empty() && !region.hasOneBlock();
    for (mlir::Block& block : region) {
      Stores stores = block.isEntryBlock() ? before : Stores();
      for (mlir::Operation& op : block)
        if (flow_.holds(&op) && visit(&op, stores)) {
          stores.clear();
          hasBarrier = true;
        }
    }
    return hasBarrier;
  }

private:
  bool visit(mlir::Operation* op, Stores& stores) {
    const OpKind kind = flow_.kindOf(op);
    if (isNamed(op, "tt.store") && op->getNumOperands() >= 2)
      stores[numbers_[op->getOperand(0)]] = op;
    if (isNamed(op, "tt.load") && op->getNumOperands() >= 1 && !op->use_empty())
      if (mlir::Operation* store = stores.lookup(numbers_[op->getOperand(0)]))
        judge(store, op);
    bool hasBarrier = mayHoldBarrier(op, kind);
    if (kind == OpKind::WarpSpecialize) {
      scan(op->getRegion(0), Stores());
      for (const Partition& partition : partitionsOf(op))
        scan(*partition.region, Stores());
    } else if (isControlFlow(kind)) {
      // The body of an `scf.while` runs after its test.
      for (mlir::Region& region : op->getRegions())
        hasBarrier |= scan(region, hasBarrier && kind == OpKind::While ? Stores() : stores);
    }
    return hasBarrier;
  }

  void judge(mlir::Operation* store, mlir::Operation* load) {
    const std::optional<Handover> handover =
        handoverOf(store->getOperand(0).getType(), load->getOperand(0).getType(), warpsAt(load));
    const mlir::Value stored = store->getNumOperands() > 2 ? store->getOperand(2) : nullptr;
    const mlir::Value loaded = load->getNumOperands() > 1 ? load->getOperand(1) : nullptr;
    // Two different masks may well exclude each other.
    if (handover.value_or(Handover::None) == Handover::None ||
        (stored && loaded && numbers_[stored] != numbers_[loaded]))
      return;
    sync::Hazard hazard{sync::Fault::GlobalRace,
                        handover == Handover::BetweenWarps ? sync::Pattern::Unordered
                                                           : sync::Pattern::LanesUnordered,
                        partyAt(module_, flow_, load, sync::Action::Read, analysis_),
                        partyAt(module_, flow_, store, sync::Action::Write, analysis_)};
    hazard.timeline = {*hazard.other, hazard.at};
    if (stored || loaded || store->getBlock() != load->getBlock())
      hazard.guesses.emplace_back("that the masks and conditions let both touch such an element");
    analysis_.hazards.push_back({std::move(hazard)});
  }

  const Module& module_;
  const DataFlow& flow_;
  exec::KernelAnalysis& analysis_;
  const Numbering numbers_;
};

} // namespace

void checkRoundTrips(const Module& module, const DataFlow& flow, exec::KernelAnalysis& analysis) {
  const auto stores = [](mlir::Operation* op) { return isNamed(op, "tt.store"); };
  const auto firstStore = llvm::find_if(flow.operations(), stores);
  if (std::none_of(firstStore, flow.operations().end(),
                   [](mlir::Operation* op) { return isNamed(op, "tt.load"); }))
    return;
  RoundTrips trips(module, flow, analysis);
  for (mlir::Operation* op : flow.operations())
    if (flow.kindOf(op) == OpKind::Function)
      trips.scan(op->getRegion(0), RoundTrips::Stores());
}

} // namespace warplint::ir
