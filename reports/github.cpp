// Workflow commands, which GitHub Actions turns into annotations. It keeps only the first ten of
// each level, so the worst findings come first.

#include "reports/escape.h"
#include "reports/files.h"
#include "reports/phrases.h"
#include "reports/writers.h"

#include "llvm/ADT/StringExtras.h"

namespace warplint::reports {
namespace {

constexpr std::size_t maxMessageBytes = 4096;
constexpr std::string_view specialInMessage = "%\r\n";
constexpr std::string_view specialInProperty = "%\r\n:,";

std::string escape(std::string_view text, std::string_view special) {
  std::string result;
  for (auto at = text.find_first_of(special); at != std::string_view::npos;
       at = text.find_first_of(special)) {
    result += printable(text.substr(0, at)) + "%" + llvm::toHex(text.substr(at, 1));
    text.remove_prefix(at + 1);
  }
  return result + printable(text);
}

std::string commandFor(Severity severity) {
  switch (severity) {
  case Severity::Error: return "error";
  case Severity::Warning: return "warning";
  case Severity::Note: break;
  }
  return "notice";
}

std::string annotation(Files& files, Severity severity, const Location& location,
                       const std::string& title, const std::string& message) {
  const Location at = files.inCharacters(location);
  std::string line = "::" + commandFor(severity);
  line += " file=" + escape(files.displayPath(at.file), specialInProperty);
  line += ",line=" + std::to_string(at.line) + ",endLine=" + std::to_string(at.endLine);
  if (at.line == at.endLine)
    line += ",col=" + std::to_string(at.column) + ",endColumn=" + std::to_string(at.endColumn);
  line += ",title=" + escape(title, specialInProperty);
  return line + "::" + escape(shorten(message, maxMessageBytes), specialInMessage) + "\n";
}

/// The log shows an annotation's message without its place, so the message names the places too.
std::string messageOf(const Report& report, const Finding& finding, const Location& at,
                      Files& files) {
  const auto place = [&](const Location& location) {
    return files.displayPath(location.file) + ", line " + std::to_string(location.line);
  };
  std::vector<std::string> lines{finding.message, "at: " + place(at)};
  for (const Related& related : finding.related)
    lines.push_back(related.message + ": " +
                    place(files.reviewLocation(related.location, related.source)));
  llvm::append_range(lines, detailLines(report, finding));
  return llvm::join(lines, "\n");
}

} // namespace

std::string writeGithub(const Report& report, const RenderContext& context) {
  Files files(context);
  std::string out;
  for (const Input& input : report.inputs)
    if (input.error)
      out += annotation(files, Severity::Error, locationOfError(input), "unreadable input",
                        input.error->message);
  for (const Finding* finding : worstFirst(report)) {
    const Location at = files.reviewLocation(*finding);
    out += annotation(files, finding->severity, at, finding->rule,
                      messageOf(report, *finding, at, files));
  }
  for (const Unchecked& unchecked : uncheckedOf(report))
    out += annotation(files, Severity::Note, unchecked.location, unchecked.code, unchecked.message);
  return out + closingLine(report) + "\n";
}

} // namespace warplint::reports
