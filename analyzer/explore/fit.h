// Whether the arguments of a run are ones that the kernel makes sense at. Races play no part.
#pragma once

#include "analyzer/explore/runs.h"

namespace warplint::explore {

/// Why a run is set aside.
struct Unfit {
  /// The kind of assumption that excludes it.
  std::string_view kind;
  /// Such as "an access leaves its array".
  std::string why;
  sync::SiteId site = sync::noSite;
  /// The inputs that are to blame.
  Taint taint = 0;
  /// Other values of those may mend it.
  bool isMisfit = false;
};

/// The answers improve as checks are added, since a misfit is the arguments' fault only if other
/// arguments avoid it.
class Fit {
public:
  explicit Fit(Runs& runs) : runs_(runs), program_(runs.program) {}

  std::optional<Unfit> judge(const Sample& check) const;
  /// The inputs that could be to blame for a misfit; none if the kernel is.
  Taint blameFor(const Misfit& misfit, const Sample& check) const;
  /// Looks for a run like `check` without its misfits. Null if there is none to be found.
  const Sample* repair(const Sample& check);

  /// Whether a run that ends does all that this one did before it hung.
  bool isHangAvoidable(const Sample& hung) const;
  /// How many sizes the search has moved beyond a round start.
  std::size_t chosenSizes(const Sample& sample) const;

private:
  Taint controlOf(PointId point, const Sample& check) const;
  Taint suspectsOf(const Misfit& misfit, const Sample& check) const;
  bool spreadsStore(const Sample& other, PointId store, const Sample& check) const;
  bool isAvoided(const Misfit& misfit, const Sample& check) const;
  Assignment withProblemScaled(const Sample& check, Assignment change) const;
  bool lacksStrideOfZero(const Sample& hung) const;
  std::optional<Unfit> judgeHang(const Sample& hung) const;

  Runs& runs_;
  const Program& program_;
};

/// Such as "an access leaves its array".
std::string_view describe(Misfit::Kind kind);

} // namespace warplint::explore
