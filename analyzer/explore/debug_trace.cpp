#include "analyzer/explore/debug_trace.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace warplint::explore {
namespace {

/// Terms share their parts, so the text of a deeper one may be as long as a book.
constexpr unsigned mostDepth = 9;

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
void print(const Target& target, TermId id, unsigned depth) {
  static constexpr std::string_view names[] = {
      "",    "lanes", "",    "unknown", "convert", "add", "sub", "mul",  "mulhi", "div",   "rem",
      "min", "max",   "and", "or",      "xor",     "shl", "shr", "less", "equal", "select"};
  static_assert(std::size(names) == static_cast<std::size_t>(Operator::Select) + 1);
  const Term& term = target.terms[id];
  if (term.op == Operator::Constant) {
    llvm::errs() << term.value;
  } else if (term.op == Operator::Input) {
    llvm::errs() << target.inputs[term.value].name;
  } else if (depth > mostDepth) {
    llvm::errs() << "#" << id;
  } else {
    llvm::errs() << "(" << names[static_cast<unsigned>(term.op)];
    for (const TermId operand : term.operands) {
      if (operand == noTerm)
        continue;
      llvm::errs() << " ";
      print(target, operand, depth + 1);
    }
    llvm::errs() << ")";
  }
}

} // namespace

bool isTracing() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing in the program sets the environment.
  static const bool isSet = std::getenv("WARPLINT_TRACE_RUNS") != nullptr;
  return isSet;
}

void traceRun(const Runs& runs, const Sample& sample) {
  static constexpr std::string_view outcomes[] = {"finished",  "hung",      "waits outside",
                                                  "abandoned", "cut short", "out of budget"};
  static constexpr std::string_view misfits[] = {"unwritten",     "overwritten", "shared address",
                                                 "out of bounds", "missing CTA", "assertion"};
  const Request& request = sample.request;
  llvm::errs() << (request.mode == Mode::Trial ? "trial " : "check ") << toText(runs.shapes.threads)
               << "/" << toText(runs.shapes.cluster) << " {" << runs.describe(sample) << "} "
               << outcomes[static_cast<unsigned>(sample.run.outcome)] << ": steps "
               << sample.run.steps << ", reached " << sample.reached << "/"
               << runs.program.events().size() << ", depth " << sample.depth << ", forced "
               << request.forced.size() << ", hazards " << sample.run.hazards.size() << ", bytes "
               << sample.run.writtenBytes;
  std::set<Misfit::Kind> kinds;
  for (const Misfit& misfit : sample.run.misfits)
    if (kinds.insert(misfit.kind).second)
      llvm::errs() << ", " << misfits[static_cast<unsigned>(misfit.kind)];
  llvm::errs() << "\n";
}

void traceGoal(const Target& target, std::string_view what, const Goal& goal,
               std::span<const Literal> conditions) {
  static constexpr std::string_view kinds[] = {
      "reach", "way",   "way then trip",   "way again", "way after other",
      "split", "trips", "trips then trip", "depth"};
  llvm::errs() << what << ": " << kinds[static_cast<unsigned>(goal.kind)] << " " << goal.value;
  if (goal.isOfLoop())
    llvm::errs() << " of loop " << goal.subject;
  else
    llvm::errs() << " at byte " << target.rangeOf(target.program()[goal.subject].site).begin;
  for (const Literal& literal : conditions) {
    llvm::errs() << (literal.holds ? "; " : "; not ");
    print(target, literal.term, 0);
  }
  llvm::errs() << "\n";
}

} // namespace warplint::explore
