#include "test/fuzz/check_input.h"

#include "warplint/lint.h"
#include "warplint/rules.h"

#include <cstdio>
#include <cstdlib>

namespace warplint::fuzz {
namespace {

void require(bool holds, const char* promise) {
  if (holds)
    return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

void checkLocation(const Location& location, const SourceText& source) {
  require(location.line >= 1 && location.line <= location.endLine &&
              location.endLine <= source.lineCount(),
          "a location lies inside the input");
}

} // namespace

void checkInput(std::string text, Language language) {
  // Only a flag chooses the explicit stage, so an input asks for it as a lit test does.
  const bool isExplicit = text.find("--ir-stage explicit") != std::string::npos;
  const SourceText source("input", std::move(text));
  Options options{.language = language, .strict = true};
  options.stage = isExplicit ? IrStage::Explicit : IrStage::Auto;
  const Report report = lint(source, options);
  require(report.inputs.size() == 1, "a report has one input");
  if (const auto& error = report.inputs.front().error) {
    require(!error->message.empty(), "an input error names its cause");
    checkLocation(error->location, source);
  }
  for (const Kernel& kernel : report.kernels)
    require(kernel.reason.has_value() == (kernel.status != KernelStatus::Checked),
            "a kernel has a reason exactly if it was not checked");
  for (const Finding& finding : report.findings) {
    require(findRule(finding.rule) != nullptr, "a finding names a rule");
    require(finding.severity != Severity::Error || finding.witness.guesses.empty(),
            "an error rests on no guess");
    checkLocation(finding.location, source);
  }
}

} // namespace warplint::fuzz
