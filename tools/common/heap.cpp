#include "tools/common/heap.h"

#include <llvm/Support/ErrorHandling.h>

#include <cstdlib>
#include <malloc.h>
#include <memory>
#include <new>
#include <sys/mman.h>

namespace warplint::tools {
namespace {

#ifdef __GLIBC__

constexpr std::size_t megabyte = 1 << 20;
/// Enough for the check of a very large kernel.
constexpr std::size_t keptBytes = 192 * megabyte;

/// Each run of a kernel frees what the next allocates again. Handing that back to the system in
/// between costs a page fault for every page.
void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 * megabyte);
  mallopt(M_TRIM_THRESHOLD, keptBytes + megabyte);
}

/// Page faults are a tenth of a short check. The block stays in the heap once it is freed, and
/// keeps the advice; only what is touched later takes memory.
void askForHugePages() {
  constexpr std::size_t hugePage = 2 * megabyte;
  constexpr int usualMappings = 65536;
  std::size_t size = keptBytes;
  // So large a block would be mapped on its own, and unmapped when it is freed.
  mallopt(M_MMAP_MAX, 0);
  const std::unique_ptr<void, decltype(&std::free)> block(std::malloc(size), std::free);
  mallopt(M_MMAP_MAX, usualMappings);
  if (void* start = block.get(); start && std::align(hugePage, hugePage, start, size))
    madvise(start, size, MADV_HUGEPAGE);
}

#endif

} // namespace

void setUpHeap() {
#ifdef __GLIBC__
  keepFreedMemory();
  askForHugePages();
#endif
  // LLVM's containers would abort.
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
}

} // namespace warplint::tools
