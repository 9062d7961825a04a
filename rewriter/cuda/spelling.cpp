#include "rewriter/cuda/spelling.h"

#include "rewriter/cuda/tokens.h"
#include "rewriter/lines.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::rewriter::cuda {
namespace {

std::string asmStatement(const std::vector<std::string>& instructions,
                         const std::string& inputs = "") {
  const std::string operands = inputs.empty() ? " ::: " : " :: " + inputs + " : ";
  return "asm volatile(\"" + onOneLine(instructions) + "\"" + operands + "\"memory\");";
}

/// The shared address of the mbarrier at `offset` of the ring's variable.
std::string barrierAddress(const ptx::Ring& ring, std::uint32_t offset) {
  const std::string start = "unsigned(__cvta_generic_to_shared(&" + ring.buffer + "))";
  return offset == 0 ? start : start + " + " + std::to_string(offset);
}

std::vector<std::string> waitLines(const std::string& address, const std::string& parity) {
  return {
      R"(asm volatile("{ .reg .pred done; retry: ")",
      R"(             "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra retry; }")",
      R"(             :: "r"()" + address + R"(), "r"()" + parity + R"() : "memory");)"};
}

std::vector<std::string> waitForStep(const ptx::Ring& ring, std::uint32_t step) {
  return waitLines(barrierAddress(ring, ring.offset + step % ring.slots * ring.stride),
                   std::to_string(step / ring.slots % 2));
}

/// For the step that the variable `counter` holds.
std::vector<std::string> waitForCounter(const ptx::Ring& ring, const std::string& counter) {
  const std::string first = barrierAddress(ring, ring.offset);
  if (ring.slots == 1)
    return waitLines(first, counter + " % 2");
  const std::string slots = std::to_string(ring.slots);
  return waitLines(first + " + " + counter + " % " + slots + " * " + std::to_string(ring.stride),
                   counter + " / " + slots + " % 2");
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

/// The first `__CUDA_ARCH__` that has the instructions of `code`; 0 if all have.
unsigned firstArchitectureOf(llvm::StringRef code) {
  const auto holdsAny = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::any_of(names, [&](llvm::StringRef name) { return code.contains(name); });
  };
  if (holdsAny({"tcgen05."}))
    return 1000;
  if (holdsAny({"fence.proxy", "fence.mbarrier", ".cluster", ".bulk", "try_wait", "wgmma.",
                "griddepcontrol"}))
    return 900;
  return holdsAny({"cp.async"}) ? 800 : 0;
}

} // namespace

std::string Speller::conditionFor(std::string_view code, const Seam& seam) const {
  const unsigned first = firstArchitectureOf(code);
  const bool isWgmma = llvm::StringRef(code).contains("wgmma.");
  const auto lacksIt = [&](llvm::StringRef architecture) {
    unsigned number = 0;
    return isWgmma ? architecture != "90a"
                   : architecture.consumeInteger(10, number) || 10 * number < first;
  };
  // A file that tests the architecture is built for several, whatever this command names.
  const SourceFile& file = *seam.spot.file;
  const bool isPortable =
      llvm::StringRef(file.text.text()).contains("__CUDA_ARCH") &&
      file.conditionals.areInOneArm(seam.spot.path.front()->range.begin, seam.offset());
  if (first > 0 && (isPortable || llvm::any_of(architectures_, lacksIt)))
    return isWgmma ? "defined(__CUDA_ARCH_FEAT_SM90_ALL)"
                   : "defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= " + std::to_string(first);
  return seam.spot.mayRunOnHost() ? "defined(__CUDA_ARCH__)" : "";
}

std::vector<Edit> Speller::insertGuarded(const Seam& seam, std::vector<std::string> lines) const {
  if (const std::string condition = conditionFor(onOneLine(lines), seam); !condition.empty()) {
    lines.insert(lines.begin(), "#if " + condition);
    lines.emplace_back("#endif");
  }
  return insertAt(seam, lines);
}

Fix Speller::add(const ptx::Addition& addition, const Seam& seam) const {
  const std::string instructions = onOneLine(addition.instructions);
  for (const auto [instruction, intrinsic] :
       {std::pair("bar.sync 0;", "__syncthreads()"), {"bar.warp.sync 0xffffffff;", "__syncwarp()"}})
    if (instructions == instruction)
      return {"Insert `" + std::string(intrinsic) + "`", Safety::Safe,
              insertGuarded(seam, {std::string(intrinsic) + ";"})};
  return {addition.title, Safety::Safe, insertGuarded(seam, {asmStatement(addition.instructions)})};
}

Fix Speller::add(const ptx::CountedWait& wait, const Seam& seam) const {
  const std::string& barrier = wait.ring.buffer;
  const std::string title = "Wait on the mbarrier in `" + barrier + "`";
  if (seam.spot.depthIn(Statement::Kind::Loop) == 0)
    return {title, Safety::Safe, insertGuarded(seam, waitForStep(wait.ring, wait.firstStep()))};

  const std::string step = unusedName(seam.spot.file->text, barrier + "_waits");
  std::vector<std::string> lines = waitForCounter(wait.ring, step);
  lines.push_back("++" + step + ";");
  const Seam beforeLoops{{seam.spot.file, {seam.spot.path[0], seam.spot.path[1]}}, Side::Before};
  const std::string declaration =
      "unsigned " + step + " = " + std::to_string(wait.firstStep()) + ";";
  std::vector<Edit> edits = insertAt(beforeLoops, {{declaration}});
  llvm::append_range(edits, insertGuarded(seam, lines));
  return {title, Safety::Safe, std::move(edits)};
}

std::vector<Fix> Speller::acquireMap(const Seam& seam) const {
  std::vector<std::string> addresses =
      addressesIn(seam.spot.file->text.slice(seam.spot.statement().range));
  // The names only set the order of trying.
  sortByKey(addresses, [](llvm::StringRef address) {
    return !address.contains_insensitive("map") && !address.contains_insensitive("desc");
  });
  const ptx::Addition acquire = ptx::mapAcquire("%0");
  std::vector<Fix> fixes;
  fixes.reserve(addresses.size());
  for (const std::string& address : addresses)
    fixes.push_back(
        {acquire.title, Safety::Safe,
         insertGuarded(seam, {asmStatement(acquire.instructions, "\"l\"(" + address + ")")})});
  return fixes;
}

} // namespace warplint::rewriter::cuda
