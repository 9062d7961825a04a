#include "driver/author_language.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

namespace warplint::driver {
namespace {

using llvm::StringRef;

struct Term {
  StringRef inAdvice;
  /// In the order of `AuthorLanguage`. Empty where the language has no call of its own.
  std::array<StringRef, 6> spellings;
};

// clang-format off
constexpr Term terms[] = {
    {"put a barrier",
     {"", "put a barrier such as __syncthreads()",
      "put gl.barrier() (gl.thread_barrier() in Triton 3.6)", "put tl.debug_barrier()",
      "put a barrier such as cute.arch.sync_threads()", "put a barrier such as T.sync_threads()"}},
    {"put a cluster barrier",
     {"", "put cluster.sync()", "", "",
      "put cute.arch.cluster_arrive() and cute.arch.cluster_wait()", "put T.cluster_sync()"}},
    {"__syncwarp() (bar.warp.sync)",
     {"bar.warp.sync", "__syncwarp()", "a barrier", "a barrier", "cute.arch.sync_warp()",
      "T.sync_warp()"}},
    {"fence.proxy.async.global",
     {"", "cuda::ptx::fence_proxy_async(space_global)", "", "", "", ""}},
    {"fence.proxy.async",
     {"", "cuda::ptx::fence_proxy_async()", "fence_async_shared()", "",
      "cute.arch.fence_view_async_shared()", "T.fence_proxy_async()"}},
    {"fence.mbarrier_init.release.cluster",
     {"", "cuda::ptx::fence_mbarrier_init(sem_release, scope_cluster)", "", "",
      "cute.arch.mbarrier_init_fence()", ""}},
    {"cp.async.bulk.wait_group.read 0",
     {"", "cuda::ptx::cp_async_bulk_wait_group_read(n32_t<0>())", "tma.store_wait(0)", "",
      "cute.arch.cp_async_bulk_wait_group(0, read=True)", "T.tma_store_wait()"}},
    {"cp.async.wait_group",
     {"", "", "async_copy.wait_group", "", "cute.arch.cp_async_wait_group", "T.ptx_wait_group"}},
    {"wgmma.fence.sync.aligned",
     {"", "", "", "", "cute.nvgpu.warpgroup.fence()", "T.warpgroup_arrive()"}},
    {"tcgen05.wait::ld", {"", "", "", "", "cute.arch.fence_view_async_tmem_load()", ""}},
    {"tcgen05.wait::st", {"", "", "", "", "cute.arch.fence_view_async_tmem_store()", ""}},
    {"mbarrier.inval", {"", "", "mbarrier.invalidate()", "", "", ""}},
};
// clang-format on

/// Leaves `from` alone where it only starts a longer instruction.
void replace(std::string& text, StringRef from, StringRef to) {
  const std::size_t at = text.find(from);
  if (at != std::string::npos && !to.empty() && text[at + from.size()] != '.')
    text.replace(at, from.size(), to);
}

bool hasFrame(const exec::KernelAnalysis& kernel, llvm::function_ref<bool(StringRef)> isWanted) {
  return llvm::any_of(llvm::make_second_range(kernel.sites), [&](const exec::Site& site) {
    return llvm::any_of(site.frames, [&](const SourcePosition& at) { return isWanted(at.file); });
  });
}

} // namespace

AuthorLanguage authorLanguageOf(const exec::KernelAnalysis& kernel, const Options& options) {
  using enum AuthorLanguage;
  if (StringRef(kernel.symbol).starts_with("kernel_cutlass_") ||
      llvm::any_of(kernel.buffers, [](const exec::Buffer& buffer) {
        return buffer.name.starts_with("__dynamic_shmem__");
      }))
    return CuteDsl;
  if (hasFrame(kernel, [](StringRef file) { return file.contains("/tl_templates/"); }))
    return TileLang;
  if (!hasFrame(kernel, [](StringRef file) { return file.ends_with(".py"); }))
    return hasFrame(kernel,
                    [](StringRef file) { return file.ends_with(".cu") || file.ends_with(".cuh"); })
               ? Cuda
               : Ir;
  // PTX alone does not tell the two apart, and only Gluon leaves synchronisation to its author.
  const bool compilerSynchronises =
      kernel.stage ? kernel.stage != "explicit"
                   : options.stage == IrStage::Final || options.stage == IrStage::Scheduled;
  return compilerSynchronises ? Triton : Gluon;
}

std::string inAuthorsWords(std::string advice, AuthorLanguage language, bool isAcrossCtas) {
  if (isAcrossCtas && advice.find("cluster") == std::string::npos)
    replace(advice, "put a barrier", "put a cluster barrier");
  for (const Term& term : terms)
    replace(advice, term.inAdvice, term.spellings[static_cast<unsigned>(language)]);
  if (language == AuthorLanguage::Triton)
    return "Triton places this synchronisation itself, so try another num_stages or release, and "
           "report the kernel to Triton; by hand, " +
           advice;
  return advice;
}

} // namespace warplint::driver
