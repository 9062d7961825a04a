// Writes the rule pages from the rules' records, or checks that they are current.
#include "warplint/rules.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace {

using Pages = std::map<std::string, std::string>;

constexpr std::string_view indexHead = R"md(# Rules

`warplint --explain RULE` prints a rule's page. Wherever a rule is named, `RULE/PATTERN` names one of its patterns.
An error has a witness that rests on no guess. A warning rests on a guess, or is a pattern that shipped code relies on. A note is advice.

| Rule | Finds |
| --- | --- |
)md";

constexpr std::string_view indexFoot =
    "\nThese pages are generated from the files in `rules/` by `ninja -C build rule-pages`.\n";

Pages currentPages() {
  Pages pages;
  std::string index(indexHead);
  for (const warplint::RuleInfo& rule : warplint::allRules()) {
    const std::string name(rule.name);
    pages[name + ".md"] = warplint::explain(rule);
    index += "| [`" + name + "`](" + name + ".md) | " + std::string(rule.summary) + " |\n";
  }
  pages["README.md"] = index + std::string(indexFoot);
  return pages;
}

Pages storedPages(const std::string& folder) {
  Pages pages;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (const auto buffer = llvm::MemoryBuffer::getFile(entry->path()))
      pages[llvm::sys::path::filename(entry->path()).str()] = (*buffer)->getBuffer();
  return pages;
}

bool write(const std::string& folder) {
  bool written = true;
  for (const auto& page : currentPages()) {
    llvm::Error error = llvm::writeToOutput(folder + "/" + page.first, [&](llvm::raw_ostream& out) {
      out << page.second;
      return llvm::Error::success();
    });
    if (error) {
      llvm::errs() << llvm::toString(std::move(error)) << "\n";
      written = false;
    }
  }
  return written;
}

bool check(const std::string& folder) {
  Pages stored = storedPages(folder);
  bool current = true;
  for (const auto& [name, text] : currentPages()) {
    if (stored[name] != text) {
      llvm::errs() << name << " is out of date; run `ninja -C build rule-pages`\n";
      current = false;
    }
    stored.erase(name);
  }
  for (const auto& page : stored)
    llvm::errs() << page.first << " is the page of no rule\n";
  return current && stored.empty();
}

} // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  if (mode != "write" && mode != "check") {
    llvm::errs() << "usage: rule_pages write|check FOLDER\n";
    return 2;
  }
  return (mode == "write" ? write(argv[2]) : check(argv[2])) ? 0 : 1;
}
