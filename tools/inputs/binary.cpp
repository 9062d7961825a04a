#include "tools/inputs/binary.h"

#include "core/paths.h"
#include "core/process.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace warplint::tools {
namespace {

using llvm::StringRef;

/// ELF, an archive, and a fat binary.
constexpr StringRef magicNumbers[] = {"\177ELF", "!<arch>\n", "\x50\xED\x55\xBA"};

std::string dump(const std::string& cuobjdump, const char* what, const std::string& path) {
  ProgramResult result = runProgram(cuobjdump, {what, absolutePath(path)});
  if (result.status != 0)
    throw Failure(StringRef(result.errors).contains("does not contain device code")
                      ? "the file is binary, and holds no device code"
                      : "cuobjdump cannot read the file: " + StringRef(result.errors).trim().str());
  return std::move(result.output);
}

/// The word after `mark`, on each line that has it.
std::set<StringRef> namesAfter(StringRef text, StringRef mark) {
  std::set<StringRef> names;
  for (std::size_t at = text.find(mark); at != StringRef::npos; at = text.find(mark, at + 1))
    names.insert(text.substr(at + mark.size()).ltrim().take_until([](char letter) {
      return letter == '(' || llvm::isSpace(letter);
    }));
  return names;
}

} // namespace

bool isBinary(const std::string& path) {
  constexpr std::size_t longestMagic = 8;
  const std::string start = readFileStart(path, longestMagic);
  return llvm::any_of(magicNumbers,
                      [&](StringRef magic) { return StringRef(start).starts_with(magic); });
}

DeviceCode extractDeviceCode(const std::string& path) {
  const std::optional<std::string> cuobjdump = findCudaProgram("cuobjdump");
  if (!cuobjdump)
    throw Failure("cuobjdump is needed to read a binary file, and is not on PATH or under "
                  "CUDA_HOME; install the CUDA toolkit, or the nvidia-cuda-cuobjdump package");
  DeviceCode code{dump(*cuobjdump, "-ptx", path)};
  const std::set<StringRef> withPtx = namesAfter(code.listing, ".entry ");
  const std::string symbols = dump(*cuobjdump, "-symbols", path);
  for (const StringRef symbol : namesAfter(symbols, "STO_ENTRY "))
    if (!withPtx.contains(symbol))
      code.sassOnly.push_back(symbol.str());
  return code;
}

} // namespace warplint::tools
