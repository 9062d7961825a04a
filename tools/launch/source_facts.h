// Adds to an input's options what its source says of its kernels.
#pragma once

#include "tools/launch/declarations.h"
#include "tools/launch/kernel_source.h"
#include "warplint/options.h"

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace warplint::tools {

/// What compiling a CUDA file has told.
struct CudaFacts {
  Declarations declarations;
  std::vector<LaunchSite> sites;
};

/// An assumption, and where the user states it. One from a flag has no file.
struct StatedAssumption {
  std::string file;
  unsigned line = 0;
  std::string expression;

  auto operator<=>(const StatedAssumption&) const = default;
};

/// For each assumption, the arguments of all the kernels that it applies to. A name need be known
/// to only one of them, so it takes the whole run to call one unknown.
class AssumptionScopes {
public:
  void add(const StatedAssumption& assumption, const std::set<std::string>& names);
  void merge(const AssumptionScopes& other);
  /// Throws `Failure` for the first name that no kernel has.
  void refuseUnknownNames() const;

private:
  std::map<StatedAssumption, std::set<std::string>> names_;
};

struct SourceContext {
  /// The path of the input, and of its configuration.
  std::string input;
  std::string configuration;
  KernelSources& sources;
  /// Null unless the input is a CUDA file.
  const CudaFacts* cuda = nullptr;
};

/// Throws `Failure` for a malformed comment.
AssumptionScopes addSourceFacts(const SourceText& source, const SourceContext& context,
                                Options& options);

} // namespace warplint::tools
