// Reads a PTX file.
#pragma once

#include "analyzer/ptx/module.h"

namespace warplint::ptx {

/// The module points into `text`. Throws `exec::ReadError`.
Module parse(std::string_view text);

} // namespace warplint::ptx
