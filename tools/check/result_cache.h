// Keeps what the analysis said of a text, for the next run.
//
// An entry is keyed by all that the analysis sees: the text and its name, the options, and the
// build of warplint. It holds the report before rule levels, comments and baselines, which are
// applied afresh on each run. They do decide which findings get fixes, so an entry records that
// choice and serves only a run that would choose the same.
#pragma once

#include "warplint/options.h"
#include "warplint/repair.h"

#include <atomic>
#include <functional>
#include <string>
#include <vector>

namespace warplint::tools {

/// Safe for several threads and processes: entries appear by renaming, and carry a checksum. Any
/// trouble with the folder only makes a miss.
class ResultCache {
public:
  /// An empty `folder` turns the cache off.
  explicit ResultCache(std::string folder);

  /// From WARPLINT_CACHE_DIR, XDG_CACHE_HOME or HOME; empty if none is set.
  static std::string defaultFolder();

  /// `lintWithFixes`, or its result from an earlier run.
  Report lint(const SourceText& source, const Options& options, const FindingFilter& wanted);

  /// What `make` returns, or has returned before for the same `key`.
  std::string text(const std::vector<std::string>& key, const std::function<std::string()>& make);

  /// Now and then, drops the entries that have not been used for the longest time.
  void prune() const;

private:
  void store(const std::string& file, const Report& report, const FindingFilter& wanted);
  void write(const std::string& file, const std::string& content);

  std::string folder_;
  std::string buildId_;
  std::atomic<bool> hasGrown_ = false;
};

} // namespace warplint::tools
