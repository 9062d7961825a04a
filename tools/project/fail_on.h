// What makes a check fail.
#pragma once

#include "warplint/report.h"

#include <string_view>

namespace warplint::tools {

struct FailOn {
  bool error = true;
  bool warning = false;
  /// A kernel that is partial or skipped.
  bool incomplete = false;

  /// Any of "error", "warning" and "incomplete" with commas, or "never". Throws `Failure`.
  static FailOn parse(std::string_view text);

  bool fails(const Report& report) const;
};

} // namespace warplint::tools
