#include "core/hardware.h"

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string_view>

namespace warplint {
namespace {

constexpr std::uint64_t kilobyte = 1024;

/// Of sm_90, sm_100, sm_103 and sm_110. Code for an older target runs on these too.
constexpr Target usual{.name = "sm_90"};
constexpr Target largest{.name = "sm_107",
                         .sharedBytes = 327 * kilobyte,
                         .tensorColumns = 576,
                         .descriptorAddressBits = 15};
constexpr Target targets[] = {
    largest,
    {.name = "sm_120a", .sharedBytes = 99 * kilobyte},
    {.name = "sm_120f", .sharedBytes = 99 * kilobyte},
    {.name = "sm_121a", .sharedBytes = 99 * kilobyte},
    {.name = "sm_121f", .sharedBytes = 99 * kilobyte},
};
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
