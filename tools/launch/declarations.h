// What the source calls a kernel's arguments and shared variables, from the C that nvcc's front end
// makes of the device code. There, templates are instantiated and every bound is a number.
#pragma once

#include "warplint/options.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// An argument, or a member or element of one, that has no parts of its own.
struct ArgumentField {
  enum class Kind { Integer, Pointer, TensorMap, Other };

  unsigned position = 0;
  unsigned offset = 0;
  unsigned bytes = 0;
  Kind kind = Kind::Other;
  /// As an assumption writes it: "n", "params.size.k", "strides[1]".
  std::string name;
  /// It is a whole argument, and no struct.
  bool isScalar = false;
};

struct Declarations {
  /// By the kernel's symbol, in the order of position and offset.
  std::map<std::string, std::vector<ArgumentField>, std::less<>> arguments;
  /// By the variable's symbol.
  std::map<std::string, std::vector<SharedElements>, std::less<>> sharedVariables;
};

/// A declaration that it cannot read, or whose layout it cannot tell, is left out.
Declarations readDeclarations(std::string_view deviceCode);

} // namespace warplint::tools
