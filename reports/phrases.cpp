#include "reports/phrases.h"

#include "reports/names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/ScopedPrinter.h"

#include <algorithm>

namespace warplint::reports {
namespace {

constexpr std::size_t maxKernelsNamed = 3;

std::string describeKernels(const Report& report, const Finding& finding) {
  std::vector<std::string> names;
  for (const std::size_t index : finding.kernels) {
    const std::string& name = report.kernels[index].name;
    if (names.size() < maxKernelsNamed && std::ranges::find(names, name) == names.end())
      names.push_back(name);
  }
  std::string text = llvm::join(names, ", ");
  if (finding.kernels.size() > names.size())
    text += " and " + std::to_string(finding.kernels.size() - names.size()) + " more";
  return text;
}

std::string describeAccess(const WitnessAccess& access) {
  std::string text = access.action;
  if (!access.unit.empty())
    text += " by " + access.unit + ", issued";
  if (!access.agent.empty())
    text += " by " + access.agent;
  if (!access.trips.empty()) {
    std::vector<std::string> trips;
    trips.reserve(access.trips.size());
    for (const std::uint64_t trip : access.trips)
      trips.push_back(std::to_string(trip));
    text += (trips.size() == 1 ? " in loop trip " : " in loop trips ") + llvm::join(trips, ", ");
  }
  return access.operation.empty() ? text : text + ", at " + access.operation;
}

std::string describeBytes(const WitnessBytes& bytes) {
  const std::string unit = bytes.space == "tensor" ? "column" : "byte";
  const std::string first = std::to_string(bytes.offset);
  std::string text = bytes.size <= 1 ? unit + " " + first
                                     : unit + "s " + first + " to " +
                                           std::to_string(bytes.offset + bytes.size - 1);
  text += bytes.buffer.empty() ? " of " : " of '" + bytes.buffer + "' in ";
  text += bytes.space + " memory";
  return bytes.cta == 0 ? text : text + " of CTA " + std::to_string(bytes.cta);
}

std::string accessLabel(std::size_t index, std::size_t count) {
  if (count != 2)
    return "access";
  return index == 0 ? "first" : "then";
}

std::string countFindings(const Report& report) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    const auto count = std::ranges::count_if(report.findings, [&](const Finding& finding) {
      return !finding.suppression && finding.severity == severity;
    });
    counts.push_back(counted(count, nameOf(severity)));
  }
  const auto suppressed = std::ranges::count_if(
      report.findings, [](const Finding& finding) { return finding.suppression.has_value(); });
  if (suppressed > 0)
    counts.push_back(std::to_string(suppressed) + " suppressed");
  return llvm::join(counts, ", ");
}

std::string commentStart(const Finding& finding) {
  return finding.source && finding.source->file.ends_with(".py") ? "#" : "//";
}

} // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string qualifiedRule(const Finding& finding) {
  return finding.pattern.empty() ? finding.rule : finding.rule + "/" + finding.pattern;
}

std::string describeArguments(std::span<const Argument> arguments) {
  std::vector<std::string> parts;
  for (const Argument& argument : arguments)
    parts.push_back(argument.name + " = " +
                    (argument.real ? llvm::to_string(llvm::format("%g", *argument.real))
                                   : std::to_string(argument.value)));
  return llvm::join(parts, ", ");
}

std::vector<Fact> explorationOf(const Kernel& kernel) {
  const Exploration& exploration = kernel.exploration;
  const auto describeRun = [](std::span<const Argument> arguments) {
    return arguments.empty() ? "no argument had to be chosen" : describeArguments(arguments);
  };
  std::vector<Fact> facts;
  if (exploration.events)
    facts.push_back({"covered", std::to_string(exploration.eventsRun) + " of " +
                                    std::to_string(exploration.events) +
                                    " instructions that synchronise or touch shared memory ran"});
  for (const std::vector<Argument>& run : exploration.runs)
    facts.push_back({"run", describeRun(run)});
  for (const SetAsideRun& run : exploration.setAside)
    facts.push_back({"set aside", describeRun(run.arguments) + ": " + run.why});
  for (const Assumption& assumption : kernel.assumptions)
    facts.push_back(
        {"assumed",
         assumption.message + (assumption.location
                                   ? " (line " + std::to_string(assumption.location->line) + ")"
                                   : "")});
  return facts;
}

std::string describeSource(const SourcePosition& source) {
  return source.file + ", line " + std::to_string(source.line);
}

std::vector<Unchecked> uncheckedOf(const Report& report) {
  std::vector<Unchecked> all;
  for (const Kernel& kernel : report.kernels) {
    if (kernel.status == KernelStatus::Checked)
      continue;
    const bool skipped = kernel.status == KernelStatus::Skipped;
    const std::string message =
        kernel.name == "*"
            ? "kernels were skipped"
            : "kernel '" + kernel.name + (skipped ? "' was skipped" : "' was only partly checked");
    Unchecked unchecked{kernel.symbol, "incomplete", message, kernel.location};
    if (kernel.reason) {
      unchecked.code = kernel.reason->code;
      unchecked.message += ": " + kernel.reason->message;
      if (!kernel.reason->location.file.empty())
        unchecked.location = kernel.reason->location;
    }
    all.push_back(std::move(unchecked));
  }
  return all;
}

Location locationOfError(const Input& input) {
  Location location = input.error->location;
  if (location.file.empty())
    location.file = input.file;
  return location;
}

std::vector<Fact> factsOf(const Report& report, const Finding& finding) {
  const Witness& witness = finding.witness;
  std::vector<Fact> facts;
  if (!finding.kernels.empty())
    facts.push_back(
        {finding.kernels.size() == 1 ? "kernel" : "kernels", describeKernels(report, finding)});
  for (std::size_t i = 0; i < witness.accesses.size(); ++i)
    facts.push_back({accessLabel(i, witness.accesses.size()), describeAccess(witness.accesses[i])});
  if (witness.bytes)
    facts.push_back({"memory", describeBytes(*witness.bytes)});
  if (!witness.arguments.empty())
    facts.push_back({"arguments", describeArguments(witness.arguments)});
  for (const std::string& guess : witness.guesses)
    facts.push_back({"assumed", guess});
  // An expression has no quote of its own, so the flag can be pasted into a shell.
  if (!witness.assume.empty())
    facts.push_back({"if the host rules this out",
                     "add `" + commentStart(finding) + " warplint: assume(" + witness.assume +
                         ")` above the kernel, or pass --assume '" + witness.assume + "'"});
  return facts;
}

std::vector<WitnessStep> timelineOf(const Finding& finding) {
  if (!finding.witness.timeline.empty())
    return finding.witness.timeline;
  std::vector<WitnessStep> steps;
  for (const WitnessAccess& access : finding.witness.accesses) {
    WitnessStep step{access.unit.empty() ? access.agent : access.unit,
                     access.action + " " + access.operation, /*conflicting=*/true, access.location};
    const auto related = std::ranges::find(finding.related, access.location, &Related::location);
    if (access.location == finding.location)
      step.source = finding.source;
    else if (related != finding.related.end())
      step.source = related->source;
    steps.push_back(std::move(step));
  }
  return steps;
}

std::string describeEdge(const WitnessEdge& edge) {
  return edge.from + " -> " + edge.to + (edge.label.empty() ? "" : " (" + edge.label + ")");
}

Fact describeFix(const Fix& fix) {
  return {fix.safety == Safety::Safe ? "fix" : "unsafe fix", fix.title};
}

std::vector<Fact> remediesOf(const Report& report, const Finding& finding) {
  std::vector<Fact> remedies;
  remedies.reserve(finding.fixes.size());
  for (const std::size_t index : finding.fixes)
    remedies.push_back(describeFix(report.fixes[index]));
  if (remedies.empty() && !finding.advice.empty())
    remedies.push_back({"help", finding.advice});
  return remedies;
}

std::vector<std::string> detailLines(const Report& report, const Finding& finding) {
  std::vector<std::string> lines;
  for (const auto& facts : {factsOf(report, finding), remediesOf(report, finding)})
    for (const Fact& fact : facts)
      lines.push_back(fact.label + ": " + fact.text);
  return lines;
}

std::string closingLine(const Report& report) {
  const auto kernels = [&](KernelStatus status) {
    return std::ranges::count(report.kernels, status, &Kernel::status);
  };
  std::string line = countFindings(report) + "; " +
                     counted(kernels(KernelStatus::Checked), "kernel") + " checked, " +
                     std::to_string(kernels(KernelStatus::Partial)) + " partly checked, " +
                     std::to_string(kernels(KernelStatus::Skipped)) + " skipped";
  const auto unread = std::ranges::count_if(
      report.inputs, [](const Input& input) { return input.error.has_value(); });
  if (unread > 0)
    line += "; " + counted(unread, "input") + " could not be read";
  return line;
}

std::vector<const Finding*> worstFirst(const Report& report) {
  std::vector<const Finding*> findings;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
    for (const Finding& finding : report.findings)
      if (!finding.suppression && finding.severity == severity)
        findings.push_back(&finding);
  return findings;
}

} // namespace warplint::reports
