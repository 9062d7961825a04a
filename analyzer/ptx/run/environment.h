// All that a run reads from outside: special registers, arguments, and global memory. Every warp
// sees the same world, since the first read of an address fixes its value.
#pragma once

#include "analyzer/exec/value_memory.h"
#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

/// Where a load from outside happens.
struct ExternalLoad {
  InstructionId site = 0;
  /// Which part of a vector.
  unsigned element = 0;
  unsigned size = 0;
  /// All lanes read the same address.
  bool isUniform = false;
};

class Environment {
public:
  Environment(Session& session, const exec::Assignment& assignment);

  /// The value of a special register in one thread.
  exec::Value special(std::string_view name, unsigned cta, unsigned thread);
  static bool variesInWarp(std::string_view name);
  /// Of the inputs that stand for the cluster's place in the grid.
  exec::Taint gridTaint() const { return gridTaint_; }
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

private:
  /// What stands behind one element of one load from global memory.
  struct MemoryInput {
    std::uint64_t key = 0;
    exec::InputId input = 0;
    bool isPointer = false;
    /// Its address depends on the thread.
    bool mayVary = false;
  };

  const MemoryInput& memoryInputOf(const ExternalLoad& load);
  exec::Value valueOf(exec::InputId input) const;
  exec::Value gridInput(std::string_view name, unsigned axis);
  exec::Value geometry(std::string_view name, unsigned axis, unsigned cta, unsigned thread);
  exec::Value firstRead(std::uint64_t address, const ExternalLoad& load);
  exec::Value argument(const Placement& parameter, std::uint64_t offset, const ExternalLoad& load);
  exec::Input describe(std::string name, std::uint64_t key, const ExternalLoad& load) const;
  std::optional<std::int64_t> pinOf(std::uint32_t variable, std::uint64_t offset) const;

  Session& session_;
  const exec::Assignment& assignment_;
  exec::ValueMemory memory_;
  exec::Taint gridTaint_ = 0;
  std::uint64_t dataBase_;
  std::uint64_t dataSpread_;
  /// The lanes of a load ask for it one after another.
  MemoryInput lastInput_;
};

} // namespace warplint::ptx
