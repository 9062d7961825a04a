#pragma once

#include "warplint/source.h"

#include <stdexcept>

namespace warplint::emit {

/// Why no code can be emitted. The text is ready to print: "FILE[:LINE:COLUMN]: error: CAUSE".
class EmitError : public std::runtime_error {
public:
  EmitError(const std::string& file, const std::string& cause)
      : runtime_error(file + ": error: " + cause) {}
  EmitError(const Location& at, const std::string& cause)
      : EmitError(at.file + ":" + std::to_string(at.line) + ":" + std::to_string(at.column),
                  cause) {}
};

} // namespace warplint::emit
