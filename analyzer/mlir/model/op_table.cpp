// The kind of each operation, by name. A new operation of a known kind is one more entry here.
#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/model/types.h"

#include <llvm/ADT/StringMap.h>

namespace warplint::ir {
namespace {

struct Row {
  OpKind kind;
  /// Separated by spaces.
  llvm::StringLiteral names;
};

constexpr Row rows[] = {
    {OpKind::Elementwise,
     "tt.addptr tt.approx_divf tt.bitcast tt.clampf tt.fp_to_fp tt.int_to_ptr tt.mulhiui "
     "tt.precise_divf "
     "tt.precise_sqrt tt.ptr_to_int tt.extern_elementwise tt.elementwise_inline_asm "
     "tt.map_elementwise ttng.packed_arith"},
    {OpKind::Pure,
     "tt.advance tt.broadcast tt.cat tt.expand_dims tt.get_num_programs tt.get_program_id tt.join "
     "tt.make_range tt.make_tensor_ptr tt.make_tensor_descriptor tt.reshape tt.splat tt.split "
     "tt.trans tt.unsplat tt.dot_scaled ttg.fp4_to_fp ttg.warp_id ub.poison "
     "ttng.clc_is_canceled ttng.clc_get_program_id gluon.set_auto_layout "
     "builtin.unrealized_conversion_cast"},
    {OpKind::GlobalEffect,
     "tt.load tt.store tt.print tt.assert tt.descriptor_load tt.descriptor_store "
     "tt.descriptor_gather tt.descriptor_scatter tt.descriptor_reduce "
     "tt.experimental_descriptor_load tt.experimental_descriptor_store "
     "tt.experimental_descriptor_gather tt.experimental_descriptor_scatter ttng.async_tma_prefetch "
     "tt.grid_dependency_wait tt.grid_dependency_launch_dependents ttng.clc_try_cancel_sync "
     "llvm.intr.assume cf.assert"},
    {OpKind::Constant, "arith.constant"},

    {OpKind::Function, "tt.func func.func gpu.func llvm.func"},
    {OpKind::Call, "tt.call func.call llvm.call"},
    {OpKind::Return, "tt.return func.return gpu.return llvm.return ttg.warp_return"},
    {OpKind::For, "scf.for"},
    {OpKind::While, "scf.while"},
    {OpKind::If, "scf.if"},
    {OpKind::ExecuteRegion, "scf.execute_region"},
    {OpKind::Yield, "scf.yield ttg.warp_yield tt.reduce.return tt.scan.return affine.yield "
                    "tt.map_elementwise.return gpu.terminator"},
    {OpKind::Condition, "scf.condition"},
    {OpKind::Branch, "cf.br llvm.br"},
    {OpKind::CondBranch, "cf.cond_br llvm.cond_br"},
    {OpKind::WarpSpecialize, "ttg.warp_specialize"},

    {OpKind::ConvertLayout, "ttg.convert_layout"},
    {OpKind::Reduce, "tt.reduce"},
    {OpKind::Scan, "tt.scan"},
    {OpKind::Gather, "tt.gather"},
    {OpKind::Histogram, "tt.histogram"},
    {OpKind::Atomic, "tt.atomic_rmw tt.atomic_cas tt.atomic_poll tt.atomic_load tt.atomic_store"},

    {OpKind::LocalAlloc, "ttg.local_alloc"},
    {OpKind::LocalDealloc, "ttg.local_dealloc"},
    {OpKind::TmemAlloc, "ttng.tmem_alloc"},
    {OpKind::ViewIndex, "ttg.memdesc_index"},
    {OpKind::ViewSubview, "ttg.memdesc_subview"},
    {OpKind::ViewSubslice, "ttg.memdesc_subslice"},
    {OpKind::ViewTranspose, "ttg.memdesc_trans"},
    {OpKind::ViewReshape, "ttg.memdesc_reshape"},
    {OpKind::ViewReinterpret, "ttg.memdesc_reinterpret"},
    {OpKind::TmemSubslice, "ttng.tmem_subslice"},

    {OpKind::LocalLoad, "ttg.local_load ttng.clc_load_result"},
    {OpKind::LocalStore, "ttg.local_store"},
    {OpKind::LocalGather, "ttg.local_gather"},
    {OpKind::LocalScatter, "ttg.local_scatter"},
    {OpKind::LocalAtomic, "ttg.local_atomic_scatter_rmw ttg.local_atomic_scatter_add"},
    {OpKind::AsyncCopy, "ttg.async_copy_global_to_local"},
    {OpKind::AsyncSharedStore, "ttng.async_shared_store"},
    {OpKind::TmaLoad, "ttng.async_tma_copy_global_to_local ttng.async_tma_gather"},
    {OpKind::TmaStore,
     "ttng.async_tma_copy_local_to_global ttng.async_tma_scatter ttng.async_tma_reduce"},
    {OpKind::Dot, "tt.dot"},
    {OpKind::WarpGroupDot, "ttng.warp_group_dot ttng.dot_async"},
    {OpKind::Mma, "ttng.tc_gen5_mma ttng.tc_gen5_mma_scaled"},
    {OpKind::TmemLoad, "ttng.tmem_load"},
    {OpKind::TmemStore, "ttng.tmem_store"},
    {OpKind::TmemCopy, "ttng.tmem_copy"},
    {OpKind::TryCancel, "ttng.clc_try_cancel"},

    {OpKind::Barrier, "gpu.barrier ttg.local_barrier ttg.barrier"},
    {OpKind::ClusterArrive, "ttng.cluster_arrive"},
    {OpKind::ClusterWait, "ttng.cluster_wait"},
    {OpKind::ClusterBarrier, "ttng.cluster_barrier"},
    {OpKind::ProxyFence, "ttng.fence_async_shared"},
    {OpKind::InitFence, "ttng.fence_mbarrier_init_release_cluster"},
    {OpKind::TmemWait, "ttng.tmem_wait"},
    {OpKind::AsyncCommit, "ttg.async_commit_group"},
    {OpKind::AsyncWait, "ttg.async_wait"},
    {OpKind::AsyncCopyArrive, "ttng.async_copy_mbarrier_arrive"},
    {OpKind::TmaStoreWait, "ttng.async_tma_store_wait"},
    {OpKind::WarpGroupDotWait, "ttng.warp_group_dot_wait ttng.dot_wait"},
    {OpKind::MmaCommit, "ttng.tc_gen5_commit"},
    {OpKind::InitBarrier, "ttng.init_barrier"},
    {OpKind::InvalBarrier, "ttng.inval_barrier"},
    {OpKind::ExpectBytes, "ttng.barrier_expect"},
    {OpKind::Arrive, "ttng.arrive_barrier"},
    {OpKind::WaitBarrier, "ttng.wait_barrier"},

    {OpKind::GlobalScratch, "ttg.global_scratch_alloc"},
    {OpKind::TensorMapCreate, "ttng.tensormap_create tt.experimental_tensormap_create"},
    {OpKind::TensorMapAcquire,
     "ttng.tensormap_fenceproxy_acquire tt.experimental_tensormap_fenceproxy_acquire"},
    {OpKind::TensorMapCast, "ttng.reinterpret_tensor_descriptor tt.reinterpret_tensor_descriptor "
                            "ttng.tensor_desc_to_tma_ptr"},
};

llvm::StringMap<OpKind> buildTable() {
  llvm::StringMap<OpKind> table;
  for (const Row& row : rows)
    for (llvm::StringRef rest = row.names; !rest.empty(); rest = rest.split(' ').second)
      table[rest.split(' ').first] = row.kind;
  return table;
}

} // namespace

OpKind kindOf(llvm::StringRef name) {
  static const llvm::StringMap<OpKind> table = buildTable();
  if (const auto found = table.find(name); found != table.end())
    return found->second;
  const bool isArithmetic = name.starts_with("arith.") || name.starts_with("math.");
  return isArithmetic ? OpKind::Elementwise : OpKind::Unknown;
}

OpKind kindOf(mlir::Operation* op) {
  const OpKind kind = kindOf(op->getName().getStringRef());
  // Up to Triton 3.2, `tt.trans` served buffers too.
  const bool transposesBuffer = kind == OpKind::Pure && op->getNumOperands() == 1 &&
                                op->getName().getStringRef() == "tt.trans" &&
                                isMemDesc(op->getOperand(0).getType());
  return transposesBuffer ? OpKind::ViewTranspose : kind;
}

unsigned fewestOperands(OpKind kind) {
  switch (kind) {
  case OpKind::Mma: return 5;
  case OpKind::Dot:
  case OpKind::WarpGroupDot:
  case OpKind::TmaLoad:
  case OpKind::TmemStore:
  case OpKind::AsyncSharedStore: return 3;
  case OpKind::ViewIndex:
  case OpKind::Gather:
  case OpKind::LocalStore:
  case OpKind::LocalGather:
  case OpKind::LocalScatter:
  case OpKind::LocalAtomic:
  case OpKind::AsyncCopy:
  case OpKind::TmaStore:
  case OpKind::TmemCopy:
  case OpKind::TryCancel:
  case OpKind::WaitBarrier: return 2;
  default: break;
  }
  constexpr OpKind withOne[] = {OpKind::Condition,        OpKind::ConvertLayout,
                                OpKind::Reduce,           OpKind::Scan,
                                OpKind::Histogram,        OpKind::Atomic,
                                OpKind::LocalDealloc,     OpKind::ViewSubview,
                                OpKind::ViewSubslice,     OpKind::ViewTranspose,
                                OpKind::ViewReshape,      OpKind::ViewReinterpret,
                                OpKind::TmemSubslice,     OpKind::LocalLoad,
                                OpKind::TmemLoad,         OpKind::AsyncCopyArrive,
                                OpKind::MmaCommit,        OpKind::InitBarrier,
                                OpKind::InvalBarrier,     OpKind::ExpectBytes,
                                OpKind::Arrive,           OpKind::TensorMapCreate,
                                OpKind::TensorMapAcquire, OpKind::TensorMapCast};
  return llvm::is_contained(withOne, kind) ? 1 : 0;
}

} // namespace warplint::ir
