// Repairs of CUDA files. They come after all inputs are checked, since an edit of a header must be
// tried on every file that it reaches.
#pragma once

#include "tools/check/session.h"
#include "tools/inputs/includers.h"

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace warplint::tools {

class CudaRepairs {
public:
  /// `outcomes` has one for each input of `plan`, and gets the results. All must outlive this.
  CudaRepairs(const Plan& plan, std::span<InputResult> outcomes, Session& session);

  /// Whether the input has findings that should be repaired.
  bool isDue(std::size_t input) const;

  /// Adds fixes to the input's report, within a small budget of compiles. Safe to call for several
  /// inputs at once. Throws `Failure`.
  void offer(std::size_t input);

  /// Repairs on top of the edits so far. Under `--fix`, writes the files and says so in the
  /// outcome. Throws `Failure`.
  void repair(std::size_t input);

  /// Whether a file that the input has code from has been written.
  bool isStale(std::size_t input) const;

  /// Under `--diff`, the edits of all inputs.
  std::vector<FileDiff> diffs() const;

private:
  class Attempt;

  void write(const Report& report, InputResult& outcome);
  std::set<std::string> unitsIncluding(const std::string& header, const std::string& source);

  const Plan& plan_;
  std::span<InputResult> outcomes_;
  Session& session_;
  /// The units that have code from each file, by its real path.
  std::multimap<std::string, const CompiledUnit*> users_;
  /// The real paths of the files that this run has compiled.
  std::set<std::string> sources_;
  /// The edits that have not been written, and what those files hold; by real path.
  EditedFiles pending_;
  EditedFiles originals_;
  std::set<std::string> written_;
  std::mutex includesMutex_;
  IncludeGraph includes_;
};

} // namespace warplint::tools
