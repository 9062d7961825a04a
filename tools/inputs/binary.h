// Objects, archives, libraries and executables, read through cuobjdump.
#pragma once

#include <string>
#include <vector>

namespace warplint::tools {

/// Judged by the file's first bytes.
bool isBinary(const std::string& path);

struct DeviceCode {
  /// What `cuobjdump -ptx` prints.
  std::string listing;
  /// The symbols of the kernels that have been compiled to SASS and have no PTX, sorted.
  std::vector<std::string> sassOnly;
};

/// Throws `Failure` if cuobjdump is missing, or finds no device code.
DeviceCode extractDeviceCode(const std::string& path);

} // namespace warplint::tools
