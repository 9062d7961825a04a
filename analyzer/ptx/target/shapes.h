// The block and cluster shapes to try, where neither the PTX nor the user states them.
#pragma once

#include "analyzer/explore/target.h"
#include "analyzer/ptx/lower/kernel.h"
#include "core/hardware.h"

namespace warplint::ptx {

explore::ShapeChoices shapeChoices(const Kernel& kernel, const Launch& launch);

} // namespace warplint::ptx
