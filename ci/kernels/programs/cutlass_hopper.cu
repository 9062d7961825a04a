// Hopper GEMMs that CUTLASS's examples build only among many others: stream-K, and warp
// specialisation over cp.async.
#include <cutlass/device_kernel.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

namespace epilogue = cutlass::epilogue;
namespace gemm = cutlass::gemm;
using cute::Int;
using cute::Shape;
using cutlass::arch::OpClassTensorOp;
using cutlass::arch::Sm90;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
using Half = cutlass::bfloat16_t;
using Tile = Shape<Int<128>, Int<64>, Int<64>>;
using Cluster = Shape<Int<1>, Int<1>, Int<1>>;

template <class Mainloop, class Epilogue, class Scheduler>
using Gemm = gemm::kernel::GemmUniversal<
    Shape<int, int, int, int>,
    typename gemm::collective::CollectiveBuilder<Sm90, OpClassTensorOp, Half, RowMajor, 8, Half,
                                                 ColumnMajor, 8, float, Tile, Cluster,
                                                 gemm::collective::StageCount<5>,
                                                 Mainloop>::CollectiveOp,
    typename epilogue::collective::CollectiveBuilder<
        Sm90, OpClassTensorOp, Tile, Cluster, epilogue::collective::EpilogueTileAuto, float, float,
        Half, RowMajor, 8, Half, RowMajor, 8, Epilogue>::CollectiveOp,
    Scheduler>;

struct StreamK : Gemm<gemm::KernelTmaWarpSpecializedCooperative,
                      epilogue::TmaWarpSpecializedCooperative, gemm::StreamKScheduler> {};
struct CpAsync
    : Gemm<gemm::KernelCpAsyncWarpSpecializedPingpong, epilogue::NoSmemWarpSpecialized, void> {};

void *kernels[] = {reinterpret_cast<void *>(cutlass::device_kernel<StreamK>),
                   reinterpret_cast<void *>(cutlass::device_kernel<CpAsync>)};
