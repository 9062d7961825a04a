// The places between the statements of the user's source, and which of them part two accesses.
#pragma once

#include "rewriter/conflict.h"
#include "rewriter/cuda/conditionals.h"
#include "rewriter/cuda/statements.h"

#include <functional>

namespace warplint::rewriter::cuda {

struct SourceFile {
  explicit SourceFile(SourceText source)
      : text(std::move(source)), statements(parseStatements(text.text())),
        conditionals(text.text()) {}

  SourceText text;
  Statement statements;
  Conditionals conditionals;
};

/// Null for a file that must not be edited.
using FileLookup = std::function<const SourceFile*(const std::string& name)>;

/// A statement, with all that encloses it in its function.
struct Spot {
  const SourceFile* file = nullptr;
  /// The function's body first; at least two long.
  std::vector<const Statement*> path;

  const Statement& statement() const { return *path.back(); }
  const Statement& parent() const { return *path[path.size() - 2]; }
  unsigned depthIn(Statement::Kind kind) const;
  /// Whether `position` is on a line of the condition of a branch or loop round the statement.
  bool isUnder(const SourcePosition& position) const;
  /// Whether its function is compiled for the host too, as far as the text tells.
  bool mayRunOnHost() const;
  bool operator==(const Spot&) const = default;
};

enum class Side { Before, After };

struct Seam {
  Spot spot;
  Side side = Side::Before;

  std::size_t offset() const;
  /// The statement is the whole body of an `if` or loop, which has no braces.
  bool needsBraces() const { return spot.parent().kind != Statement::Kind::Block; }
  /// With other arms of an `#if` taken, a statement here might not stand between statements.
  bool isInDoubt() const;
  bool operator==(const Seam&) const = default;
};

/// The statements of the user's own among the `frames` of an instruction, the kernel's first.
std::vector<Spot> spotsOf(const std::vector<SourcePosition>& frames, const FileLookup& files);

/// The two parties of a conflict, in the source.
class Span {
public:
  Span(const Conflict& conflict, const FileLookup& files);

  const std::vector<Spot>& first() const { return first_; }
  const std::vector<Spot>& second() const { return second_; }

  /// The seams next to the two parties, and at the ends of their loops, that `isPartedBy` accepts.
  std::vector<Seam> seams() const;

  /// Whether control passes `seam` on each way from the first party to the second, as far as the
  /// order of the text can tell.
  bool isPartedBy(const Seam& seam) const { return distanceOf(seam).has_value(); }

  /// How many calls lie between `seam` and the function in which the two parties go separate ways.
  std::optional<unsigned> distanceOf(const Seam& seam) const;

  /// The two parties are in different arms of one `if`, as warp roles are.
  bool joinsRoles() const;

private:
  bool isPartedAt(std::size_t level, const Seam& seam) const;

  std::vector<Spot> first_;
  std::vector<Spot> second_;
  /// The first level of inlining at which the statements differ; the last if none does.
  std::size_t fork_ = 0;
};

/// Puts `lines` at `seam`, and adds braces if it needs them. No edits if the seam is in doubt.
std::vector<Edit> insertAt(const Seam& seam, std::span<const std::string> lines);

} // namespace warplint::rewriter::cuda
