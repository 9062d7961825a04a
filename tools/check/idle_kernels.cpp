#include "tools/check/idle_kernels.h"

#include "analyzer/ptx/parser.h"
#include "tools/project/comments.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace warplint::tools {
namespace {

using llvm::StringRef;
using ptx::Op;

/// Whether the kernel's braces hold nothing but white space in the source.
bool isEmptyInSource(const ptx::Module& module, const ptx::Function& kernel) {
  const std::vector<SourcePosition> frames = module.framesOf(kernel.instructions.back());
  const std::optional<std::string> text =
      frames.empty() ? std::nullopt : readSourceFile(frames.back().file);
  if (!text)
    return false;
  // The last instruction stands at the closing brace.
  const SourceText source("", *text);
  const StringRef start = source.slice({0, source.lineStart(frames.back().line + 1)});
  return start.substr(0, start.rfind('}')).rtrim().ends_with("{");
}

/// What the kernel compiles to, if that is none of its work.
std::optional<std::string> idleForm(const ptx::Module& module, const ptx::Function& kernel,
                                    const SourceText& source) {
  bool traps = false;
  bool prints = false;
  bool readsArguments = false;
  for (const ptx::Instruction& instruction : kernel.instructions) {
    const Op op = instruction.op;
    const StringRef text = source.slice(instruction.range);
    const StringRef name = instruction.opcode->spelling;
    if (op == Op::Trap || name == "brkpt" || (op == Op::Call && text.contains("__assertfail")))
      traps = true;
    else if (op == Op::Call && text.contains("vprintf"))
      prints = true;
    else if (name.starts_with("ld.param"))
      readsArguments |= text.contains("_param_");
    else if (op > Op::Opaque && op != Op::Bra && op != Op::Ret && op != Op::Exit &&
             !name.starts_with("st.param") && !name.starts_with("st.local"))
      return std::nullopt;
  }
  if (traps && !readsArguments)
    return "a trap";
  if (prints && !readsArguments && !kernel.parameters.empty())
    return "a message";
  if (traps || prints || kernel.instructions.empty() || isEmptyInSource(module, kernel))
    return std::nullopt;
  return "nothing";
}

} // namespace

void skipIdleKernels(Report& report, const SourceText& ptx, const std::string& architecture) {
  if (report.kernels.empty())
    return;
  const ptx::Module module = ptx::parse(ptx.text());
  std::map<std::string_view, const ptx::Function*> functions;
  for (const ptx::Function& function : module.functions)
    if (function.isDefined())
      functions[function.name] = &function;
  for (Kernel& kernel : report.kernels) {
    const std::optional<std::string> form = idleForm(module, *functions.at(kernel.symbol), ptx);
    if (!form)
      continue;
    kernel.status = KernelStatus::Skipped;
    kernel.reason = Reason{"other-architecture",
                           "it compiles to " + *form + " for sm_" + architecture +
                               ", which was assumed; name the architecture, as in -- -arch=sm_100a",
                           kernel.location};
  }
}

} // namespace warplint::tools
