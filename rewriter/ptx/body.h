// A PTX file, indexed for placing and spelling repairs.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/ptx/flow.h"

namespace warplint::rewriter::ptx {

using namespace warplint::ptx;

/// Whether it tells an mbarrier how many bytes to expect.
bool announcesBytes(const Instruction& instruction);

/// One function, with the facts that all repairs need.
struct Body {
  Body(const SourceText& source, const Module& module, const Function& function);

  const Instruction& operator[](InstructionId id) const { return function.instructions[id]; }
  InstructionId size() const { return function.instructions.size(); }
  const Block& block(BlockId id) const { return flow.blocks()[id]; }
  unsigned loopDepthOf(BlockId id) const;

  const Operand& operand(InstructionId id, unsigned index) const;
  ByteRange operandRange(InstructionId id, unsigned index) const;
  std::string operandText(InstructionId id, unsigned index) const;
  /// Such as "@!%p1 "; empty for an instruction with no guard.
  std::string guardText(InstructionId id) const;
  /// The value of an immediate, or of a register that is only ever moved one.
  std::optional<std::int64_t> constantOf(const Operand& operand) const;

  const SourceText& source;
  const Module& module;
  const Function& function;
  FlowGraph flow;
  /// For each register, the instructions that write it.
  std::vector<llvm::SmallVector<InstructionId, 1>> definitions;
  /// The `bar.sync` and `barrier.sync` that have no guard, in the order of the text.
  std::vector<InstructionId> barriers;
};

/// A place for a new instruction: just before `index`, or at the end of a block that falls through.
struct InsertionPoint {
  const Body* body = nullptr;
  BlockId block = 0;
  InstructionId index = 0;

  static InsertionPoint before(const Body& body, InstructionId instruction);
  /// `instruction` must not be a branch.
  static InsertionPoint after(const Body& body, InstructionId instruction);

  /// The instruction that follows.
  const Instruction& instruction() const { return (*body)[index]; }
  /// Whether `instruction` has run on every way here.
  bool comesAfter(InstructionId instruction) const;
  bool operator==(const InsertionPoint&) const = default;
};

class Code {
public:
  /// `source` must be readable as PTX, and outlive this.
  explicit Code(const SourceText& source);

  /// The point just before the instruction.
  InsertionPoint pointOf(const exec::Site& site) const;
  /// The points just before the calls of a function.
  std::vector<InsertionPoint> callsOf(const Body& callee) const;
  const SourceText& source() const { return source_; }
  const Module& module() const { return module_; }
  const Body& bodyOf(const Function& function) const;

private:
  const SourceText& source_;
  Module module_;
  /// The functions that have a body, by the offset of its end.
  std::map<std::size_t, const Function*> defined_;
  mutable std::map<const Function*, Body> bodies_;
};

} // namespace warplint::rewriter::ptx
