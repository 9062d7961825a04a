// Finds the CUDA files that include a header, without compiling them.
#pragma once

#include <map>
#include <set>
#include <string>

namespace warplint::tools {

/// The `#include` lines of a project. Conditions round them are ignored, and so are the search
/// paths, so it errs towards naming too many files.
class IncludeGraph {
public:
  /// Reads the C++ and CUDA files of `folder`; with `isRecursive`, those below it too.
  void add(const std::string& folder, bool isRecursive);

  /// The real paths of the `.cu` files that include `header`, directly or not.
  std::set<std::string> unitsIncluding(const std::string& header) const;

private:
  struct Include {
    std::string includer;
    std::string spelling;
  };

  void read(const std::string& file);

  std::set<std::string> folders_;
  /// By the last part of the included path.
  std::multimap<std::string, Include> includes_;
};

} // namespace warplint::tools
