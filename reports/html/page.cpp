// One self-contained page: an index of the findings by file, and a card for each.

#include "reports/files.h"
#include "reports/html/assets.h"
#include "reports/html/drawing.h"
#include "reports/html/listing.h"
#include "reports/names.h"
#include "reports/phrases.h"
#include "reports/writers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <map>

namespace warplint::reports {
namespace html {
namespace {

/// The policy keeps the page from loading anything, whatever a report holds.
constexpr const char* pageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
)";

constexpr const char* searchBox =
    R"(<input id="search" type="search" placeholder="Filter by text" aria-label="Filter by text">)";

/// A browser stalls on much more. The least severe findings are left out first.
constexpr std::size_t maxCardBytes = std::size_t{4} << 20;
/// For each list of inputs or kernels.
constexpr std::size_t maxListBytes = std::size_t{256} << 10;

std::string leftOut(std::size_t count, const char* noun) {
  return "This page leaves out " + counted(count, noun) + "; --format json has them all.";
}

/// Items for as long as they fit.
class CappedList {
public:
  void add(const Markup& item) {
    if (items_.str().size() + item.str().size() > maxListBytes)
      ++omitted_;
    else
      items_ += item;
  }

  bool empty() const { return items_.empty() && omitted_ == 0; }

  Markup inside(const char* tag) const {
    return element(tag, items_) + (omitted_ > 0 ? element("p", leftOut(omitted_, "more row")) : "");
  }

private:
  Markup items_;
  std::size_t omitted_ = 0;
};

struct Entry {
  const Finding* finding = nullptr;
  Location location;
  Markup card;
};

/// The class by which a finding is coloured and filtered.
std::string groupOf(const Finding& finding) {
  return finding.suppression ? "suppressed" : nameOf(finding.severity);
}

/// Text with code between backticks.
Markup inlineCode(std::string_view text) {
  Markup content;
  bool isCode = false;
  for (const llvm::StringRef part : llvm::split(text, '`')) {
    content += isCode ? element("code", part.str()) : part.str();
    isCode = !isCode;
  }
  return content;
}

/// Markdown of the kind that rule records hold: paragraphs with inline code.
Markup prose(std::string_view markdown) {
  Markup paragraphs;
  for (const llvm::StringRef paragraph : llvm::split(markdown, "\n\n")) {
    std::string text = paragraph.trim().str();
    std::ranges::replace(text, '\n', ' ');
    if (!text.empty())
      paragraphs += element("p", inlineCode(text));
  }
  return paragraphs;
}

Markup section(const std::string& selector, const Markup& heading, const Markup& content) {
  return element(selector, element("h4", heading) + content);
}

Markup factList(const std::vector<Fact>& facts) {
  Markup items;
  for (const Fact& fact : facts)
    items += element("dt", fact.label) + element("dd", fact.text);
  return element("dl.facts", items);
}

class PageWriter {
public:
  PageWriter(const Report& report, const RenderContext& context)
      : report_(report), context_(context), files_(context) {
    std::vector<const Finding*> findings = worstFirst(report);
    for (const Finding& finding : report.findings)
      if (finding.suppression)
        findings.push_back(&finding);
    std::size_t bytes = 0;
    for (const Finding* finding : findings) {
      Entry entry{
          finding,
          files_.findSource(finding->source, finding->location).value_or(finding->location)};
      entry.card = card(entry);
      bytes += entry.card.str().size();
      if (bytes > maxCardBytes)
        break;
      entriesByFile_[files_.displayPath(entry.location.file)].push_back(std::move(entry));
      ++shown_;
    }
    for (auto& [file, entries] : entriesByFile_)
      std::ranges::sort(entries, {}, [](const Entry& entry) {
        return std::pair(entry.location.line, entry.finding);
      });
  }

  std::string page() {
    Markup index;
    Markup cards;
    if (const std::size_t omitted = report_.findings.size() - shown_; omitted > 0)
      cards += element("section.notice.warning", element("h2", leftOut(omitted, "finding")));
    for (const auto& [file, entries] : entriesByFile_)
      addFile(file, entries, index, cards);
    if (report_.findings.empty())
      cards += element("p.clean", "No findings.");
    index += element("a.other", "Kernels", {{"href", "#kernels"}});

    const Markup main = element("main", unreadInputs() + uncheckedKernels() + cards + kernels());
    const Markup body = header() + element("div.layout", element("nav", index) + main) +
                        element("script", Markup::trusted(pageScript));
    return pageStart + element("title", "warplint: " + closingLine(report_)).str() +
           element("style", Markup::trusted(pageStyle)).str() + "</head>\n" +
           element("body", body).str() + "</html>\n";
  }

private:
  Markup header() const {
    Markup filters;
    for (const std::string group : {"error", "warning", "note", "suppressed"}) {
      const std::size_t count = std::ranges::count(report_.findings, group, groupOf);
      const bool isSuppressed = group == "suppressed";
      if (count > 0)
        filters +=
            element("button." + group,
                    isSuppressed ? std::to_string(count) + " suppressed" : counted(count, group),
                    {{"data-group", group}, {"aria-pressed", isSuppressed ? "false" : "true"}});
    }
    return element("header", element("h1", "warplint", {{"title", "version " + toolVersion()}}) +
                                 filters + element("span.summary", closingLine(report_)) +
                                 Markup::trusted(searchBox));
  }

  void addFile(const std::string& file, const std::vector<Entry>& entries, Markup& index,
               Markup& cards) {
    Markup links;
    Markup fileCards;
    for (const Entry& entry : entries) {
      const Finding& finding = *entry.finding;
      const std::string id = idOf(finding);
      links += element("a." + groupOf(finding),
                       element("span", finding.rule) +
                           element("small", std::to_string(entry.location.line)),
                       {{"href", "#" + id}, {"title", finding.message}});
      fileCards += entry.card;
    }
    index +=
        element("div.file",
                element("h2", llvm::sys::path::filename(file).str(), {{"title", file}}) + links);
    cards += element("section.file", element("h2", file) + fileCards);
  }

  std::string idOf(const Finding& finding) const {
    return "finding-" + std::to_string(&finding - report_.findings.data() + 1);
  }

  Markup card(const Entry& entry) {
    const Finding& finding = *entry.finding;
    const std::string id = idOf(finding);
    const Markup heading = element("span.level", groupOf(finding)) +
                           element("span.rule", qualifiedRule(finding)) +
                           element("a.where", place(entry.location), {{"href", "#" + id}});
    return element("article.finding." + groupOf(finding),
                   element("div.heading", heading) + element("h3", inlineCode(finding.message)) +
                       listings(finding, files_) + witness(finding) + remedy(finding) +
                       ruleHelp(finding),
                   {{"id", id}, {"data-group", groupOf(finding)}});
  }

  Markup witness(const Finding& finding) {
    std::vector<Fact> facts = factsOf(report_, finding);
    if (finding.source && !files_.findSource(finding.source, finding.location))
      facts.push_back({"source", describeSource(*finding.source)});
    if (finding.suppression)
      facts.push_back({"suppressed", finding.suppression->reason});

    Markup parts;
    if (const auto& edges = finding.witness.edges; !edges.empty()) {
      const bool isCycle = edges.back().to == edges.front().from;
      parts += section("div", isCycle ? "The cycle" : "Who waits for what", graph(edges));
    }
    if (const std::vector<WitnessStep> steps = timelineOf(finding); !steps.empty()) {
      const bool hasArrow = std::ranges::count(steps, true, &WitnessStep::conflicting) > 1;
      const Markup legend =
          element("small", hasArrow ? "the dashed arrow joins the two sides" : "");
      parts += section("div", "Timeline" + legend, timeline(steps));
    }
    if (!facts.empty())
      parts += section("div.details", "Witness", factList(facts));
    return element("div.witness", parts);
  }

  Markup remedy(const Finding& finding) {
    Markup content;
    for (const std::size_t index : finding.fixes) {
      const Fix& fix = report_.fixes[index];
      const char* command = fix.safety == Safety::Safe ? "--fix" : "--fix --unsafe-fixes";
      content += section("div.fix", describeFix(fix).label,
                         element("p", inlineCode(fix.title) + " " + element("kbd", command)) +
                             patch(fix, files_));
    }
    if (content.empty() && !finding.advice.empty())
      content += section("div.advice", "What to change", element("p", inlineCode(finding.advice)));
    return content;
  }

  Markup ruleHelp(const Finding& finding) const {
    const auto rule = std::ranges::find(context_.rules, finding.rule, &RuleInfo::name);
    if (rule == context_.rules.end())
      return {};
    return element("details.help", element("summary", "About " + finding.rule) +
                                       prose(rule->summary) + prose(rule->whyItHurts) +
                                       prose(rule->limits));
  }

  Markup unreadInputs() {
    CappedList items;
    for (const Input& input : report_.inputs)
      if (input.error)
        items.add(problem(locationOfError(input), input.error->message));
    return notice("section.notice.error", "Inputs that could not be read", items);
  }

  Markup uncheckedKernels() {
    CappedList items;
    for (const Unchecked& unchecked : uncheckedOf(report_))
      items.add(problem(unchecked.location, unchecked.message + " [" + unchecked.code + "]"));
    return notice("section.notice.warning", "Kernels that were not fully checked", items);
  }

  Markup problem(const Location& location, const std::string& message) {
    Markup lines;
    for (const llvm::StringRef line : llvm::split(message, '\n'))
      lines += element("div", line.str());
    return element("li", element("span.where", place(location)) + lines);
  }

  static Markup notice(const std::string& selector, const char* title, const CappedList& items) {
    return items.empty() ? "" : element(selector, element("h2", title) + items.inside("ul"));
  }

  static Markup runs(const Kernel& kernel) {
    Markup items;
    for (const auto& [label, text] : explorationOf(kernel))
      items += element("li", std::string(label) + ": " + text);
    if (items.empty())
      return kernel.exploration.launch;
    return element("details", element("summary", kernel.exploration.launch) + element("ul", items));
  }

  Markup kernels() {
    CappedList rows;
    rows.add(element("tr", element("th", "Kernel") + element("th", "Verdict") +
                               element("th", "Launch") + element("th", "Input")));
    for (const Kernel& kernel : report_.kernels)
      rows.add(element("tr", element("td", kernel.name, {{"title", kernel.symbol}}) +
                                 element("td." + nameOf(kernel.status), nameOf(kernel.status)) +
                                 element("td", runs(kernel)) +
                                 element("td", place(kernel.location))));
    return element("section", element("h2", "Kernels") + rows.inside("table"), {{"id", "kernels"}});
  }

  std::string place(const Location& location) {
    return files_.displayPath(location.file) + ":" + std::to_string(location.line);
  }

  const Report& report_;
  const RenderContext& context_;
  Files files_;
  std::map<std::string, std::vector<Entry>> entriesByFile_;
  std::size_t shown_ = 0;
};

} // namespace
} // namespace html

std::string writeHtml(const Report& report, const RenderContext& context) {
  return html::PageWriter(report, context).page();
}

} // namespace warplint::reports
