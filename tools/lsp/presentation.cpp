#include "tools/lsp/presentation.h"

#include "core/paths.h"
#include "reports/files.h"
#include "reports/occurrences.h"
#include "reports/phrases.h"
#include "tools/project/line_information.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

namespace warplint::lsp {
namespace {

using llvm::StringRef;

constexpr StringRef byteOrderMark = "\xEF\xBB\xBF";

Level levelOf(Severity severity) {
  switch (severity) {
  case Severity::Error: return Level::Error;
  case Severity::Warning: return Level::Warning;
  case Severity::Note: break;
  }
  return Level::Information;
}

json::Object entryOf(Range range, Level level, const std::string& code, const std::string& message,
                     json::Array related = {}, json::Array actions = {}) {
  return json::Object{{"diagnostic", json::Object{{"range", range},
                                                  {"severity", static_cast<int>(level)},
                                                  {"source", "warplint"},
                                                  {"code", code},
                                                  {"message", toText(message)},
                                                  {"relatedInformation", std::move(related)}}},
                      {"actions", std::move(actions)}};
}

reports::RenderContext withDocument(reports::RenderContext context, const Job& job,
                                    const std::string& text) {
  context.readFile = [&job, &text, read = context.readFile](const std::string& file) {
    return realPath(file) == realPath(job.path) ? text : read(file);
  };
  return context;
}

class Presenter {
public:
  Presenter(const Job& job, const std::string& text, const tools::InputResult& outcome,
            const reports::RenderContext& context)
      : job_(job), outcome_(outcome), report_(outcome.report),
        files_(withDocument(context, job, text)) {}

  json::Value present() && {
    noteText(job_.path);
    for (const Input& input : report_.inputs)
      if (input.error)
        addError(input);
    for (const Finding& finding : report_.findings)
      if (!finding.suppression)
        addFinding(finding);
    for (const Kernel& kernel : report_.kernels)
      if (kernel.reason)
        addHint(kernel);
    json::Value fixAll = nullptr;
    if (!safeEdits_.empty())
      fixAll = action("Apply all safe warplint fixes", "source.fixAll.warplint", safeEdits_);
    return json::Object{{"entries", std::move(entries_)},
                        {"fixAll", std::move(fixAll)},
                        {"texts", std::move(texts_)},
                        {"wantsFixes", hasFinding_ && !job_.withFixes}};
  }

private:
  bool isHere(const std::string& file) {
    return files_.realPath(file) == files_.realPath(job_.path);
  }
  bool isHere(const std::optional<Location>& place) { return place && isHere(place->file); }
  std::string uriFor(const std::string& file) { return isHere(file) ? job_.uri : uriOf(file); }

  /// An editor hides the byte order mark of a file that it has loaded.
  Position positionIn(const SourceText& source, std::size_t offset) {
    Position position = positionAt(source, offset);
    const bool isBuffer = job_.kind == DocumentKind::Ir && isHere(source.name());
    if (!isBuffer && position.line == 0 && position.character > 0 &&
        source.text().starts_with(byteOrderMark))
      --position.character;
    return position;
  }

  /// A place with no extent stands for the rest of its line.
  Range rangeOf(const Location& location) {
    const SourceText* source = files_.text(location.file);
    if (!source)
      return {};
    const auto offsetOf = [&](unsigned line, std::size_t column) {
      return source->lineStart(line) +
             std::min(std::max<std::size_t>(column, 1) - 1, source->line(line).size());
    };
    const std::size_t begin = offsetOf(location.line, location.column);
    const std::size_t end = offsetOf(location.endLine, location.endColumn);
    return {positionIn(*source, begin),
            positionIn(*source, end > begin ? end : offsetOf(location.line, SIZE_MAX))};
  }

  Range firstLine() { return rangeOf({job_.path}); }

  /// The user of an IR document reads that; any other reads the source.
  std::optional<Location> placeOf(const Location& input,
                                  const std::optional<SourcePosition>& source) {
    return job_.kind == DocumentKind::Ir ? input : files_.findSource(source, input);
  }

  /// For a place that the report gives only in the input, such as a kernel's name.
  std::optional<Location> placeOf(const Location& input, tools::Seek seek) {
    if (job_.kind == DocumentKind::Ir || reports::Files::isOnDisk(input.file))
      return input;
    const SourceText* ptx = files_.text(input.file);
    return ptx ? placeOf(input,
                         tools::sourceLineNear(ptx->text(), ptx->lineStart(input.line), seek))
               : std::nullopt;
  }

  /// The finding's own place, or else the first of its notes that is in the document.
  std::optional<Location> placeInDocument(const Finding& finding) {
    std::optional<Location> place = placeOf(finding.location, finding.source);
    for (const Related& related : finding.related)
      if (!isHere(place))
        place = placeOf(related.location, related.source);
    return isHere(place) ? place : std::nullopt;
  }

  void relate(json::Array& related, const std::optional<Location>& place,
              const std::string& message) {
    if (place)
      related.push_back(json::Object{
          {"location", json::Object{{"uri", uriFor(place->file)}, {"range", rangeOf(*place)}}},
          {"message", toText(message)}});
  }

  /// What lies in other files stands on the first line of the file that was compiled.
  void add(const std::optional<Location>& place, Level level, const std::string& code,
           const std::string& message, json::Array related = {}, json::Array actions = {}) {
    entries_.push_back(entryOf(isHere(place) ? rangeOf(*place) : firstLine(), level, code, message,
                               std::move(related), std::move(actions)));
  }

  void addError(const Input& input) {
    const llvm::Regex compileError(
        "^([^ ].*)(\\(([0-9]+)\\)|:([0-9]+):[0-9]+): [a-z ]*error[^:]*: (.*)$");
    const std::size_t before = entries_.size();
    for (const StringRef line : llvm::split(outcome_.messages, '\n')) {
      llvm::SmallVector<StringRef, 6> parts;
      unsigned number = 0;
      if (!compileError.match(line, &parts) ||
          (parts[3].empty() ? parts[4] : parts[3]).getAsInteger(10, number))
        continue;
      const SourcePosition position{parts[1].str(), number, 0};
      addErrorAt(files_.findSource(position, {input.file}), "compile-error", parts[5].str());
    }
    if (entries_.size() == before)
      addErrorAt(reports::locationOfError(input), "unreadable-input", input.error->message);
  }

  void addErrorAt(const std::optional<Location>& place, const char* code, std::string message) {
    json::Array related;
    if (place && !isHere(place)) {
      relate(related, place, message);
      message = files_.displayPath(place->file) + ": " + message;
    }
    add(place, Level::Error, code, message, std::move(related));
  }

  void addFinding(const Finding& finding) {
    const std::optional<Location> place = placeInDocument(finding);
    if (!place && job_.kind == DocumentKind::Header)
      return;
    hasFinding_ = true;
    json::Array related;
    if (const std::optional<Location> own = placeOf(finding.location, finding.source); own != place)
      relate(related, own, "the fault is here");
    for (const Related& note : finding.related)
      relate(related, placeOf(note.location, note.source), note.message);
    if (job_.kind == DocumentKind::Ir)
      relate(related, files_.findSource(finding.source, finding.location), "compiled from this");

    json::Array actions;
    addFixes(finding, actions);
    addAssumption(finding, actions);
    addSuppression(finding, actions);
    add(place, levelOf(finding.severity), finding.rule,
        finding.message + (finding.advice.empty() ? "" : "\nhelp: " + finding.advice),
        std::move(related), std::move(actions));
  }

  void addHint(const Kernel& kernel) {
    const std::optional<Location> place = placeOf(kernel.location, tools::Seek::Forward);
    const std::optional<Location> cause = placeOf(kernel.reason->location, tools::Seek::Back);
    const bool isWholeFile = kernel.name == "*";
    if (job_.kind == DocumentKind::Header && !isHere(place) && !isHere(cause) && !isWholeFile)
      return;
    json::Array related;
    if (kernel.reason->location != kernel.location)
      relate(related, cause, kernel.reason->message);
    add(isHere(place) ? place : cause, Level::Hint, kernel.reason->code,
        reports::uncheckedOf({.kernels = {kernel}}).front().message, std::move(related));
  }

  void addFixes(const Finding& finding, json::Array& actions) {
    bool hasSafeFix = false;
    std::vector<std::vector<Edit>> offered;
    for (const std::size_t index : finding.fixes) {
      const Fix& fix = report_.fixes[index];
      // Each architecture finds its fix anew.
      if (llvm::is_contained(offered, fix.edits))
        continue;
      offered.push_back(fix.edits);
      const bool isSafe = fix.safety == Safety::Safe;
      json::Object entry = action(fix.title + (isSafe ? "" : " (unsafe)"), "quickfix", fix.edits);
      if (isSafe && !std::exchange(hasSafeFix, true)) {
        entry["isPreferred"] = true;
        for (const Edit& edit : fix.edits)
          if (!llvm::is_contained(safeEdits_, edit))
            safeEdits_.push_back(edit);
      }
      actions.push_back(std::move(entry));
    }
  }

  void addAssumption(const Finding& finding, json::Array& actions) {
    const std::string& condition = finding.witness.assume;
    if (condition.empty() || finding.kernels.empty())
      return;
    const std::optional<Location> kernel =
        placeOf(report_.kernels[finding.kernels.front()].location, tools::Seek::Forward);
    if (kernel && (isHere(kernel) || files_.repositoryPath(kernel->file)))
      actions.push_back(action("Assume " + condition, "quickfix",
                               {commentAbove(*kernel, "assume(" + condition + ")")}));
  }

  /// A comment speaks only of its own line, so each occurrence needs one.
  void addSuppression(const Finding& finding, json::Array& actions) {
    if (finding.kernels.empty())
      return;
    std::vector<Edit> edits;
    for (const Finding& occurrence : reports::occurrencesOf(finding)) {
      const std::optional<Location> place = placeInDocument(occurrence);
      if (!place)
        return;
      if (Edit edit = commentAbove(*place, "ignore[" + finding.rule + "]");
          !llvm::is_contained(edits, edit))
        edits.push_back(std::move(edit));
    }
    actions.push_back(action("Suppress " + finding.rule + " here", "quickfix", edits));
  }

  Edit commentAbove(const Location& place, const std::string& words) {
    const SourceText& source = *files_.text(place.file);
    StringRef line = source.line(place.line);
    const std::size_t mark = line.consume_front(byteOrderMark) ? byteOrderMark.size() : 0;
    const char* lineEnd = StringRef(source.text()).contains("\r\n") ? "\r\n" : "\n";
    return {place.file, source.lineStart(place.line) + mark, 0,
            line.take_front(line.find_first_not_of(" \t")).str() + "// warplint: " + words +
                lineEnd};
  }

  json::Object action(const std::string& title, const char* kind, const std::vector<Edit>& edits) {
    json::Object changes;
    for (const Edit& edit : edits) {
      const SourceText* source = noteText(edit.file);
      if (!source)
        continue;
      const Range range{positionIn(*source, edit.offset),
                        positionIn(*source, edit.offset + edit.length)};
      changes.try_emplace(uriFor(edit.file), json::Array())
          .first->second.getAsArray()
          ->push_back(json::Object{{"range", range}, {"newText", toText(edit.text)}});
    }
    return json::Object{{"title", toText(title)},
                        {"kind", kind},
                        {"edit", json::Object{{"changes", std::move(changes)}}}};
  }

  const SourceText* noteText(const std::string& file) {
    const SourceText* source = files_.text(file);
    if (source && job_.kind != DocumentKind::Ir && !texts_.get(uriFor(file)))
      texts_[uriFor(file)] = toText(source->text());
    return source;
  }

  const Job& job_;
  const tools::InputResult& outcome_;
  const Report& report_;
  reports::Files files_;
  json::Array entries_;
  json::Object texts_;
  std::vector<Edit> safeEdits_;
  bool hasFinding_ = false;
};

} // namespace

json::Value present(const Job& job, const std::string& text, const tools::InputResult& outcome,
                    const reports::RenderContext& context) {
  return Presenter(job, text, outcome, context).present();
}

json::Value presentProblem(const std::string& message, const char* code, Level level) {
  json::Array entries;
  entries.push_back(entryOf({{0, 0}, {1, 0}}, level, code, message));
  return json::Object{{"entries", std::move(entries)}};
}

} // namespace warplint::lsp
