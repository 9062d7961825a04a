// Finds the configuration of each input, and joins it with the flags.
#pragma once

#include "tools/project/configuration.h"

#include <map>
#include <memory>
#include <string>

namespace warplint::tools {

/// Reads each configuration once. They stay valid as long as this object, which is for one thread.
class Project {
public:
  /// `configFile`, if it is not empty, serves every input. Throws `Failure`.
  explicit Project(const std::string& configFile = {});

  /// The nearest configuration at or above `folder`, else the working folder's, else the defaults.
  /// Throws `Failure`.
  const Configuration& configurationAt(const std::string& folder);

  /// Whether the user named the configuration, and so vouches for it.
  bool isNamed() const { return chosen_ != nullptr; }

private:
  std::shared_ptr<const Configuration> search(const std::string& folder);

  std::shared_ptr<const Configuration> chosen_;
  std::map<std::string, std::shared_ptr<const Configuration>> byFolder_;
  Configuration defaults_;
};

/// Whether the configuration excludes `path`, or a folder that holds it.
bool isExcluded(const std::string& path, const Configuration& configuration);

/// The `flags`, over the configuration, over what a Triton cache says beside `input`.
Options optionsFor(const std::string& input, Options flags, const Configuration& configuration);

} // namespace warplint::tools
