// Learns how a CUDA file launches its kernels, by compiling its host code. Nothing is run.
//
// The headers in probe/ turn the runtime's launch calls into markers. GCC inlines and folds
// constants as usual, and its dump then shows each marker's operands: numbers, or short
// expressions over the values that the kernel gets as arguments.
#pragma once

#include "tools/inputs/cuda_compiler.h"

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// The host code did not compile as a probe, or took too long.
class ProbeFailure : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// What a file and its headers say, judging by their words alone.
struct HostText {
  bool mayLaunch = false;
  bool hasTensorMaps = false;
  /// Changes with any of the files.
  std::string digest;
};

HostText scanHostText(const std::vector<std::string>& files);

/// Whether the user's own files among these ask for a dependent launch.
bool asksForDependentLaunch(const std::vector<std::string>& files);

struct Probe {
  /// The functions of GCC's dump that hold markers.
  std::string dump;
  /// Those that it read, which may be more than the device code needs.
  std::vector<std::string> files;
};

/// The `stubs` of an earlier compile, if there are any, spare it the device's pass. Throws
/// `ProbeFailure`.
Probe probeHost(const CudaCompiler& compiler, const HostText& text, std::string_view stubs,
                std::chrono::seconds limit);

} // namespace warplint::tools
