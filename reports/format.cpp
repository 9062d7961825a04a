#include "reports/format.h"

#include "reports/json.h"
#include "reports/writers.h"

#include <algorithm>
#include <array>

namespace warplint::reports {
namespace {

struct FormatInfo {
  Format format;
  std::string_view name;
  std::string (*write)(const Report&, const RenderContext&);
};

constexpr std::array formats{
    FormatInfo{Format::Text, "text", writeText},
    FormatInfo{Format::Json, "json",
               [](const Report& report, const RenderContext&) { return writeJson(report); }},
    FormatInfo{Format::Sarif, "sarif", writeSarif},
    FormatInfo{Format::Github, "github", writeGithub},
    FormatInfo{Format::Gitlab, "gitlab", writeGitlab},
    FormatInfo{Format::Html, "html", writeHtml},
};

} // namespace

std::string toolVersion() {
  return WARPLINT_REPORTS_VERSION;
}

std::vector<std::string> formatNames() {
  std::vector<std::string> names;
  names.reserve(formats.size());
  for (const FormatInfo& info : formats)
    names.emplace_back(info.name);
  return names;
}

std::optional<Format> parseFormat(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &FormatInfo::name);
  return found == formats.end() ? std::nullopt : std::optional(found->format);
}

std::string render(const Report& report, Format format, const RenderContext& context) {
  return std::ranges::find(formats, format, &FormatInfo::format)->write(report, context);
}

} // namespace warplint::reports
