// CUB's block algorithms, each in a loop that reuses its temporary storage.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

constexpr int Threads = 128;
constexpr int Items = 4;
using Tile = int[Items];

struct Less {
  __device__ bool operator()(int left, int right) const { return left < right; }
};

template <cub::BlockReduceAlgorithm Algorithm> struct Reduce {
  using Collective = cub::BlockReduce<int, Threads, Algorithm>;
  __device__ static void run(Collective block, Tile &tile) { tile[0] = block.Sum(tile); }
};

template <cub::BlockScanAlgorithm Algorithm> struct Scan {
  using Collective = cub::BlockScan<int, Threads, Algorithm>;
  __device__ static void run(Collective block, Tile &tile) { block.ExclusiveSum(tile, tile); }
};

struct RadixSort {
  using Collective = cub::BlockRadixSort<int, Threads, Items>;
  __device__ static void run(Collective block, Tile &tile) { block.Sort(tile); }
};

struct MergeSort {
  using Collective = cub::BlockMergeSort<int, Threads, Items>;
  __device__ static void run(Collective block, Tile &tile) { block.Sort(tile, Less{}); }
};

struct Discontinuity {
  using Collective = cub::BlockDiscontinuity<int, Threads>;
  __device__ static void run(Collective block, Tile &tile) {
    Tile heads;
    block.FlagHeads(heads, tile, Less{});
    tile[0] = heads[0];
  }
};

template <cub::BlockHistogramAlgorithm Algorithm> struct Histogram {
  using Collective = cub::BlockHistogram<int, Threads, Items, Threads, Algorithm>;
  __device__ static void run(Collective block, Tile &tile) {
    __shared__ unsigned bins[Threads];
    for (int &item : tile)
      item &= Threads - 1;
    block.Histogram(tile, bins);
    __syncthreads();
    tile[0] = bins[threadIdx.x];
  }
};

template <class Step> __global__ void __launch_bounds__(Threads) eachTile(int *data, int tiles) {
  using Load = cub::BlockLoad<int, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<int, Threads, Items, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    typename Step::Collective::TempStorage step;
    Store::TempStorage store;
  } storage;
  for (int index = blockIdx.x; index < tiles; index += gridDim.x) {
    Tile tile;
    Load(storage.load).Load(data + index * Threads * Items, tile);
    __syncthreads();
    Step::run(typename Step::Collective(storage.step), tile);
    __syncthreads();
    Store(storage.store).Store(data + index * Threads * Items, tile);
    __syncthreads();
  }
}

template __global__ void eachTile<Reduce<cub::BLOCK_REDUCE_RAKING>>(int *, int);
template __global__ void eachTile<Reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>>(int *, int);
template __global__ void eachTile<Scan<cub::BLOCK_SCAN_RAKING>>(int *, int);
template __global__ void eachTile<Scan<cub::BLOCK_SCAN_WARP_SCANS>>(int *, int);
template __global__ void eachTile<RadixSort>(int *, int);
template __global__ void eachTile<MergeSort>(int *, int);
template __global__ void eachTile<Discontinuity>(int *, int);
template __global__ void eachTile<Histogram<cub::BLOCK_HISTO_ATOMIC>>(int *, int);
template __global__ void eachTile<Histogram<cub::BLOCK_HISTO_SORT>>(int *, int);
