#include "analyzer/mlir/interpreter/semantics.h"

#include "analyzer/mlir/interpreter/context.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::ir {

Behaviour computation(llvm::ArrayRef<mlir::Value> needs, std::function<Flow(Context&)> run) {
  Behaviour behaviour{.run = std::move(run)};
  llvm::copy_if(needs, std::back_inserter(behaviour.needs),
                [](mlir::Value value) { return static_cast<bool>(value); });
  return behaviour;
}

Behaviour event(llvm::ArrayRef<mlir::Value> needs, std::function<Flow(Context&)> run) {
  Behaviour behaviour = computation(needs, std::move(run));
  behaviour.role = Behaviour::Role::Event;
  return behaviour;
}

Behaviour forwarding(mlir::Operation* op) {
  const unsigned count = std::min(op->getNumOperands(), op->getNumResults());
  const llvm::SmallVector<mlir::Value> operands(op->getOperands().take_front(count));
  return computation(operands, [operands](Context& context) {
    for (const auto [index, operand] : llvm::enumerate(operands))
      context.set(index, context[operand]);
    return Flow::Next;
  });
}

Behaviour unknownBranch() {
  return event({}, [](Context& context) {
    return context.giveUp(exec::GapCode::UnknownOperation, "this branch is not known");
  });
}

llvm::StringRef assemblyOf(const Module& module, mlir::Operation* op) {
  if (const auto text = op->getAttrOfType<mlir::StringAttr>("asm_string"))
    return text.getValue();
  // Triton prints it before the operands.
  const OpText* text = module.textOf(op);
  const bool isPrinted =
      op->getName().getStringRef().ends_with("inline_asm") && text && !text->words.empty();
  return isPrinted ? text->words.front() : "";
}

bool mayBypassTheCompiler(const Module& module, mlir::Operation* op) {
  static constexpr llvm::StringRef words[] = {".shared",  "bar.",   "barrier.", "fence.proxy",
                                              "cp.async", "wgmma.", "tcgen05.", "tensormap."};
  // A `membar` is a fence, and holds no thread.
  for (const llvm::StringRef text : llvm::split(assemblyOf(module, op), "membar."))
    if (llvm::any_of(words, [&](llvm::StringRef word) { return text.contains(word); }))
      return true;
  return false;
}

Behaviour notModelled(mlir::Operation* op, exec::GapCode code, std::string_view why) {
  std::string message = "'" + op->getName().getStringRef().str() + "' " + std::string(why);
  return event({}, [code, message = std::move(message)](Context& context) {
    return context.passOver(code, message);
  });
}

} // namespace warplint::ir
