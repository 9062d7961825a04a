// How the commands use the heap. The library leaves that to the program that links it.
#pragma once

namespace warplint::tools {

/// Call it once, before any thread starts. After it, every allocation that fails throws.
void setUpHeap();

} // namespace warplint::tools
