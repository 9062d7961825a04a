// The results of a check: kernels with their verdicts, findings, and fixes.
#pragma once

#include "warplint/source.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint {

enum class Severity { Note, Warning, Error };

enum class KernelStatus { Checked, Partial, Skipped };

/// Why a kernel was not fully checked.
struct Reason {
  std::string code;
  std::string message;
  Location location;
};

/// A value that the analysis chose for something that the input leaves open.
struct Argument {
  std::string name;
  std::int64_t value = 0;
  /// For a floating-point argument; `value` is then its whole part.
  std::optional<double> real;

  bool operator==(const Argument&) const = default;
};

/// Something that a kernel's verdict takes for granted.
struct Assumption {
  std::string kind;
  std::string message;
  std::optional<Location> location;
};

/// A run at a launch that does not suit the kernel. It covers nothing.
struct SetAsideRun {
  std::vector<Argument> arguments;
  std::string why;
};

/// What was explored, for `--verbose`.
struct Exploration {
  /// Such as "256x1x1 threads (stated), cluster 2x1x1 (inferred)".
  std::string launch;
  /// The arguments of each run that was checked for races.
  std::vector<std::vector<Argument>> runs;
  std::vector<Location> unreached;
  std::vector<SetAsideRun> setAside;
  /// How many instructions synchronise or touch shared state, and how many of them ran.
  std::size_t events = 0;
  std::size_t eventsRun = 0;
};

struct Kernel {
  /// Demangled and shortened.
  std::string name;
  std::string symbol;
  Location location;
  /// For TTGIR: "scheduled", "final" or "explicit".
  std::optional<std::string> stage;
  KernelStatus status = KernelStatus::Checked;
  std::optional<Reason> reason;
  Exploration exploration;
  std::vector<Assumption> assumptions;
};

/// One side of a conflict.
struct WitnessAccess {
  /// "read", "write", "wait", "arrive" and the like.
  std::string action;
  /// The instruction's or operation's name.
  std::string operation;
  /// Who ran it: "thread 37 (warp 1)", "partition 2".
  std::string agent;
  /// The unit that carries out an asynchronous access ("TMA", "wgmma"); empty for any other.
  std::string unit;
  /// The trip of each enclosing loop, outermost first, counted from 0.
  std::vector<std::uint64_t> trips;
  Location location;
};

struct WitnessBytes {
  /// "shared" or "tensor"; tensor memory is counted in columns.
  std::string space;
  /// The variable that holds the bytes, if it is known; `offset` is then relative to it.
  std::string buffer;
  unsigned cta = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// One step of the run that led to a finding.
struct WitnessStep {
  /// The warp or asynchronous unit that took the step.
  std::string lane;
  std::string label;
  /// One of the conflicting accesses, not the synchronisation around them.
  bool conflicting = false;
  Location location;
  std::optional<SourcePosition> source;
};

/// An edge of a cycle, or of who waits for whom.
struct WitnessEdge {
  std::string from;
  std::string to;
  std::string label;
};

struct Witness {
  /// The earlier access first.
  std::vector<WitnessAccess> accesses;
  std::optional<WitnessBytes> bytes;
  std::vector<Argument> arguments;
  /// What had to be assumed. A finding with a guess is never an error.
  std::vector<std::string> guesses;
  /// In the order of the run.
  std::vector<WitnessStep> timeline;
  std::vector<WitnessEdge> edges;
  /// For a warning that holds in some launches only: the `--assume` that excludes them.
  std::string assume;
};

struct Related {
  std::string message;
  Location location;
  std::optional<SourcePosition> source;
};

/// A comment or baseline entry that silences a finding.
struct Suppression {
  enum class Kind { InSource, Baseline };
  Kind kind = Kind::InSource;
  std::string reason;
};

struct Finding {
  std::string rule;
  std::string pattern;
  Severity severity = Severity::Error;
  std::string message;
  /// Indices into `Report::kernels`.
  std::vector<std::size_t> kernels;
  /// Survives moved lines, renumbered registers, a recompile and another checkout folder.
  std::string fingerprint;
  /// Indices into `Report::fixes`.
  std::vector<std::size_t> fixes;
  /// What a person should change; shown when there is no checked fix.
  std::string advice;
  Location location;
  std::optional<SourcePosition> source;
  /// The other access first, then the inlining steps.
  std::vector<Related> related;
  Witness witness;
  std::optional<Suppression> suppression;
  /// Where accesses on different lines share this one cause: each pair as a finding of its own,
  /// with no kernels or fixes. The first is the one shown. Otherwise it may be empty.
  std::vector<Finding> occurrences;
};

/// Replaces `length` bytes at `offset` of `file` by `text`.
struct Edit {
  std::string file;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  bool operator==(const Edit&) const = default;
};

/// A safe fix only adds ordering. An unsafe one changes a count, schedule or layout, or narrows a
/// fence.
enum class Safety { Safe, Unsafe };

struct Fix {
  std::string title;
  Safety safety = Safety::Safe;
  /// Sorted by offset, and disjoint.
  std::vector<Edit> edits;
};

/// Why an input could not be read.
struct InputError {
  std::string message;
  Location location;
};

struct Input {
  std::string file;
  std::string sha256;
  std::optional<InputError> error;
};

struct Report {
  std::vector<Input> inputs;
  std::vector<Kernel> kernels;
  std::vector<Finding> findings;
  std::vector<Fix> fixes;
};

} // namespace warplint
