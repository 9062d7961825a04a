// Instantiates the kernels behind CUB's device-wide algorithms. The function is never called.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

void instantiate(void *scratch, size_t bytes, int *in, int *out, int *extra, int count) {
  cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
  cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, count);
  cub::DeviceSelect::Unique(scratch, bytes, in, out, extra, count);
  cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count);
  cub::DeviceMergeSort::SortKeys(scratch, bytes, in, count, cuda::std::less<int>{});
  cub::DeviceHistogram::HistogramEven(scratch, bytes, in, out, 257, 0, 256, count);
  cub::DeviceRunLengthEncode::Encode(scratch, bytes, in, out, extra, extra, count);
  cub::DeviceSegmentedReduce::Sum(scratch, bytes, in, out, count, extra, extra + 1);
}
