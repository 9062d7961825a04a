#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace warplint::mlirfix {
namespace {

using ir::OpKind;
using sync::Unit;

struct GroupWaitForm {
  llvm::StringRef operation;
  Unit unit;
  /// The attribute that holds the count; empty where the count follows the name.
  llvm::StringRef attribute;
  std::int64_t byDefault;
};

constexpr GroupWaitForm groupWaitForms[] = {
    {"ttg.async_wait", Unit::CpAsync, "num", 0},
    {"ttng.async_tma_store_wait", Unit::Bulk, "pendings", 0},
    {"ttng.warp_group_dot_wait", Unit::Wgmma, "pendings", 0},
    {"ttng.dot_wait", Unit::Wgmma, "pendings", 0},
    {"nvgpu.device_async_wait", Unit::CpAsync, "numGroups", 0},
    {"nvgpu.warpgroup.mma", Unit::Wgmma, "waitGroup", 1},
    {"nvvm.cp.async.wait.group", Unit::CpAsync, "", 0},
    {"nvvm.cp.async.bulk.wait_group", Unit::Bulk, "", 0},
    {"nvvm.wgmma.wait.group.sync.aligned", Unit::Wgmma, "", 0},
};

bool isOneOf(mlir::Operation* op, std::initializer_list<OpKind> kinds) {
  return llvm::is_contained(kinds, ir::kindOf(op));
}

} // namespace

bool hasPrefix(mlir::Operation* op, std::initializer_list<llvm::StringRef> prefixes) {
  const llvm::StringRef name = op->getName().getStringRef();
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

bool isBarrier(mlir::Operation* op) {
  return isOneOf(op, {OpKind::Barrier, OpKind::ClusterArrive, OpKind::ClusterBarrier}) ||
         hasPrefix(op, {"nvvm.barrier", "nvvm.bar.warp.sync", "nvvm.cluster.arrive"});
}

bool isArrival(mlir::Operation* op) {
  return isOneOf(op, {OpKind::Arrive, OpKind::MmaCommit, OpKind::AsyncCopyArrive}) ||
         hasPrefix(op, {"nvgpu.mbarrier.arrive", "nvvm.mbarrier.arrive", "nvvm.tcgen05.commit",
                        "nvvm.cp.async.mbarrier.arrive"});
}

bool isMbarrierInit(mlir::Operation* op) {
  return ir::kindOf(op) == OpKind::InitBarrier ||
         hasPrefix(op, {"nvgpu.mbarrier.init", "nvvm.mbarrier.init"});
}

bool isExpect(mlir::Operation* op) {
  return ir::kindOf(op) == OpKind::ExpectBytes ||
         hasPrefix(op, {"nvgpu.mbarrier.arrive.expect_tx", "nvvm.mbarrier.arrive.expect_tx"});
}

bool isMbarrierWait(mlir::Operation* op) {
  return ir::kindOf(op) == OpKind::WaitBarrier ||
         hasPrefix(op, {"nvgpu.mbarrier.try_wait.parity", "nvvm.mbarrier.try_wait.parity"});
}

bool isAsyncAccess(mlir::Operation* op) {
  return isOneOf(op, {OpKind::WarpGroupDot, OpKind::Mma, OpKind::TmaLoad, OpKind::TmaStore,
                      OpKind::TmemCopy}) ||
         op->getName().getStringRef() == "nvgpu.warpgroup.mma" ||
         hasPrefix(op, {"nvgpu.tma.async.", "nvvm.cp.async.bulk.tensor.", "nvvm.wgmma.mma_async",
                        "nvvm.cp.async.bulk.shared.", "nvvm.cp.async.bulk.global.",
                        "nvvm.tcgen05.mma", "nvvm.tcgen05.cp"});
}

bool hasNoEffect(mlir::Operation* op) {
  if (op->getNumResults() == 0)
    return false;
  if (op->isRegistered())
    return mlir::isMemoryEffectFree(op);
  return isOneOf(op, {OpKind::Constant, OpKind::Elementwise, OpKind::Pure, OpKind::ViewIndex,
                      OpKind::ViewSubview, OpKind::ViewSubslice, OpKind::ViewTranspose,
                      OpKind::ViewReshape, OpKind::ViewReinterpret, OpKind::TmemSubslice,
                      OpKind::TensorMapCast});
}

bool holds(mlir::Operation* op, llvm::function_ref<bool(mlir::Operation*)> test) {
  const auto visit = [&](mlir::Operation* inner) {
    return test(inner) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

std::optional<GroupWait> groupWaitOf(const ir::Module& module, mlir::Operation* op) {
  const auto* form =
      std::ranges::find(groupWaitForms, op->getName().getStringRef(), &GroupWaitForm::operation);
  const ir::OpText* text = module.textOf(op);
  if (form == std::end(groupWaitForms) || !text)
    return std::nullopt;
  llvm::StringRef rest = module.source->slice({text->name.end, text->range.end});
  if (!form->attribute.empty())
    rest = rest.split('{').second.split(form->attribute).second;
  const llvm::StringRef digits = rest.ltrim(" \t=").take_while(llvm::isDigit);
  GroupWait wait{form->unit, form->byDefault};
  if (llvm::to_integer(digits, wait.pending, 10))
    wait.digits = rangeOf(module, digits);
  return wait;
}

bool mentions(const ir::Module& module, llvm::StringRef word) {
  return llvm::StringRef(module.source->slice(module.chunk.range)).contains(word);
}

std::string tritonName(const ir::Module& module, llvm::StringRef name) {
  if (!mentions(module, "triton_gpu."))
    return name.str();
  const auto [prefix, rest] = name.split('.');
  return (prefix == "ttng" ? "triton_nvidia_gpu." : "triton_gpu.") + rest.str();
}

bool isTritonAtLeast(const Options& options, unsigned major, unsigned minor) {
  const llvm::StringRef numbers = llvm::StringRef(options.tritonVersion).take_while([](char c) {
    return llvm::isDigit(c) || c == '.';
  });
  llvm::VersionTuple version;
  return !version.tryParse(numbers.rtrim('.')) && version >= llvm::VersionTuple(major, minor);
}

} // namespace warplint::mlirfix
