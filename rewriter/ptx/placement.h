// Choosing few points that together come between the parties of many conflicts.
#pragma once

#include "rewriter/ptx/additions.h"
#include "rewriter/ptx/divergence.h"
#include "rewriter/ptx/route.h"

namespace warplint::rewriter::ptx {

/// What a repair must come before. A thread hands its buffer over at a barrier or an arrival.
enum class Deadline { SecondParty, FirstRelease, LastRelease };

enum class Lean {
  Early,
  Late,
  /// Late, but across a back edge at the end of the body and not at its start.
  EndOfBody,
};

/// How to choose among the points that would do.
struct Style {
  Deadline deadline = Deadline::SecondParty;
  Lean lean = Lean::Late;
  /// Keep out of code that only some threads run.
  bool converged = false;
  /// Prefer a point that serves more conflicts, then one in fewer loops.
  bool thrifty = true;
};

class Placer {
public:
  /// `conflicts` are all those of the file.
  Placer(const Code& code, const std::vector<Conflict>& conflicts);

  const Code& code() const { return code_; }
  Guards guardsOf(const InsertionPoint& point) const;

  /// Where `deadline` is for this conflict; its second party if the run passed no release.
  InsertionPoint deadlineOf(const Conflict& conflict, Deadline deadline) const;

  /// Points at which `remedy` parts all of `conflicts`; the first parts the first. None if that one
  /// cannot be parted.
  std::vector<InsertionPoint> place(std::span<const Conflict> conflicts, Remedy remedy,
                                    const Style& style) const;

  /// For each style, the first point of `place` alone and then all of them, without repeats. In a
  /// ring of buffers one point often parts pairs that it does not lie between in the text.
  std::vector<std::vector<InsertionPoint>> plans(std::span<const Conflict> conflicts, Remedy remedy,
                                                 std::initializer_list<Style> styles) const;

private:
  std::span<const Conflict> neighboursOf(const Conflict& conflict) const;
  const Route& routeOf(const Conflict& conflict, Remedy remedy, Deadline deadline) const;
  std::optional<InsertionPoint>
  bestPoint(const Route& route, const std::vector<const Route*>& others, const Style& style) const;

  const Code& code_;
  /// Each list is in the order of its second parties in the text.
  std::map<const exec::KernelAnalysis*, std::vector<Conflict>> conflicts_;
  std::map<const Body*, Dim3> threads_;
  mutable std::map<const Body*, Divergence> divergence_;
  mutable std::map<std::tuple<const sync::Hazard*, Remedy, Deadline>, Route> routes_;
};

} // namespace warplint::rewriter::ptx
