#include "analyzer/mlir/lowering/compile.h"
#include "core/process.h"
#include "reports/escape.h"
#include "rewriter/emit/emit_error.h"
#include "tools/common/command_line.h"
#include "tools/common/failure.h"
#include "tools/common/lowering_request.h"
#include "tools/warplint-rewrite/rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace warplint::tools {
namespace {

int lowerIsolatedKernel(const char* path) {
  const auto text = llvm::MemoryBuffer::getFile(path);
  if (!text)
    throw Failure(path, text.getError().message());
  const ir::Compiled compiled = ir::compileToPtx((*text)->getBuffer());
  if (compiled.ptx.empty())
    llvm::outs() << compiled.line << " " << compiled.error;
  llvm::outs() << compiled.ptx;
  return compiled.ptx.empty() ? ExitTrouble : ExitClean;
}

int run(std::span<char* const> arguments) {
  if (arguments.size() == 2 && arguments[0] == loweringFlag)
    return lowerIsolatedKernel(arguments[1]);
  const std::optional<RewriteRequest> request = parseRequest(arguments);
  if (!request)
    return ExitClean;
  try {
    return rewrite(*request);
  } catch (const emit::EmitError& error) {
    for (const llvm::StringRef line : llvm::split(error.what(), '\n'))
      llvm::errs() << reports::printable(line) << "\n";
    return ExitTrouble;
  } catch (const ProcessError& error) {
    throw Failure(error.what());
  }
}

} // namespace
} // namespace warplint::tools

int main(int argc, char** argv) {
  return warplint::tools::runCommand([&] { return warplint::tools::run({argv + 1, argv + argc}); });
}
