#include "tools/inputs/binary.h"

#include "core/paths.h"
#include "core/process.h"
#include "core/read_log.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace warplint::tools {
namespace {

using llvm::StringRef;

constexpr StringRef thinMagic = "!<thin>\n";
/// ELF, the two kinds of archive, and a fat binary.
constexpr StringRef magicNumbers[] = {"\177ELF", "!<arch>\n", thinMagic, "\x50\xED\x55\xBA"};

std::string dump(const std::string& cuobjdump, const char* what, const std::string& path) {
  ProgramResult result = runProgram(cuobjdump, {what, absolutePath(path)});
  if (result.status != 0)
    throw Failure(StringRef(result.errors).contains("does not contain device code")
                      ? "the file is binary, and holds no device code"
                      : "cuobjdump cannot read the file: " + StringRef(result.errors).trim().str());
  return std::move(result.output);
}

/// "sm_90a" has features that "sm_90" lacks, so it counts as newer.
struct Architecture {
  unsigned number = 0;
  StringRef suffix;

  static Architecture parse(StringRef name) {
    Architecture result;
    result.suffix = name.trim();
    result.suffix.consume_front("sm_");
    std::ignore = result.suffix.consumeInteger(10, result.number);
    return result;
  }

  std::string name() const { return std::to_string(number) + suffix.str(); }
  int featureLevel() const { return suffix == "a" ? 2 : suffix.empty() ? 0 : 1; }
  bool operator<(const Architecture& other) const {
    return std::pair(number, featureLevel()) < std::pair(other.number, other.featureLevel());
  }
};

using Newest = std::map<StringRef, Architecture>;

void raise(Newest& newest, StringRef key, const Architecture& architecture) {
  const auto [entry, isNew] = newest.try_emplace(key, architecture);
  entry->second = std::max(entry->second, architecture);
}

/// The newest architecture for which a listing has each thing.
struct Contents {
  /// By symbol.
  Newest ptxKernels;
  Newest sassKernels;
  /// By the member of an archive, which is empty for any other file.
  Newest ptx;
  Newest sass;
  Newest lto;

  explicit Contents(StringRef listing) {
    StringRef member;
    Newest* section = nullptr;
    Architecture architecture;
    for (StringRef line : llvm::split(listing, '\n')) {
      if (line.consume_front("member ")) {
        member = line.rtrim(":\r");
      } else if (line.consume_front("Fatbin ")) {
        section = line.starts_with("ptx") ? &ptx : line.starts_with("elf") ? &sass : &lto;
      } else if (section && line.consume_front("arch = ")) {
        architecture = Architecture::parse(line);
        raise(*section, member, architecture);
      } else {
        noteSymbol(line, ".entry ", ptxKernels, architecture);
        noteSymbol(line, "STO_ENTRY ", sassKernels, architecture);
      }
    }
  }

  static void noteSymbol(StringRef line, StringRef mark, Newest& kernels,
                         const Architecture& architecture) {
    const StringRef symbol = line.split(mark).second.ltrim().take_until(
        [](char letter) { return letter == '(' || llvm::isSpace(letter); });
    if (!symbol.empty())
      raise(kernels, symbol, architecture);
  }
};

/// What `compiled` has for a newer architecture than `ptx`. `areSymbols` tells of their keys.
std::vector<MachineCode> newerThanPtx(const Newest& compiled, const Newest& ptx, StringRef form,
                                      bool areSymbols) {
  std::vector<MachineCode> code;
  for (const auto& [key, architecture] : compiled) {
    const auto found = ptx.find(key);
    if (found != ptx.end() && !(found->second < architecture))
      continue;
    // A bare cubin does not name its architecture here.
    const std::string name = architecture.number == 0 ? "90a" : architecture.name();
    std::string message = (areSymbols || key.empty() ? "the file" : key.str()) + " holds only " +
                          form.str() + (architecture.number == 0 ? "" : " for sm_" + name);
    if (found != ptx.end())
      message += ", and PTX for the older sm_" + found->second.name();
    message += "; compile with -gencode arch=compute_" + name + ",code=compute_" + name +
               ", or the like, to embed PTX";
    code.push_back({areSymbols ? key.str() : "", message});
  }
  return code;
}

/// The members of a thin archive are files of their own.
void noteMembers(const Contents& contents, const std::string& archive) {
  for (const Newest* members : {&contents.ptx, &contents.sass, &contents.lto})
    for (const auto& [member, architecture] : *members)
      noteRead(absolutePath(member.rsplit(':').second.str(), parentOf(archive)));
}

} // namespace

std::vector<MachineCode> codeWithoutPtx(std::string_view listing) {
  const Contents contents(listing);
  std::vector<MachineCode> code =
      newerThanPtx(contents.sass, contents.ptx, "SASS", /*areSymbols=*/false);
  llvm::append_range(code,
                     newerThanPtx(contents.lto, contents.ptx, "LTO code", /*areSymbols=*/false));
  return code;
}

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
  const Contents contents(code.listing);
  const std::string symbols = dump(*cuobjdump, "-symbols", path);
  code.withoutPtx = newerThanPtx(contents.lto, contents.ptx, "LTO code", /*areSymbols=*/false);
  llvm::append_range(code.withoutPtx,
                     newerThanPtx(Contents(symbols).sassKernels, contents.ptxKernels, "SASS",
                                  /*areSymbols=*/true));
  if (readFileStart(path, thinMagic.size()) == thinMagic)
    noteMembers(contents, path);
  return code;
}

} // namespace warplint::tools
