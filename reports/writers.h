// One writer for each format that has no header of its own. `render` chooses among them.
#pragma once

#include "reports/format.h"

namespace warplint::reports {

std::string toolVersion();

std::string writeText(const Report& report, const RenderContext& context);
std::string writeSarif(const Report& report, const RenderContext& context);
std::string writeGithub(const Report& report, const RenderContext& context);
std::string writeGitlab(const Report& report, const RenderContext& context);
std::string writeHtml(const Report& report, const RenderContext& context);

} // namespace warplint::reports
