// The command line of `warplint`.
#pragma once

#include "reports/format.h"
#include "tools/check/session.h"
#include "tools/inputs/plan.h"
#include "tools/project/fail_on.h"

#include <optional>
#include <span>
#include <string>

namespace warplint::tools {

struct Arguments {
  InputRequest request;
  CheckSettings settings;
  std::string config;
  std::string baseline;
  std::string writeBaseline;
  std::optional<FailOn> failOn;
  unsigned jobs = 1;

  reports::Format format = reports::Format::Text;
  std::string output = "-";
  /// Nothing to decide by the terminal.
  std::optional<bool> colour;
  bool verbose = false;

  std::optional<RuleName> explain;
  bool listRules = false;
  /// Of `--converges-at`.
  std::vector<SourcePosition> barrierLines;
  bool servesEditor = false;
  /// What the language server asks of this process.
  std::string editorJob;
};

/// Nothing if the help or the version has been printed. Throws `Failure` for bad usage.
std::optional<Arguments> readArguments(std::span<char* const> words);

} // namespace warplint::tools
