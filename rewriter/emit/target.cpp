#include "rewriter/emit/target.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>

namespace warplint::emit {
namespace {

struct Architecture {
  unsigned capability;
  PtxVersion since;
};

constexpr Architecture architectures[] = {
    {70, {6, 0}},  {72, {6, 1}},  {75, {6, 3}},  {80, {7, 0}},  {86, {7, 1}},
    {87, {7, 4}},  {88, {9, 0}},  {89, {7, 8}},  {90, {7, 8}},  {100, {8, 6}},
    {101, {8, 6}}, {103, {8, 8}}, {110, {9, 0}}, {120, {8, 7}}, {121, {8, 8}},
};

constexpr unsigned firstWithArchitectureFeatures = 90;
constexpr unsigned firstWithFamilyFeatures = 100;

const Architecture* findArchitecture(unsigned capability) {
  const auto* found = std::ranges::find(architectures, capability, &Architecture::capability);
  return found == std::end(architectures) ? nullptr : found;
}

} // namespace

std::optional<PtxVersion> PtxVersion::parse(std::string_view text) {
  const auto [major, minor] = llvm::StringRef(text).split('.');
  PtxVersion version;
  if (major.getAsInteger(10, version.major) || minor.getAsInteger(10, version.minor))
    return std::nullopt;
  return version;
}

std::string PtxVersion::str() const {
  return std::to_string(major) + "." + std::to_string(minor);
}

std::optional<Target> Target::parse(std::string_view name) {
  llvm::StringRef rest = name;
  Target target;
  if (!rest.consume_front("sm_") || rest.consumeInteger(10, target.capability) ||
      !findArchitecture(target.capability))
    return std::nullopt;
  if (rest == "a" && target.capability >= firstWithArchitectureFeatures)
    target.features = Features::Architecture;
  else if (rest == "f" && target.capability >= firstWithFamilyFeatures)
    target.features = Features::Family;
  else if (!rest.empty())
    return std::nullopt;
  return target;
}

std::optional<Target> Target::fullFeatured(unsigned capability) {
  if (!findArchitecture(capability))
    return std::nullopt;
  const bool hasMore = capability >= firstWithArchitectureFeatures;
  return Target{capability, hasMore ? Features::Architecture : Features::Portable};
}

std::string Target::name() const {
  std::string portable = "sm_" + std::to_string(capability);
  switch (features) {
  case Features::Architecture: return portable + "a";
  case Features::Family: return portable + "f";
  case Features::Portable: break;
  }
  return portable;
}

PtxVersion Target::firstPtxVersion() const {
  const PtxVersion since = findArchitecture(capability)->since;
  switch (features) {
  case Features::Architecture: return std::max(since, PtxVersion{8, 0});
  case Features::Family: return std::max(since, PtxVersion{8, 8});
  case Features::Portable: break;
  }
  return since;
}

} // namespace warplint::emit
