// The text format. Only lines that start a diagnostic have the form FILE:LINE:COLUMN, and all
// others are indented, so that editors which read compiler output can take it as it is.

#include "reports/escape.h"
#include "reports/excerpt.h"
#include "reports/files.h"
#include "reports/hunks.h"
#include "reports/names.h"
#include "reports/phrases.h"
#include "reports/writers.h"

#include <algorithm>
#include <set>

namespace warplint::reports {
namespace {

/// The parameters of a terminal's "select graphic rendition" sequence.
using Style = std::string_view;
constexpr Style bold = "1";
constexpr Style faint = "2";
constexpr Style red = "31";
constexpr Style green = "32";
constexpr Style caretStyle = "1;32";

constexpr std::size_t gutterWidth = 5;
constexpr std::size_t maxPatchLines = 24;

Style styleOf(Severity severity) {
  switch (severity) {
  case Severity::Error: return "1;31";
  case Severity::Warning: return "1;35";
  case Severity::Note: break;
  }
  return "1;36";
}

class TextWriter {
public:
  TextWriter(const Report& report, const RenderContext& context)
      : report_(report), context_(context), files_(context) {}

  std::string writeReport() {
    for (const Finding& finding : report_.findings)
      if (!finding.suppression)
        writeFinding(finding);
    for (const Unchecked& unchecked : uncheckedOf(report_)) {
      writeHeadline(unchecked.location, Severity::Note, unchecked.message, unchecked.code);
      writeExcerpt(unchecked.location);
      out_ += '\n';
    }
    if (context_.verbose) {
      for (const Finding& finding : report_.findings)
        if (finding.suppression)
          writeSuppressed(finding);
      for (const Kernel& kernel : report_.kernels)
        writeExploration(kernel);
    }
    out_ += paint(closingLine(report_), bold) + '\n';
    return std::move(out_);
  }

  std::string writeInputErrors() {
    for (const Input& input : report_.inputs) {
      if (!input.error)
        continue;
      // A compiler's output follows the first line, and keeps its own lines.
      const SourceText lines("", input.error->message);
      writeHeadline(locationOfError(input), Severity::Error, lines.line(1), "unreadable-input");
      out_ += printableLines(lines.text().substr(lines.lineStart(2)));
    }
    return std::move(out_);
  }

private:
  void writeFinding(const Finding& finding) {
    const std::optional<Location> source = files_.findSource(finding.source, finding.location);
    const Location& shown = source ? *source : finding.location;
    writeHeadline(shown, finding.severity, finding.message, finding.rule);
    writeExcerpt(shown);
    if (source && context_.verbose)
      writeCompiledForm(finding.location, *source);

    const Location* previous = &finding.location;
    for (const Related& related : finding.related) {
      const bool isNewLine = related.location != *previous && related.location != finding.location;
      writeRelated(finding, related, isNewLine);
      previous = &related.location;
    }

    if (finding.source && !source)
      writeFact({"source", describeSource(*finding.source)});
    writeWitness(finding);
    for (const std::size_t fix : finding.fixes)
      writeFix(fix);
    if (finding.fixes.empty() && !finding.advice.empty())
      writeFact({"help", finding.advice});
    out_ += '\n';
  }

  /// An inlining step shares its line of the input with an access, so only `isNewLine` shows it.
  void writeRelated(const Finding& finding, const Related& related, bool isNewLine) {
    if (const auto source = files_.findSource(related.source, related.location)) {
      writeHeadline(*source, Severity::Note, related.message);
      if (!files_.isLibraryStep(finding, related))
        writeExcerpt(*source);
      if (isNewLine && context_.verbose)
        writeCompiledForm(related.location, *source);
      return;
    }
    const std::string origin = related.source ? " (" + describeSource(*related.source) + ")" : "";
    writeHeadline(related.location, Severity::Note, related.message + origin);
    if (isNewLine)
      writeExcerpt(related.location);
  }

  /// PTX that was compiled on the fly is not on disk, and an editor could not follow a note to it.
  void writeCompiledForm(const Location& location, const Location& source) {
    if (Files::isOnDisk(location.file))
      writeHeadline(location, Severity::Note, "compiled to this");
    else
      writeHeadline(source, Severity::Note, "compiled to this, in " + location.file);
    writeExcerpt(location);
  }

  void writeWitness(const Finding& finding) {
    for (const Fact& fact : factsOf(report_, finding))
      writeFact(fact);
    for (const WitnessEdge& edge : finding.witness.edges)
      writeFact({"edge", describeEdge(edge)});
    if (context_.verbose)
      for (const WitnessStep& step : finding.witness.timeline)
        writeFact({"step",
                   step.lane + ", " + step.label + ", line " + std::to_string(step.location.line)});
    if (!finding.pattern.empty())
      writeFact({"pattern", qualifiedRule(finding)});
  }

  void writeFix(std::size_t index) {
    const Fix& fix = report_.fixes[index];
    Fact fact = describeFix(fix);
    if (!shownFixes_.insert(index).second) {
      fact.text += " (shown above)";
      writeFact(fact);
      return;
    }
    writeFact(fact);
    std::size_t lines = 0;
    for (const Hunk& hunk : hunksOf(fix, files_)) {
      if (lines >= maxPatchLines) {
        writeFact({"more", "--diff prints the whole patch"});
        break;
      }
      writeHunk(hunk);
      lines += hunk.removed.size() + hunk.added.size();
    }
  }

  void writeHunk(const Hunk& hunk) {
    writeHeadline({hunk.file, hunk.line}, Severity::Note,
                  hunk.removed.empty() ? "insert before this line" : "change this");
    unsigned line = hunk.line;
    for (const std::string& text : hunk.removed)
      writeGutterLine(std::to_string(line++), paint("-" + shorten(text, maxPatchLineBytes), red));
    for (const std::string& text : hunk.added)
      writeGutterLine("+++", paint("+" + shorten(text, maxPatchLineBytes), green));
    if (hunk.removed.empty())
      writeGutterLine(std::to_string(line),
                      " " +
                          printable(shorten(files_.text(hunk.file)->line(line), maxExcerptBytes)));
  }

  void writeSuppressed(const Finding& finding) {
    const std::optional<Location> source = files_.findSource(finding.source, finding.location);
    writeHeadline(source.value_or(finding.location), Severity::Note,
                  "suppressed " + finding.rule + ": " + finding.message);
    if (!finding.suppression->reason.empty())
      writeFact({"reason", finding.suppression->reason});
    out_ += '\n';
  }

  void writeExploration(const Kernel& kernel) {
    const Exploration& exploration = kernel.exploration;
    writeHeadline(kernel.location, Severity::Note,
                  "kernel '" + kernel.name + "': " + nameOf(kernel.status));
    if (kernel.stage)
      writeFact({"stage", *kernel.stage});
    if (!exploration.launch.empty())
      writeFact({"launch", exploration.launch});
    for (const Fact& fact : explorationOf(kernel))
      writeFact(fact);
    for (const Location& location : exploration.unreached) {
      writeHeadline(location, Severity::Note, "no run reached this");
      writeExcerpt(location);
    }
    out_ += '\n';
  }

  void writeHeadline(const Location& at, Severity severity, std::string_view message,
                     const std::string& tag = "") {
    const std::string place = at.file + ":" + std::to_string(std::max(at.line, 1U)) + ":" +
                              std::to_string(std::max(at.column, 1U)) + ":";
    out_ += paint(guardLine(place), bold) + " ";
    out_ += paint(nameOf(severity) + ":", styleOf(severity)) + " ";
    out_ += tag.empty() ? printable(message) : paint(std::string(message) + " [" + tag + "]", bold);
    out_ += '\n';
  }

  void writeExcerpt(const Location& location) {
    const SourceText* source = files_.text(location.file);
    if (!source || source->line(location.line).empty())
      return;
    const Excerpt excerpt = excerptOf(*source, location);
    const std::string before = printable(excerpt.before);
    const std::string marked = printable(excerpt.marked);
    writeGutterLine(std::to_string(location.line),
                    " " + before + marked + printable(excerpt.after));
    const std::string tildes(std::max<std::size_t>(displayWidth(marked), 1) - 1, '~');
    writeGutterLine("",
                    std::string(displayWidth(before) + 1, ' ') + paint("^" + tildes, caretStyle));
  }

  void writeGutterLine(const std::string& number, const std::string& content) {
    const std::string padding(std::max(gutterWidth, number.size() + 1) - number.size(), ' ');
    out_ += paint(padding + number + " |", faint) + content + '\n';
  }

  void writeFact(const Fact& fact) {
    out_ += std::string(gutterWidth + 1, ' ') + paint("=", faint) + " " +
            paint(fact.label + ":", bold) + " " + printable(fact.text) + '\n';
  }

  /// Escapes `text`, and styles it if the output takes colour.
  std::string paint(std::string_view text, Style style) const {
    if (!context_.colour)
      return printable(text);
    return "\x1b[" + std::string(style) + "m" + printable(text) + "\x1b[0m";
  }

  const Report& report_;
  const RenderContext& context_;
  Files files_;
  std::set<std::size_t> shownFixes_;
  std::string out_;
};

} // namespace

std::string writeText(const Report& report, const RenderContext& context) {
  return TextWriter(report, context).writeReport();
}

std::string renderInputErrors(const Report& report, const RenderContext& context) {
  return TextWriter(report, context).writeInputErrors();
}

} // namespace warplint::reports
