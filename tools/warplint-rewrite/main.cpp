#include "core/process.h"
#include "reports/escape.h"
#include "rewriter/emit/emit_error.h"
#include "tools/common/command_line.h"
#include "tools/common/failure.h"
#include "tools/warplint-rewrite/rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace warplint::tools {
namespace {

int run(std::span<char* const> arguments) {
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
