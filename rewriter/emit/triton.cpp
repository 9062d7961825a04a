#include "rewriter/emit/triton.h"

#include "compile_ttgir_script.h"
#include "core/process.h"
#include "rewriter/emit/emit_error.h"
#include "rewriter/emit/words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <nlohmann/json.hpp>

namespace warplint::emit {
namespace {

/// The digits of `ttg.target = "cuda:90"`; empty if there is no such attribute.
Word capabilityIn(const SourceText& ttgir) {
  llvm::SmallVector<llvm::StringRef> groups;
  const llvm::Regex attribute(R"re((ttg|triton_gpu)\.target"? *= *"cuda:([0-9]+)")re");
  return attribute.match(ttgir.text(), &groups) ? Word(groups[2]) : Word();
}

std::string withCapability(const SourceText& ttgir, unsigned capability) {
  std::string text(ttgir.text());
  if (const Word digits = capabilityIn(ttgir); !digits.empty())
    text.replace(rangeOf(digits, ttgir).begin, digits.size(), std::to_string(capability));
  return text;
}

/// A TTGIR does not name the Triton that wrote it, but some spellings give it away.
std::string releaseToInstall(const SourceText& ttgir) {
  struct Spelling {
    llvm::StringRef text;
    const char* releases;
  };
  static constexpr Spelling spellings[] = {
      {"triton_gpu.", "3.1 or 3.2"},         {"tt.experimental_descriptor", "3.3"},
      {"ttg.memdesc_subview", "3.3 or 3.4"}, {"ttg.barrier ", "3.7 or later"},
      {"ttg.memdesc_index", "3.5 or later"},
  };
  for (const Spelling& spelling : spellings) {
    if (llvm::StringRef(ttgir.text()).contains(spelling.text))
      return std::string("the Triton that wrote it (by its spelling, ") + spelling.releases + ")";
  }
  return "the Triton that wrote it";
}

std::string installAdvice(const SourceText& ttgir) {
  return "\nInstall " + releaseToInstall(ttgir) +
         " with 'pip install triton==VERSION', or name its Python with --python";
}

/// Throws the first of Triton's diagnostics that names a line of the kernel, or else `failure`.
[[noreturn]] void throwFailure(const SourceText& ttgir, const std::string& triton,
                               llvm::StringRef failure, llvm::StringRef log) {
  const std::string advice = installAdvice(ttgir);
  const std::string refusal = triton + " cannot compile this: ";
  llvm::SmallVector<llvm::StringRef> groups;
  const llvm::Regex diagnostic(R"re(kernel\.ttgir"?:([0-9]+):([0-9]+)\)?: error: (.*))re",
                               llvm::Regex::Newline);
  Location at{ttgir.name()};
  if (diagnostic.match(log, &groups) && llvm::to_integer(groups[1], at.line) &&
      llvm::to_integer(groups[2], at.column))
    throw EmitError(at, refusal + groups[3].str() + advice);

  const bool hasError = llvm::Regex("error: (.*)", llvm::Regex::Newline).match(log, &groups);
  throw EmitError(ttgir.name(), refusal + (hasError ? groups[1] : failure).str() + advice);
}

nlohmann::json readResult(const ScratchFolder& folder) {
  auto result =
      nlohmann::json::parse(folder.read("result.json"), nullptr, /*allow_exceptions=*/false);
  if (!result.is_object())
    throw ProcessError("cannot read Triton's result: it is no JSON object");
  return result;
}

} // namespace

std::optional<Target> targetOfTtgir(const SourceText& ttgir) {
  unsigned capability = 0;
  if (!llvm::to_integer(capabilityIn(ttgir), capability))
    return std::nullopt;
  return Target::fullFeatured(capability);
}

TritonOutput compileTtgir(const SourceText& ttgir, Target target, const std::string& python) {
  const ScratchFolder folder;
  folder.write("kernel.ttgir", withCapability(ttgir, target.capability));
  const ProgramResult run =
      runProgram(python, {folder.write("compile_ttgir.py", compileTtgirScript), folder.path(),
                          std::to_string(target.capability)});
  if (run.status != 0)
    throwFailure(ttgir, "the Triton of " + python,
                 llvm::StringRef(run.errors).trim().rsplit('\n').second, run.errors);

  nlohmann::json result = readResult(folder);
  const auto textOf = [&](const char* key) {
    return result[key].is_string() ? result[key].get<std::string>() : "";
  };
  if (!result["version"].is_string())
    throw EmitError(ttgir.name(), "compiling TTGIR needs Triton, and " + python + " has none (" +
                                      textOf("failure") + ")" + installAdvice(ttgir));
  if (result["failure"].is_string())
    throwFailure(ttgir, "Triton " + textOf("version"), textOf("failure"), run.errors);
  return {folder.read("kernel.ptx"),
          result["shared"].is_number_unsigned() ? result["shared"].get<std::uint64_t>() : 0,
          textOf("ptxas")};
}

} // namespace warplint::emit
