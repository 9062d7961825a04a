// What can be said of each register without running anything.
#pragma once

#include "analyzer/ptx/module.h"

namespace warplint::ptx {

/// Where a register's value may come from.
enum Origin : std::uint8_t {
  FromArithmetic = 1 << 0, ///< Floating point or a matrix instruction.
  FromMemory = 1 << 1,     ///< Global or shared.
  FromThreadId = 1 << 2,
  FromArgument = 1 << 3,
  SharedPointer = 1 << 4, ///< A generic pointer.
  LocalPointer = 1 << 5,
  FromMapa = 1 << 6,
};

/// The instructions that write, or read, each register.
class RegisterIndex {
public:
  RegisterIndex() = default;
  using Entry = std::pair<RegisterId, InstructionId>;
  RegisterIndex(std::size_t registers, const std::vector<Entry>& entries);

  std::span<const InstructionId> operator[](RegisterId id) const {
    return {instructions_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }

private:
  std::vector<std::uint32_t> starts_;
  std::vector<InstructionId> instructions_;
};

class Facts {
public:
  Facts(const Module& module, const Function& function);

  std::span<const InstructionId> definitionsOf(RegisterId id) const { return definitions_[id]; }
  /// Guards included, in the order of the text.
  std::span<const InstructionId> usesOf(RegisterId id) const { return uses_[id]; }

  /// A set of `Origin`s.
  std::uint8_t originOf(const Operand& operand) const;
  /// Whether a load, store or atomic may touch `space`, which is `Shared` or `Local`.
  bool mayTouch(const Instruction& access, Space space) const;
  /// Whether the 64 bits in this register are used as a pointer, and not as a number.
  bool isPointer(RegisterId id) const;

private:
  void indexRegisters();
  void propagateOrigins();
  std::uint8_t originOfResult(const Instruction& instruction) const;
  std::uint8_t originOfLoad(const Instruction& instruction) const;

  const Module& module_;
  const Function& function_;
  RegisterIndex definitions_;
  RegisterIndex uses_;
  std::vector<std::uint8_t> origins_;
  /// Of all the values that are stored to local memory; and of the pointers stored to any other.
  std::uint8_t storedLocally_ = 0;
  std::uint8_t storedElsewhere_ = 0;
};

/// The address operand of a load, store or atomic.
const Operand& addressOf(const Function& function, const Instruction& access);

} // namespace warplint::ptx
