// The command line of warplint-rewrite.
#pragma once

#include "warplint/options.h"
#include "warplint/report.h"

#include <span>

namespace warplint::tools {

enum class Product { Source, Ptx, Cubin };

struct RewriteRequest {
  std::string input;
  std::string output;
  Product product = Product::Source;
  /// The JSON report whose fixes to apply; empty to find them afresh.
  std::string report;
  Safety allowed = Safety::Safe;
  Options options;
  /// Empty unless the user has named them.
  std::string configuration;
  std::string ptxas;
  std::string python;
};

/// Nothing if the help or the version was printed. Throws `Failure`.
std::optional<RewriteRequest> parseRequest(std::span<char* const> arguments);

} // namespace warplint::tools
