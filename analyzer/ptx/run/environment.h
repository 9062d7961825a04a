// All that a run reads from outside: special registers, arguments, and global memory. Every warp
// sees the same world, since the first read of an address fixes its value.
#pragma once

#include "analyzer/exec/value_memory.h"
#include "analyzer/ptx/run/run.h"
#include "analyzer/ptx/run/term_memory.h"

namespace warplint::ptx {

class Environment {
public:
  Environment(Session& session, const exec::Assignment& assignment);

  /// The value of a special register in one thread.
  exec::Value special(std::string_view name, unsigned cta, unsigned thread);
  static bool variesInWarp(std::string_view name);
  /// For one whose value has a taint.
  explore::TermId termOfSpecial(std::string_view name, unsigned cta);
  /// How many times `try_cancel` succeeds.
  exec::Value stolenTiles();

  /// `address` is generic.
  exec::Value load(std::uint64_t address, const ExternalLoad& load);
  /// Returns whether anything changed.
  bool store(std::uint64_t address, unsigned size, exec::Value value) {
    return memory_.write(address, size, value);
  }
  /// What stands in for data that nothing has determined; the same for the same `key`. It rises
  /// from one element's `address` to the next.
  exec::Value data(std::uint64_t key, unsigned size, std::uint64_t address = 0) const;
  std::size_t bytes() const { return memory_.bytes(); }

  /// How the values in memory were computed, as far as traced warps know.
  TermMemory terms;

private:
  exec::Value valueOf(exec::InputId input) const;
  exec::Value geometry(std::string_view name, unsigned axis, unsigned cta, unsigned thread);
  exec::Value firstRead(std::uint64_t address, const ExternalLoad& load);
  exec::Value readInputs(std::uint64_t address, const InputTable::Parts& parts, unsigned size);

  Session& session_;
  const exec::Assignment& assignment_;
  exec::ValueMemory memory_;
  /// A word of `memory_` has one taint, so an input of a byte or two would turn into data once its
  /// neighbour was read, and warps would disagree on it.
  llvm::DenseMap<std::uint64_t, exec::Value> narrowInputs_;
  std::uint64_t dataBase_;
  std::uint64_t dataSpread_;
};

} // namespace warplint::ptx
