// What a caller can say about an input and how to check it.
#pragma once

#include "warplint/source.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint {

struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

/// Fixes a kernel argument, or the field at `offset` of one. `name` is the parameter's name in the
/// input, or its position counted from 0.
struct PinnedParam {
  std::string name;
  unsigned offset = 0;
  std::int64_t value = 0;
};

/// What the source calls the argument at `position`, or its field at `offset`.
struct ParamName {
  unsigned position = 0;
  unsigned offset = 0;
  std::string name;
};

/// How a kernel is launched. The shapes apply only where the input does not state them.
struct Launch {
  std::optional<Dim3> threads;
  std::optional<Dim3> cluster;
  /// Dynamic shared memory.
  std::optional<std::uint64_t> sharedBytes;
  std::vector<PinnedParam> params;
  /// The bytes that one copy moves, for each tensor map that the kernel takes by value, in order.
  std::vector<std::uint64_t> tensorMapBytes;
  std::optional<Dim3> grid;
  /// C integer expressions that every launch satisfies, such as "K % 64 == 0".
  std::vector<std::string> assumptions;
  /// The arguments of a launch that really happens. Others are explored too.
  std::vector<PinnedParam> observedParams;
  std::vector<ParamName> paramNames;
  /// The kernel may start before the one ahead of it in its stream has finished.
  bool dependent = false;
};

/// A launch for the kernels whose symbol or readable name matches `glob`.
struct KernelLaunch {
  std::string glob;
  Launch launch;
};

/// One of the ways in which host code launches the kernel `symbol`.
struct LaunchSite {
  std::string symbol;
  SourcePosition position;
  Launch launch;
};

/// An array or a member of it in shared memory, as the source declares it.
struct SharedElements {
  struct Dimension {
    std::uint64_t count = 0;
    std::uint64_t stride = 0;
  };

  /// The variable's name, then members, with "[]" for each dimension: "stage[].full[]".
  std::string path;
  /// Of the first element, from the start of the variable.
  std::uint64_t offset = 0;
  std::uint64_t elementBytes = 1;
  /// Outermost first. The count of an array of unknown size is 0.
  std::vector<Dimension> dimensions;
};

/// The shared variables of the kernel `symbol`, so that messages can name their elements.
struct SharedLayout {
  std::string symbol;
  std::vector<SharedElements> elements;
};

/// Which synchronisation a TTGIR must already hold.
enum class IrStage { Auto, Scheduled, Final, Explicit };

enum class Language { Auto, Ptx, Mlir };

struct Options {
  Language language = Language::Auto;
  /// Wins, field by field, over `kernelLaunches`.
  Launch launch;
  std::vector<KernelLaunch> kernelLaunches;
  /// Such as "sm_90a"; used where the input does not state it.
  std::string target;
  /// Such as "3.6.0"; a TTGIR does not name the Triton that wrote it.
  std::string tritonVersion;
  IrStage stage = IrStage::Auto;
  /// Also report what only the letter of the PTX ISA forbids.
  bool strict = false;
  /// Check only the kernels that match one of these; all, if there is none.
  std::vector<std::string> kernelGlobs;
  /// How many of one input's kernels may be checked at once. Results do not depend on it.
  unsigned jobs = 1;
  /// Folders of more libraries. A finding inside one stands on the line that calls into it.
  std::vector<std::string> libraries;
  /// A kernel is checked at each of its sites. `launch` and `kernelLaunches` win over them.
  std::vector<LaunchSite> launchSites;
  std::vector<SharedLayout> sharedLayouts;
};

} // namespace warplint
