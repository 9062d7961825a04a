// Decides what becomes of the findings of one text: off, silenced, or reported and at which level.
#pragma once

#include "tools/project/comments.h"
#include "tools/project/rule_levels.h"
#include "warplint/options.h"
#include "warplint/report.h"

#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

/// What one text says of one rule in one comment. A comment in a header or a Python file may serve
/// several inputs, so only the whole run can tell that it is unused.
struct CommentUse {
  /// Equal for the same rule of the same comment.
  std::string key;
  /// What to report, if this text was fully checked and did not need the comment.
  std::optional<Finding> unusedNote;
};

/// The notes for the comments that no text needed, each once.
std::vector<Finding> unusedComments(const std::vector<CommentUse>& uses);

/// Everything passed to the constructor must outlive it.
class Triage {
public:
  Triage(const SourceText& source, const Options& options, const RuleLevels& levels,
         SourceComments& sourceComments);

  /// Whether its rule is on, and some occurrence of it has no comment to silence it.
  bool isReported(const Finding& finding) const;

  /// Drops the findings that are off, sets levels, and marks those that a comment silences. One
  /// that comments silence only in part becomes two. A faulty comment becomes the input's error.
  std::vector<CommentUse> apply(Report& report) const;

private:
  /// A comment that speaks of code in this text.
  struct Placed {
    Comment comment;
    /// What the line information calls its file; empty for a comment in the text itself.
    std::string sourceFile;
    /// In the text.
    Location location;

    bool silences(const Finding& finding, const RuleName& rule) const;
  };

  void placeSourceComments(const std::string& file, const std::vector<Comment>& comments);
  const Comment* commentOn(const Finding& finding) const;
  void silence(std::vector<Finding>& findings) const;
  bool couldHaveFired(const RuleName& rule, const Report& report) const;
  CommentUse useOf(const Placed& placed, const RuleName& rule, const Report& report) const;

  const SourceText& source_;
  const Options& options_;
  const RuleLevels& levels_;
  std::vector<Placed> comments_;
};

} // namespace warplint::tools
