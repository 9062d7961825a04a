#include "core/hardware.h"

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string_view>

namespace warplint {
namespace {

constexpr std::uint64_t kilobyte = 1024;

/// Also of sm_100, sm_103 and sm_110. Other GPUs have less, but refuse a launch that asks for more
/// than they have, so their code is held to the same limits.
constexpr Target usual{.name = "sm_90"};
constexpr Target largest{.name = "sm_107",
                         .sharedBytes = 327 * kilobyte,
                         .tensorColumns = 576,
                         .descriptorAddressBits = 15};
constexpr Target targets[] = {usual, largest};
constexpr unsigned newestNumber = 121;

} // namespace

const Target& findTarget(std::string_view name) {
  for (const Target& target : targets)
    if (name.starts_with(target.name))
      return target;
  llvm::StringRef rest = name;
  unsigned number = 0;
  const bool isNewer =
      rest.consume_front("sm_") && !rest.consumeInteger(10, number) && number > newestNumber;
  return isNewer ? largest : usual;
}

} // namespace warplint
