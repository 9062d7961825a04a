#pragma once

#include "warplint/source.h"

#include <cstdint>

namespace warplint::exec {

/// An instruction or operation of the input.
struct Site {
  ByteRange range;
  /// Such as "st.shared.f32" or "ttg.local_store".
  std::string operation;
  /// From the line information, innermost first. The driver picks the user's own among them.
  std::vector<SourcePosition> frames;
  /// How many of the innermost frames are in inlined functions of a line or two, such as a wrapper
  /// round one `asm` statement.
  unsigned wrapperFrames = 0;
  /// One bit for each warp of a CTA that ran it in a checked run; 0 if that is not known.
  std::uint32_t warps = 0;
  /// Where the user is shown it: at one of `frames`, or in the input. The driver sets it.
  SourcePosition shown;
};

} // namespace warplint::exec
