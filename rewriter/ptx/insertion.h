// Turning a point and its instructions into an edit that reads like the rest of the file.
#pragma once

#include "rewriter/ptx/additions.h"
#include "rewriter/ptx/body.h"

namespace warplint::rewriter::ptx {

/// False inside a call sequence, whose instructions must stay together.
bool acceptsInstruction(const InsertionPoint& point);

Edit insertAt(const InsertionPoint& point, std::span<const std::string> lines);

/// The same addition at each point. It raises `.version` if the instructions need it.
Fix addAt(std::span<const InsertionPoint> points, const Addition& addition);

} // namespace warplint::rewriter::ptx
