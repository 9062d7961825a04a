// Checked repairs, as edits of the input's text or of the CUDA source behind it.
#pragma once

#include "warplint/options.h"
#include "warplint/report.h"
#include "warplint/source.h"

#include <functional>
#include <map>
#include <span>
#include <string>

namespace warplint {

/// Says which findings to repair; one that is suppressed or switched off is left alone. It is asked
/// about the findings of the text as it was given, and about the notes that a repair brings.
using FindingFilter = std::function<bool(const Finding&)>;

/// As `lint`, and adds fixes for the findings that `wanted` accepts. Each fix has been applied, on
/// top of those before it, and analysed again: its findings are gone, nothing new has come, and no
/// less is checked. The edits of different fixes never touch.
Report lintWithFixes(const SourceText& source, const Options& options, const FindingFilter& wanted);

struct Repair {
  /// The text with every fix applied; the input's text if there was none.
  std::string text;
  /// The titles of the fixes that were applied.
  std::vector<std::string> applied;
  /// What `lint` says of `text`.
  Report remaining;
};

/// Applies fixes up to the safety `allowed`, round after round, until none is left.
Repair repair(const SourceText& source, const Options& options, Safety allowed,
              const FindingFilter& wanted);

/// The new text of each edited file, by the name that the line information gives it.
using EditedFiles = std::map<std::string, std::string>;

/// A CUDA translation unit, as far as a repair needs to know it.
struct CudaUnit {
  /// The text of a file that the line information names, if the user owns it. Nothing for a
  /// system or library header, which is then never edited.
  std::function<std::optional<std::string>(const std::string& file)> readOwnFile;
  /// Compiles to PTX with `edited` standing in for the files on disk, which stay as they are. The
  /// line information must give the same file names as before. Nothing if the compiler refuses.
  std::function<std::optional<std::string>(const EditedFiles& edited)> compile;
  /// All that the user's command builds the unit for, such as "90a".
  std::vector<std::string> architectures;
  /// The last word on a fix that is good for this PTX: why it must not be made, as when the whole
  /// build would fail or `harmOf` finds that another unit would suffer. Empty if there is no
  /// reason.
  std::function<std::string(std::span<const Edit> edits)> objectionTo;
  /// Try only a few candidates, since each costs a compile.
  bool isThrifty = false;
  /// Only advice has unsafe fixes in source.
  Safety allowed = Safety::Safe;
};

struct SourceRepair {
  /// The findings of the unit as it was given, with fixes whose edits are in its source files.
  Report report;
  /// The files with all those fixes applied.
  EditedFiles edited;
  /// If findings are left, and a candidate was refused as a danger: why.
  std::string refusal;
};

/// Repairs the CUDA source from which `ptx` was compiled. Each fix has been compiled and analysed
/// again, to the standard of `lintWithFixes`.
SourceRepair repairSource(const SourceText& ptx, const CudaUnit& unit, const Options& options,
                          const FindingFilter& wanted);

/// What the `edits` of another unit's repair would do to this one, whose `readOwnFile` must give
/// the files that they name. Empty if they are as safe here as a fix of its own.
std::string harmOf(std::span<const Edit> edits, const SourceText& ptx, const CudaUnit& unit,
                   const Options& options);

/// `edits` must be disjoint and lie inside `text`.
std::string applyEdits(std::string_view text, std::span<const Edit> edits);

} // namespace warplint
