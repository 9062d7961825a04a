// The instruction table. To add an instruction, add its row here and its effect to the interpreter.
#pragma once

#include "analyzer/ptx/opcode.h"

namespace warplint::ptx {

struct Mnemonic {
  std::string_view name;
  Op op;
  std::uint8_t leastOperands;
  bool hasResult = false;
};

/// The row with the longest name that `spelling` starts with; null if there is none.
const Mnemonic* findMnemonic(std::string_view spelling);

} // namespace warplint::ptx
