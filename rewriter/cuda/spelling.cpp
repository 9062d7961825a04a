#include "rewriter/cuda/spelling.h"

#include "rewriter/cuda/tokens.h"
#include "rewriter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace warplint::rewriter::cuda {
namespace {

std::string asmStatement(const std::vector<std::string>& instructions,
                         const std::string& inputs = "") {
  const std::string operands = inputs.empty() ? " ::: " : " :: " + inputs + " : ";
  return "asm volatile(\"" + onOneLine(instructions) + "\"" + operands + "\"memory\");";
}

std::string variableName(const std::string& symbol) {
  const std::string name = llvm::demangle(symbol);
  return name.substr(name.rfind(':') + 1);
}

std::vector<std::string> waitLines(const ptx::Ring& ring, const std::string& step) {
  const std::string slots = std::to_string(ring.slots);
  std::string address = "unsigned(__cvta_generic_to_shared(&" + variableName(ring.buffer) + "))";
  if (ring.offset != 0)
    address += " + " + std::to_string(ring.offset);
  if (ring.slots > 1)
    address += " + " + step + " % " + slots + " * " + std::to_string(ring.stride);
  const std::string parity = (ring.slots > 1 ? step + " / " + slots : step) + " % 2";
  return {
      R"(asm volatile("{ .reg .pred done; retry: ")",
      R"(             "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra retry; }")",
      R"(             :: "r"()" + address + R"(), "r"()" + parity + R"() : "memory");)"};
}

/// The arguments of calls and the operands of `asm`, where they start like an address.
std::vector<std::string> addressesIn(std::string_view statement) {
  std::vector<std::string> addresses;
  std::vector<std::size_t> starts;
  for (const ByteRange token : tokenize(statement)) {
    const char letter = statement[token.begin];
    if ((letter == ',' || letter == ')') && !starts.empty()) {
      const auto argument = llvm::StringRef(statement).slice(starts.back(), token.begin).trim();
      starts.pop_back();
      if (!argument.empty() && !argument.contains('\n') &&
          (llvm::isAlpha(argument.front()) || argument.front() == '&'))
        addresses.push_back(argument.str());
    }
    if (letter == '(' || letter == ',')
      starts.push_back(token.end);
  }
  return addresses;
}

} // namespace

Fix add(const ptx::Addition& addition, const Gap& gap) {
  const std::string instructions = onOneLine(addition.instructions);
  for (const auto [instruction, intrinsic] :
       {std::pair("bar.sync 0;", "__syncthreads()"), {"bar.warp.sync 0xffffffff;", "__syncwarp()"}})
    if (instructions == instruction)
      return {"Insert `" + std::string(intrinsic) + "`", Safety::Safe,
              insertAt(gap, {{std::string(intrinsic) + ";"}})};
  return {addition.title, Safety::Safe, insertAt(gap, {{asmStatement(addition.instructions)}})};
}

Fix add(const ptx::CountedWait& wait, const Gap& gap) {
  const std::string barrier = variableName(wait.ring.buffer);
  const std::string title = "Wait on the mbarrier in `" + barrier + "`";
  const std::string firstStep = std::to_string(wait.firstStep());
  if (gap.spot.depthIn(Statement::Kind::Loop) == 0)
    return {title, Safety::Safe, insertAt(gap, waitLines(wait.ring, firstStep))};

  const std::string step = unusedName(gap.spot.file->text, barrier + "_waits");
  std::vector<std::string> lines = waitLines(wait.ring, step);
  lines.push_back("++" + step + ";");
  const Gap beforeLoops{{gap.spot.file, {gap.spot.path[0], gap.spot.path[1]}}, Side::Before};
  std::vector<Edit> edits = insertAt(beforeLoops, {{"unsigned " + step + " = " + firstStep + ";"}});
  llvm::append_range(edits, insertAt(gap, lines));
  return {title, Safety::Safe, std::move(edits)};
}

std::vector<Fix> acquireMap(const Gap& gap) {
  std::vector<std::string> addresses =
      addressesIn(gap.spot.file->text.slice(gap.spot.statement().range));
  // The names only set the order of trying.
  std::ranges::stable_partition(addresses, [](llvm::StringRef address) {
    return address.contains_insensitive("map") || address.contains_insensitive("desc");
  });
  const ptx::Addition acquire = ptx::mapAcquire("%0");
  std::vector<Fix> fixes;
  fixes.reserve(addresses.size());
  for (const std::string& address : addresses)
    fixes.push_back(
        {acquire.title, Safety::Safe,
         insertAt(gap, {{asmStatement(acquire.instructions, "\"l\"(" + address + ")")}})});
  return fixes;
}

} // namespace warplint::rewriter::cuda
