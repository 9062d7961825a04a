#include "driver/language.h"

#include "analyzer/exec/analysis.h"
#include "analyzer/mlir/reader/markup.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::driver {
namespace {

using llvm::StringRef;

// What a line of each language can start with, and a line of a log does not.
constexpr StringRef ptxOpenings[] = {".version", ".target", ".address_size",
                                     ".visible", ".entry",  ".func"};
constexpr StringRef mlirOpenings[] = {
    "module {",    "module @",      "module attributes", "builtin.module", "\"builtin.module\"",
    "tt.func",     "func.func",     "gpu.module",        "gpu.func",       "llvm.func",
    "\"tt.func\"", "\"func.func\"", "\"gpu.module\""};

bool startsWithAny(StringRef line, llvm::ArrayRef<StringRef> openings) {
  return llvm::any_of(openings, [&](StringRef opening) { return line.starts_with(opening); });
}

/// The first telling line decides, since a dump of MLIR can quote PTX further down.
Language byContent(const SourceText& source) {
  for (unsigned number = source.firstLine(); number <= source.lineCount(); ++number) {
    const StringRef line = StringRef(ir::trimMarkup(source.line(number))).ltrim();
    if (startsWithAny(line, ptxOpenings))
      return Language::Ptx;
    if (startsWithAny(line, mlirOpenings))
      return Language::Mlir;
  }
  return Language::Auto;
}

Language byExtension(StringRef name) {
  if (name.ends_with_insensitive(".ptx"))
    return Language::Ptx;
  if (name.ends_with_insensitive(".mlir") || name.ends_with_insensitive(".ttgir"))
    return Language::Mlir;
  return Language::Auto;
}

void requireText(StringRef text) {
  // A string that was written out with its terminator is still text.
  text = text.rtrim(StringRef("\0 \t\r\n", 5));
  if (text.empty())
    throw exec::ReadError(0, "the input is empty");
  if (const std::size_t nul = text.find('\0'); nul != StringRef::npos)
    throw exec::ReadError(nul, "the input is binary, not PTX or MLIR text: it holds a NUL byte");
}

} // namespace

Language detectLanguage(const SourceText& source, Language requested) {
  requireText(source.text());
  if (requested != Language::Auto)
    return requested;
  if (const Language language = byContent(source); language != Language::Auto)
    return language;
  if (const Language language = byExtension(source.name()); language != Language::Auto)
    return language;
  throw exec::ReadError(0, "the input is neither PTX nor MLIR: it has no .version directive, "
                           "module or function");
}

} // namespace warplint::driver
