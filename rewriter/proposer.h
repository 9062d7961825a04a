// How a language plugs into the repair search.
#pragma once

#include "driver/diagnose.h"

#include <memory>

namespace warplint::rewriter {

/// Knows where a repair goes in one version of a text, and how its language spells it. It lives no
/// longer than the text and the diagnosis that it was made from.
///
/// A candidate need not be right, since the search analyses each one again. Nor need it be whole:
/// if it trades its finding for another, as a wait does that still lacks its barrier, the search
/// asks a proposer for the patched text to carry on, and offers the steps as one fix.
class Proposer {
public:
  virtual ~Proposer() = default;

  /// Candidates for the finding at this index of the diagnosis. The first that passes is taken, and
  /// each that fails costs a whole analysis: so put the cheapest at run time first, and among
  /// equals the one that mends the most other findings. Edits may come in any order.
  virtual std::vector<Fix> propose(std::size_t finding) = 0;
};

} // namespace warplint::rewriter
