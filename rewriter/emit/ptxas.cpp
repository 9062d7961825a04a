#include "rewriter/emit/ptxas.h"

#include "core/process.h"
#include "rewriter/emit/emit_error.h"

#include "llvm/ADT/StringExtras.h"

namespace warplint::emit {
namespace {

constexpr std::string_view inputName = "kernel.ptx";
constexpr std::string_view outputName = "kernel.cubin";

/// One line of the form "ptxas FILE, line 12; error   : CAUSE".
struct Complaint {
  Location location;
  std::string cause;
};

std::vector<Complaint> complaintsIn(llvm::StringRef log, const SourceText& ptx) {
  std::vector<Complaint> complaints;
  for (const llvm::StringRef entry : llvm::split(log, '\n')) {
    llvm::StringRef rest = entry.split(", line ").second;
    unsigned line = 0;
    if (rest.consumeInteger(10, line) ||
        !(rest.consume_front("; error") || rest.consume_front("; fatal")))
      continue;
    complaints.push_back({{ptx.name(), line}, rest.ltrim(" :").rtrim().str()});
  }
  return complaints;
}

ProgramResult run(const std::string& ptxas, const SourceText& ptx, Target target,
                  const std::string& optimisation, const ScratchFolder& folder) {
  return runProgram(ptxas, {"--gpu-name=" + target.name(), optimisation, "-o",
                            folder.pathOf(outputName), folder.write(inputName, ptx.text())});
}

} // namespace

std::string assemble(const std::string& ptxas, const SourceText& ptx, Target target) {
  const ScratchFolder folder;
  const ProgramResult result = run(ptxas, ptx, target, "-O3", folder);
  if (result.status == 0)
    return folder.read(outputName);

  const std::string log = result.errors + result.output;
  const bool tooOld = llvm::StringRef(log).contains("Unsupported .version") ||
                      llvm::StringRef(log).contains("is not defined for option 'gpu-name'");
  const std::string advice =
      tooOld ? "\n" + ptxas + " does not know this PTX version or target; install a CUDA toolkit " +
                   "that does, and name its ptxas with --ptxas"
             : "";
  if (const auto complaints = complaintsIn(log, ptx); !complaints.empty())
    throw EmitError(complaints.front().location, "ptxas: " + complaints.front().cause + advice);
  throw EmitError(ptx.name(), "ptxas failed: " + llvm::StringRef(log).trim().str() + advice);
}

void confirmTarget(const std::string& ptxas, const SourceText& ptx, Target target) {
  const ScratchFolder folder;
  const ProgramResult result = run(ptxas, ptx, target, "-O0", folder);
  for (const Complaint& complaint : complaintsIn(result.errors + result.output, ptx)) {
    const llvm::StringRef cause = complaint.cause;
    if (cause.contains("not supported on .target") || cause.contains("requires .target"))
      throw EmitError(complaint.location, "ptxas: " + complaint.cause);
  }
}

} // namespace warplint::emit
