#include "tools/lsp/document.h"

#include "core/paths.h"
#include "reports/quoting.h"
#include "warplint/rules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <utility>

namespace warplint::lsp {
namespace {

using llvm::StringRef;

constexpr StringRef fixAllKind = "source.fixAll.warplint";

Range rangeOf(const json::Value& holder) {
  return member<Range>(holder, "range").value_or(Range());
}

/// The diagnostic, at its lines in the present text.
json::Value carry(json::Value diagnostic, const LineMap& lines, const std::string& uri) {
  json::Object& object = *diagnostic.getAsObject();
  object["range"] = lines.map(rangeOf(diagnostic));
  for (json::Value& related : *object.getArray("relatedInformation")) {
    json::Value& location = *related.getAsObject()->get("location");
    if (member<std::string>(location, "uri") == uri)
      (*location.getAsObject())["range"] = lines.map(rangeOf(location));
  }
  return diagnostic;
}

/// A request may name the kinds that it wants, or their parents.
bool asksFor(const json::Value& request, StringRef kind) {
  const llvm::ArrayRef<json::Value> only = elementsOf(lookUp(request, {"context", "only"}));
  return only.empty() || llvm::any_of(only, [&](const json::Value& wanted) {
           return StringRef(kind.str() + ".")
               .starts_with(wanted.getAsString().value_or("").str() + ".");
         });
}

/// A cursor anywhere on a finding's line is near enough.
bool asksAbout(const json::Value& request, const json::Value& entry) {
  const Range asked = rangeOf(request);
  const Range found = rangeOf(lookUp(entry, {"diagnostic"}));
  return asksFor(request, "quickfix") && asked.start.line <= found.end.line &&
         found.start.line <= asked.end.line;
}

} // namespace

std::optional<DocumentKind> kindOf(const std::string& path, const std::string& languageId) {
  const std::string extension = extensionOf(path);
  const auto isIr = [](StringRef name) {
    return name == "ptx" || name == "mlir" || name == "ttgir";
  };
  if (isIr(StringRef(extension).ltrim('.')) || isIr(languageId))
    return DocumentKind::Ir;
  if (reports::isHeader(path))
    return DocumentKind::Header;
  // A compile database may make CUDA of a C++ file.
  if (extension == ".cu" || extension == ".cpp" || extension == ".cc" || extension == ".cxx" ||
      languageId.starts_with("cuda"))
    return DocumentKind::Unit;
  return std::nullopt;
}

void Document::change(const json::Value& change) {
  std::optional<std::string> fresh = member<std::string>(change, "text");
  if (!fresh)
    return;
  if (const std::optional<Range> range = member<Range>(change, "range")) {
    const SourceText source("", text);
    const std::size_t begin = offsetAt(source, range->start);
    text.replace(begin, offsetAt(source, range->end) - begin, *fresh);
  } else if (lookUp(change, {"range"}).getAsNull()) {
    text = std::move(*fresh);
  }
}

LineMap Document::sinceCheck() const {
  const std::optional<StringRef> checked = lookUp(result, {"texts", uri}).getAsString();
  return checked ? LineMap(*checked, text) : LineMap();
}

json::Array Document::diagnostics() const {
  const LineMap lines = sinceCheck();
  json::Array diagnostics;
  for (const json::Value& entry : elementsOf(lookUp(result, {"entries"})))
    diagnostics.push_back(carry(lookUp(entry, {"diagnostic"}), lines, uri));
  return diagnostics;
}

json::Value Document::hover(Position position) const {
  std::vector<std::string> pages;
  Range range;
  for (const json::Value& diagnostic : diagnostics()) {
    const RuleInfo* rule = findRule(member<std::string>(diagnostic, "code").value_or(""));
    if (!rule || !rangeOf(diagnostic).meets({position, position}))
      continue;
    range = rangeOf(diagnostic);
    if (std::string page = explain(*rule); !llvm::is_contained(pages, page))
      pages.push_back(std::move(page));
  }
  if (pages.empty())
    return nullptr;
  return json::Object{
      {"contents", json::Object{{"kind", "markdown"}, {"value", llvm::join(pages, "\n---\n\n")}}},
      {"range", range}};
}

json::Array Document::actions(const json::Value& request, const OpenText& openText) const {
  json::Array actions;
  if (!sinceCheck().isIdentity())
    return actions;
  const auto isCurrent = [&](const json::Value& action) {
    const json::Object* changes = lookUp(action, {"edit", "changes"}).getAsObject();
    return changes && llvm::all_of(*changes, [&](const auto& change) {
             const std::string* now = openText(change.first.str());
             const auto checked = lookUp(result, {"texts", change.first}).getAsString();
             return !now || !checked || LineMap(*checked, *now).isIdentity();
           });
  };
  for (const json::Value& entry : elementsOf(lookUp(result, {"entries"}))) {
    if (!asksAbout(request, entry))
      continue;
    for (json::Value action :
         llvm::make_filter_range(elementsOf(lookUp(entry, {"actions"})), isCurrent)) {
      (*action.getAsObject())["diagnostics"] = json::Array({lookUp(entry, {"diagnostic"})});
      actions.push_back(std::move(action));
    }
  }
  if (const json::Value& fixAll = lookUp(result, {"fixAll"});
      asksFor(request, fixAllKind) && isCurrent(fixAll))
    actions.push_back(fixAll);
  return actions;
}

bool Document::awaitsFixes(const json::Value& request) const {
  if (!member<bool>(result, "wantsFixes").value_or(false) || !sinceCheck().isIdentity())
    return false;
  // Editors ask whenever the cursor moves, and should not be kept waiting away from a finding.
  const bool isFiltered = !elementsOf(lookUp(request, {"context", "only"})).empty();
  return (isFiltered && asksFor(request, fixAllKind)) ||
         llvm::any_of(elementsOf(lookUp(result, {"entries"})),
                      [&](const json::Value& entry) { return asksAbout(request, entry); });
}

} // namespace warplint::lsp
