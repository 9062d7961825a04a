// The texts of page.css and page.js, which the build compiles in.
#pragma once

namespace warplint::reports::html {

extern const char* const pageStyle;
extern const char* const pageScript;

} // namespace warplint::reports::html
