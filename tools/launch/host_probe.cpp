#include "tools/launch/host_probe.h"

#include "core/process.h"
#include "driver/frames.h"
#include "probe_headers.h"
#include "tools/inputs/stable_symbols.h"
#include "tools/launch/gimple.h"
#include "tools/launch/launch_sites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

namespace warplint::tools {
namespace {

using llvm::StringRef;

constexpr StringRef hostFlags[] = {
    "-O2", "-S", "-g0", "-fno-lto", "-fno-sanitize=all", "-finline", "-fno-semantic-interposition",
    // Stubs and wrappers must be inlined even into `main`, which GCC would keep small.
    "--param=max-inline-insns-size=1000", "--param=early-inlining-insns=1000", "-fipa-cp-clone",
    // These would copy a launch for special values, merge two launches, or hide a choice between
    // constants in arithmetic.
    "-fno-thread-jumps", "-fno-tree-pre", "-fno-code-hoisting", "-fno-tree-tail-merge",
    "-fno-ipa-icf", "-fno-partial-inlining", "-fno-ssa-phiopt", "-fno-tree-switch-conversion",
    "-fno-tree-vectorize", "-fno-store-merging",
    "-fdump-tree-optimized-raw-lineno-blocks-asmname=stdout"};

/// Spares the optimisation of the device code. Older releases of nvcc lack it.
constexpr StringRef syntaxOnly = "-fdevice-syntax-only";

/// Empty if it cannot be read.
std::unique_ptr<llvm::MemoryBuffer> contentOf(const std::string& file) {
  auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? std::move(*buffer) : llvm::MemoryBuffer::getMemBuffer("");
}

/// The runtime's own headers declare the launch calls, and every file includes them.
bool isRuntimeHeader(StringRef file) {
  const StringRef name = llvm::sys::path::filename(file);
  return file.contains("/include/crt/") || file.contains("/include/c++/") ||
         (driver::isLibraryFile(file) && !file.contains("/cuda/__") &&
          (name.starts_with("cuda") || name == "driver_types.h"));
}

std::string firstError(StringRef diagnostics) {
  for (const StringRef line : llvm::split(diagnostics, '\n'))
    if (const std::size_t at = std::min(line.find("error"), line.find("fatal"));
        at != StringRef::npos)
      return line.substr(at).trim().str();
  return "the compiler failed";
}

/// The definitions among `stubs`, fit to stand before the empty ones of a host-only compile.
std::string definitionsOf(StringRef stubs) {
  std::string kept;
  for (StringRef line : llvm::split(stubs, '\n')) {
    // Nothing calls it any more, so it must not be static.
    if (line.consume_front("static void __nv_cudaEntityRegisterCallback"))
      kept += "void __warplint_register" + line.str() + "\n";
    else if (!line.starts_with("#include") && !line.contains("__cudaRegisterAll"))
      kept += line.str() + "\n";
  }
  return kept;
}

ProgramResult runWithin(std::chrono::seconds limit, const CudaCompiler& compiler,
                        const std::vector<std::string>& before,
                        const std::vector<std::string>& after, bool isHostOnly) {
  std::stop_source deadline;
  const std::jthread watch([&](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    if (!std::condition_variable_any().wait_for(lock, done, limit,
                                                [&] { return done.stop_requested(); }))
      deadline.request_stop();
  });
  ProgramResult result = compiler.runWith(before, after, isHostOnly, deadline.get_token());
  if (deadline.stop_requested())
    throw ProbeFailure("compiling it took more than " + std::to_string(limit.count()) + " s");
  return result;
}

} // namespace

HostText scanHostText(const std::vector<std::string>& files) {
  HostText found;
  for (const std::string& file : files) {
    const auto content = contentOf(file);
    const StringRef text = content->getBuffer();
    found.digest += file + " " + llvm::utohexstr(llvm::xxh3_64bits(text)) + "\n";
    found.hasTensorMaps |=
        llvm::sys::path::filename(file) == "cuda.h" && text.contains("cuTensorMapEncodeTiled(");
    found.mayLaunch |= !found.mayLaunch && !isRuntimeHeader(file) &&
                       (text.contains("<<<") || text.contains("cudaLaunch"));
  }
  return found;
}

bool asksForDependentLaunch(const std::vector<std::string>& files) {
  return llvm::any_of(files, [](const std::string& file) {
    return !driver::isLibraryFile(file) &&
           contentOf(file)->getBuffer().contains("ProgrammaticStreamSerialization");
  });
}

Probe probeHost(const CudaCompiler& compiler, const HostText& text, std::string_view stubs,
                std::chrono::seconds limit) {
  const ScratchFolder scratch;
  std::ignore = llvm::sys::fs::create_directory(scratch.pathOf("crt"));
  const std::string tag = "#define WARPLINT_TENSOR_MAP_TAG " + std::to_string(tensorMapTag) + "\n";
  scratch.write("cuda_runtime.h", (stubs.empty() ? "" : "#define WARPLINT_HOST_ONLY\n") +
                                      std::string(cudaRuntimeHeader));
  scratch.write("warplint_stubs.h", definitionsOf(stubs));
  scratch.write("crt/host_runtime.h",
                (text.hasTensorMaps ? tag : "") + std::string(hostRuntimeHeader));

  const std::vector<std::string> before{"-I", scratch.path()};
  std::vector<std::string> after{"-code=compute_" + compiler.architecture(),
                                 "-w",
                                 "-Xcompiler",
                                 llvm::join(llvm::ArrayRef(hostFlags), ","),
                                 "-MD",
                                 "-MF",
                                 scratch.pathOf("includes"),
                                 "-c",
                                 "-o",
                                 scratch.pathOf("host.s")};
  if (stubs.empty())
    after.push_back(syntaxOnly.str());
  ProgramResult result = runWithin(limit, compiler, before, after, !stubs.empty());
  // A stub may name what only its own compile declares, as with a static device variable.
  if (result.status != 0 && !stubs.empty())
    return probeHost(compiler, text, "", limit);
  if (result.status != 0 && StringRef(result.errors).contains(syntaxOnly)) {
    after.pop_back();
    result = runWithin(limit, compiler, before, after, /*isHostOnly=*/false);
  }
  if (result.status != 0)
    throw ProbeFailure(firstError(result.errors));
  Probe probe{
      withStableSymbols(llvm::join(gimple::functionsWith(result.output, "<__warplint_"), "")),
      prerequisitesOf(scratch.read("includes"), compiler.command().folder)};
  std::erase_if(probe.files, [&](const std::string& file) {
    return !llvm::sys::fs::exists(file) || file.starts_with(scratch.path());
  });
  return probe;
}

} // namespace warplint::tools
