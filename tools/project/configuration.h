// What a `warplint.toml`, or `[tool.warplint]` in a `pyproject.toml`, can say.
#pragma once

#include "tools/project/fail_on.h"
#include "tools/project/rule_levels.h"
#include "warplint/options.h"

#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

struct Configuration {
  /// Empty for the defaults.
  std::string file;
  RuleChoice rules;
  std::vector<RuleLevel> levels;
  /// Globs, relative to the file's folder.
  std::vector<std::string> exclude;
  /// Absolute folders.
  std::vector<std::string> libraries;
  std::vector<KernelLaunch> kernels;
  std::string target;
  IrStage stage = IrStage::Auto;
  bool strict = false;
  std::optional<FailOn> failOn;
  /// As a path from the working folder.
  std::string baseline;
  /// Paths in them are relative to the file's folder.
  std::optional<std::vector<std::string>> nvccFlags;
};

/// Nothing for a `pyproject.toml` that has no `[tool.warplint]`. Throws `Failure`, with the line.
std::optional<Configuration> readConfiguration(const std::string& file);

} // namespace warplint::tools
