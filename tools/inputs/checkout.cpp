#include "tools/inputs/checkout.h"

#include "core/paths.h"
#include "tools/common/failure.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <utility>

namespace warplint::tools {
namespace {

using llvm::StringRef;

// The lists name what is allowed, since nvcc and the host compilers have undocumented flags too.

/// nvcc puts their values between double quotes.
constexpr StringRef quotedFlags =
    "D|define-macro|U|undefine-macro|I|include-path|isystem|system-include|include|pre-include|L|"
    "library-path|l|library";

constexpr StringRef valueFlags =
    "O|optimize|Ofc|Ofast-compile|std|m|machine|rdc|relocatable-device-code|maxrregcount|ftz|"
    "prec-div|prec-sqrt|fmad|default-stream|cudart|cudadevrt|dopt|t|threads|split-compile(-"
    "extended)?"
    "|ftemplate-(depth|backtrace-limit)|Werror|diag-(error|warn|suppress)|brief-diag(nostics)?|"
    "static-global-template-stub|device-entity-has-hidden-visibility|compress-mode|opt-info|"
    "optimization-info|jtd|jump-table-density|device-stack-protector|frandom-seed|e|entries|"
    // Nothing is linked or packed.
    "Xlinker|linker-options|Xnvlink|nvlink-options|Xfatbin|Xarchive|archive-options";

constexpr StringRef switches =
    "g|debug|w|disable-warnings|v|verbose|use_fast_math|restrict|noeh|no-exceptions|no-compress|"
    "(expt-)?extended-lambda|expt-relaxed-constexpr|allow-unsupported-compiler|"
    "forward-unknown-(to-host-compiler|to-host-linker|opts)|extra-device-vectorization|"
    "keep-device-functions|src-in-ptx|source-in-ptx|res-usage|resource-usage|m64|t[0-9]+|"
    "(no-)?(err-no|display-error-number)|nohdinitlist|nohdmoveforward|no-host-device-[a-z-]+|"
    "no-align-double|ewp|extensible-whole-program|W[A-Za-z-]+";

constexpr StringRef hostFlags =
    "-O[0-9a-z]*|-g[0-9a-z-]*|-w|-pipe|-pthread|-pedantic(-errors)?|-rdynamic|-std=[a-z0-9+]+|"
    "-[DUI][^-].*|-W[A-Za-z][A-Za-z0-9+-]+(=[a-z0-9+-]+)?|-m[a-z0-9.-]+(=[a-z0-9.+-]+)?|"
    "-fno-[a-z0-9-]+(=[a-z]+)?|-f(PI[CE]|pi[ce]|openmp(-simd)?|exceptions|rtti|permissive|wrapv|"
    "fast-math|strict-aliasing|(un)?signed-char|(function|data)-sections|unroll-loops|coroutines|"
    "stack-protector(-[a-z]+)?|visibility-inlines-hidden|sized-deallocation|concepts|char8_t)|"
    "-f(visibility|abi-version|diagnostics-color|max-errors|template-[a-z-]+|constexpr-[a-z-]+|"
    "sanitize|fp-contract|message-length|lto|cf-protection)(=[a-z0-9]+)?";

constexpr StringRef ptxasFlags =
    "-O[0-9]|-v|--verbose|-w|--?warn-[a-z-]+|-Werror|--warning-as-error|--?suppress-[a-z-]+|"
    "--?(dlcm|dscm|maxrregcount|opt-level|register-usage-level|allow-expensive-optimizations)"
    "(=[a-z0-9]+)?|[0-9]+";

constexpr StringRef frontEndFlags =
    "--diag_(suppress|remark|warning|error)(=[a-z0-9_]+)?|--display_error_number|[a-z0-9_]+";

constexpr StringRef compilerNames =
    "([A-Za-z0-9_.-]+-)?(gcc|cc|clang|icx|icpx|icc|icpc|(g|c|clang|nvc)\\+\\+)(-[0-9.]+)?";

bool matches(StringRef pattern, StringRef text) {
  return llvm::Regex(("^(" + pattern + ")$").str()).match(text);
}

/// A shell leaves it alone, even without quotes.
bool isPlain(StringRef text) {
  return llvm::all_of(text,
                      [](char c) { return llvm::isAlnum(c) || StringRef("_+=.,:/-").contains(c); });
}

/// A shell leaves it alone between double quotes, and the compiler takes no part of it for a flag
/// or a response file. nvcc escapes the quotes of a macro, and takes "\," for a comma.
bool isInertInQuotes(StringRef value, bool isMacro) {
  const std::string text = isMacro ? llvm::join(llvm::split(value, "\\,"), "_") : value.str();
  return text.find_first_of(isMacro ? "$`\\\n" : "$`\\\n\"") == std::string::npos &&
         llvm::none_of(llvm::split(text, ','), [](StringRef part) {
           return part.starts_with("@") || part.starts_with("-");
         });
}

/// The flags that may be passed on through the flag `name`; empty if it passes nothing on.
StringRef forwardedBy(StringRef name) {
  if (name == "Xcompiler" || name == "compiler-options")
    return hostFlags;
  if (name == "Xptxas" || name == "ptxas-options")
    return ptxasFlags;
  return name == "Xcudafe" ? frontEndFlags : "";
}

bool areAllAllowed(StringRef allowed, StringRef flags) {
  llvm::SmallVector<StringRef> parts;
  llvm::SplitString(flags, parts, ", \"'");
  // An open quote would join the words that follow, and -mllvm passes its value further on.
  const std::size_t singles = flags.count('\'');
  const std::size_t doubles = flags.count('"');
  return std::min(singles, doubles) == 0 && (singles + doubles) % 2 == 0 &&
         !flags.contains("-mllvm") && llvm::all_of(parts, [&](StringRef part) {
           return isPlain(part) && matches(allowed, part);
         });
}

} // namespace

Checkout::Checkout(std::string file) : file_(std::move(file)) {
  const std::string folder = realPath(parentOf(absolutePath(file_)));
  roots_.push_back(repositoryOf(folder).value_or(folder));
  // The file may lie in a submodule, or in a subfolder of an unpacked archive.
  const std::string here = repositoryOf(".").value_or(realPath("."));
  if (here != "/" && pathBelow(here, absolutePath(file_)))
    roots_.push_back(here);
}

bool Checkout::holds(const std::string& path) const {
  const std::string real = realPath(path);
  return llvm::any_of(roots_, [&](const std::string& root) { return pathBelow(root, real); });
}

void Checkout::refuse(const std::string& word, const std::string& why) const {
  const char* flag = extensionOf(file_) == ".json" ? "-p" : "--config";
  throw Failure(file_, "nvcc flag '" + word + "' is refused, since " + why +
                           "; if you trust this file, name it with " + flag);
}

NvccCommand Checkout::parse(const std::string& source, const std::string& folder,
                            const std::vector<std::string>& words) const {
  const auto vetResponseFile = [&](const std::string& file) {
    if (!holds(file))
      refuse(file, "it reads flags from outside the checkout");
  };
  NvccCommand command =
      parseNvccCommand(source, folder, expandResponseFiles(words, folder, vetResponseFile));
  vet(command);
  return command;
}

void Checkout::vet(NvccCommand& command) const {
  std::vector<std::string>& flags = command.flags;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    const std::string word = flags[index];
    const auto [spelling, joined] = StringRef(word).split('=');
    const StringRef name = spelling.ltrim('-');
    const bool isJoined = spelling.size() < word.size();
    const auto takeValue = [&] {
      if (!isJoined && index + 1 == flags.size())
        refuse(word, "it lacks its value");
      return isJoined ? joined.str() : flags[++index];
    };

    bool isAllowed = false;
    if (name.size() == spelling.size()) {
      refuse(word, "it is no flag");
    } else if (name == "ccbin" || name == "compiler-bindir") {
      const std::string compiler = vetCompiler(takeValue(), command.folder);
      flags[index] = isJoined ? "-ccbin=" + compiler : compiler;
      continue;
    } else if (const StringRef allowed = forwardedBy(name); !allowed.empty()) {
      isAllowed = areAllAllowed(allowed, takeValue());
    } else if (matches(quotedFlags, name)) {
      isAllowed = isInertInQuotes(takeValue(), name == "D" || name == "define-macro");
    } else if (matches(valueFlags, name)) {
      isAllowed = isPlain(takeValue());
    } else if (matches("-[DUIL].+|-l[a-z][^=]*", word)) {
      isAllowed = isInertInQuotes(StringRef(word).drop_front(2), word[1] == 'D');
    } else {
      isAllowed = isPlain(word) && ((!isJoined && matches(switches, name)) ||
                                    (matches(hostFlags, word) && word != "-mllvm"));
    }
    if (!isAllowed)
      refuse(word == flags[index] ? word : word + " " + flags[index],
             "it holds shell syntax, or is not known to be harmless");
  }
}

std::string Checkout::vetCompiler(const std::string& compiler, const std::string& folder) const {
  const std::string word = "-ccbin " + compiler;
  const std::string path = absolutePath(compiler, folder);
  const std::string name = llvm::sys::path::filename(path).str();
  // nvcc seeks a bare name on PATH, unless its working folder has such an entry.
  const bool isBare = name == compiler && !llvm::sys::fs::exists(path);
  // Links are resolved here, as nvcc could find them elsewhere. A compiler goes by its own name.
  const std::string resolved = isBare ? compiler : realPath(parentOf(path)) + "/" + name;
  if (!isPlain(resolved))
    refuse(word, "it holds shell syntax");
  if (!isBare && (holds(resolved) || holds(parentOf(resolved))))
    refuse(word, "it would run a program of the checkout");
  if (!matches(compilerNames, name) && (isBare || !llvm::sys::fs::is_directory(resolved)))
    refuse(word, "it names no known compiler");
  return resolved;
}

} // namespace warplint::tools
