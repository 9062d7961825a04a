#include "reports/line_hash.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <unordered_map>

namespace warplint::reports {
namespace {

constexpr std::size_t windowSize = 100;
constexpr std::uint64_t base = 37;
constexpr llvm::UTF16 endOfFile = 0xFFFF;

/// The UTF-16 units that are hashed: no space or tab, and every line end as one line feed.
std::vector<llvm::UTF16> significantUnits(std::string_view text) {
  llvm::SmallVector<llvm::UTF16, 0> units;
  if (!llvm::convertUTF8ToUTF16String(text, units))
    return {};
  std::vector<llvm::UTF16> kept;
  llvm::UTF16 previous = 0;
  for (const llvm::UTF16 unit : units) {
    if (unit != ' ' && unit != '\t' && !(unit == '\n' && previous == '\r'))
      kept.push_back(unit == '\r' ? '\n' : unit);
    previous = unit;
  }
  kept.push_back(endOfFile);
  return kept;
}

} // namespace

std::vector<std::string> githubLineHashes(std::string_view text) {
  const std::vector<llvm::UTF16> units = significantUnits(text);
  std::unordered_map<std::uint64_t, unsigned> repeats;
  std::vector<std::string> hashes;
  for (std::size_t start = 0; start < units.size(); ++start) {
    if (start > 0 && units[start - 1] != '\n')
      continue;
    std::uint64_t hash = 0;
    for (std::size_t i = start; i < start + windowSize; ++i)
      hash = hash * base + (i < units.size() ? units[i] : 0);
    hashes.push_back(llvm::utohexstr(hash, /*LowerCase=*/true) + ":" +
                     std::to_string(++repeats[hash]));
  }
  return hashes;
}

} // namespace warplint::reports
