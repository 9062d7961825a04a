// Finds the launches in the probe's dump of host code.
#pragma once

#include "tools/launch/declarations.h"
#include "warplint/options.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// The probe writes this, and then the bytes of the box, at the start of a tensor map.
constexpr std::int32_t tensorMapTag = 0x626f7821;

/// Whether the host code is that of the file that defines the kernels.
enum class Unit { Same, Other };

/// The launches of the kernels that `declarations` has, in the order of the dump. The files of
/// their positions are as the compiler named them.
std::vector<LaunchSite> readLaunchSites(std::string_view dump, const Declarations& declarations,
                                        Unit unit);

/// Leaves each distinct launch once. Where a kernel has many at one shape, one with the facts that
/// they share stands for them.
std::vector<LaunchSite> distinctSites(std::vector<LaunchSite> sites);

} // namespace warplint::tools
