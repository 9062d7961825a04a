#include "rewriter/emit/emit.h"

#include "analyzer/mlir/reader/reader.h"
#include "rewriter/emit/emit_error.h"
#include "rewriter/emit/nvvm.h"
#include "rewriter/emit/ptxas.h"
#include "rewriter/emit/requirements.h"
#include "rewriter/emit/retarget.h"
#include "rewriter/emit/triton.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warplint::emit {
namespace {

/// MLIR's lowering may pick any instruction up to this version; CUDA 12.8 assembles it.
constexpr PtxVersion upstreamPtxVersion{8, 7};

Target chooseTarget(std::optional<Target> requested, std::optional<Target> stated,
                    const SourceText& source) {
  if (!requested && !stated)
    throw EmitError(source.name(), "this names no target; give one, such as --target sm_90a");
  return requested ? *requested : *stated;
}

/// The name of generated PTX in messages.
std::string generatedName(const SourceText& source) {
  return source.name() + " (as PTX)";
}

/// CUDA's maths library lies at the same place beside ptxas in the toolkit and in NVIDIA's wheels.
std::string libdeviceBeside(const std::string& ptxas) {
  llvm::SmallString<128> path;
  if (ptxas.empty() || llvm::sys::fs::real_path(ptxas, path))
    return {};
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, "..", "nvvm", "libdevice", "libdevice.10.bc");
  return llvm::sys::fs::exists(path) ? std::string(path) : std::string();
}

Ptx fromPtx(const SourceText& source, std::optional<Target> requested, const std::string& ptxas) {
  const Target target = requested ? *requested : targetOfPtx(source);
  std::string text = retarget(source, target);
  if (text != source.text() && !ptxas.empty())
    confirmTarget(ptxas, SourceText(source.name(), text), target);
  return {std::move(text), target, std::nullopt, ptxas};
}

Ptx fromTtgir(const SourceText& source, std::optional<Target> requested,
              const Toolchain& toolchain) {
  const Target target = chooseTarget(requested, targetOfTtgir(source), source);
  checkRequirements(source, target);
  if (toolchain.python.empty())
    throw EmitError(source.name(), "compiling TTGIR needs Python 3 with Triton; install both, or "
                                   "name a Python with --python");
  const TritonOutput output = compileTtgir(source, target, toolchain.python);
  const bool useTritons = !toolchain.ptxasIsChosen && !output.ptxas.empty();
  // Triton always writes the target with all features.
  Ptx ptx = fromPtx(SourceText(generatedName(source), output.ptx), target,
                    useTritons ? output.ptxas : toolchain.ptxas);
  ptx.sharedBytes = output.sharedBytes;
  return ptx;
}

Ptx fromUpstream(ir::Module module, std::optional<Target> requested, const Toolchain& toolchain) {
  const SourceText& source = *module.source;
  const Target target = chooseTarget(requested, targetOfUpstream(module), source);
  const PtxVersion version = std::max(upstreamPtxVersion, checkRequirements(source, target));
  std::string text =
      compileUpstream(std::move(module), target, version, libdeviceBeside(toolchain.ptxas));
  if (!llvm::StringRef(text).contains(".entry "))
    throw EmitError(source.name(), "this holds no kernel to emit; mark a gpu.func as 'kernel'");
  // Inline assembly shows what it needs only now.
  return fromPtx(SourceText(generatedName(source), std::move(text)), target, toolchain.ptxas);
}

Ptx fromMlir(const SourceText& source, std::optional<Target> requested,
             const Toolchain& toolchain) {
  const std::vector<ir::Chunk> chunks = ir::splitInput(source);
  if (chunks.empty())
    throw EmitError(source.name(), "this holds no IR");
  if (chunks.size() > 1)
    throw EmitError(source.locate(chunks[1].range),
                    "a second module starts here; code is emitted for one module at a time");
  ir::Module module = ir::readModule(source, chunks.front());
  if (module.chunk.flavour == ir::Flavour::Upstream)
    return fromUpstream(std::move(module), requested, toolchain);
  if (ir::stageOf(module, IrStage::Auto) == IrStage::Scheduled)
    throw EmitError(source.name(), "this TTGIR has not been through all of Triton's passes; code "
                                   "is emitted only from a final one, such as the cached .ttgir");
  return fromTtgir(source, requested, toolchain);
}

} // namespace

Ptx emitPtx(const SourceText& source, Language language, std::optional<Target> target,
            const Toolchain& toolchain) {
  if (language == Language::Ptx)
    return fromPtx(source, target, toolchain.ptxas);
  try {
    return fromMlir(source, target, toolchain);
  } catch (const exec::ReadError& error) {
    throw EmitError(source.locate({error.offset(), error.offset()}), error.what());
  }
}

std::string emitCubin(const Ptx& ptx, const std::string& name) {
  if (ptx.ptxas.empty())
    throw EmitError(name, "a cubin needs ptxas; install the CUDA toolkit or 'pip install "
                          "nvidia-cuda-nvcc', or name one with --ptxas");
  return assemble(ptx.ptxas, SourceText(name, ptx.text), ptx.target);
}

} // namespace warplint::emit
