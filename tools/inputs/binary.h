// Objects, archives, libraries and executables, read through cuobjdump.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// Judged by the file's first bytes.
bool isBinary(const std::string& path);

/// Compiled code that no PTX in the file stands for.
struct MachineCode {
  /// Empty where the file does not name the kernels.
  std::string symbol;
  /// Why it cannot be checked, and what to do.
  std::string message;
};

/// The code in a `cuobjdump` listing that is for a newer architecture than the PTX beside it.
std::vector<MachineCode> codeWithoutPtx(std::string_view listing);

struct DeviceCode {
  /// What `cuobjdump -ptx` prints.
  std::string listing;
  /// Sorted by symbol.
  std::vector<MachineCode> withoutPtx;
};

/// Throws `Failure` if cuobjdump is missing, or finds no device code.
DeviceCode extractDeviceCode(const std::string& path);

} // namespace warplint::tools
