// The block and cluster shapes to try, where neither the PTX nor the user states them.
#pragma once

#include "analyzer/ptx/lower/kernel.h"
#include "core/hardware.h"

namespace warplint::ptx {

struct ShapeChoices {
  /// The likeliest first.
  std::vector<Dim3> shapes;
  /// There is one, and it rests on no guess.
  bool isStated = false;
};

ShapeChoices threadChoices(const Kernel& kernel, const Launch& launch);
ShapeChoices clusterChoices(const Kernel& kernel, const Launch& launch);

/// Such as "16x16x1".
std::string toText(const Dim3& shape);

} // namespace warplint::ptx
