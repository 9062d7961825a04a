// The inputs of a PTX kernel: which argument, loaded value or place in the grid each stands for.
#pragma once

#include "analyzer/exec/inputs.h"
#include "analyzer/ptx/lower/kernel.h"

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

/// A buffer of its own, far from any other.
std::int64_t pointerFor(std::uint64_t key);

/// Inputs are made when they are first asked for, and serve every run of the kernel.
class InputTable {
public:
  InputTable(exec::Inputs& inputs, const Kernel& kernel, const Launch& launch,
             const SourceText& source, bool hasClusters)
      : all(inputs), kernel_(kernel), launch_(launch), source_(source), hasClusters_(hasClusters) {}

  /// The inputs that one element of a load reads, lowest first: two fields of 32 bits may be read
  /// as one of 64.
  using Parts = llvm::SmallVector<exec::InputId, 2>;

  Parts argument(std::uint32_t variable, std::uint64_t offset, const ExternalLoad& load);
  /// `address` is generic, and all the lanes read it.
  Parts loaded(std::uint64_t address, const ExternalLoad& load);
  bool loadsPointer(const ExternalLoad& load);

  exec::InputId clusterIndex(unsigned axis);
  exec::InputId clustersAfter(unsigned axis);
  /// How many times `try_cancel` succeeds.
  exec::InputId stolenTiles();

  /// Every name that `--param` takes for a field of an argument, the source's own first.
  std::vector<std::string> namesOf(std::uint32_t variable, std::uint64_t offset) const;
  /// By any of the names that `--param` and `--assume` take.
  std::optional<exec::InputId> named(std::string_view name);

  exec::Inputs& all;

private:
  enum class Use : std::uint8_t { Number, Pointer, Real, Pair, MapStride };

  Use useOf(const ExternalLoad& load);
  Use findUse(const ExternalLoad& load) const;
  exec::Input describe(std::string name, std::uint64_t key, const ExternalLoad& load);

  const Kernel& kernel_;
  const Launch& launch_;
  const SourceText& source_;
  bool hasClusters_;
  llvm::DenseMap<std::pair<InstructionId, unsigned>, Use> uses_;
  llvm::DenseMap<std::uint64_t, exec::InputId> atAddress_;
  /// How many addresses each element of each load has given an input of their own.
  llvm::DenseMap<std::pair<InstructionId, unsigned>, unsigned> addressCounts_;
  std::map<std::string, exec::InputId, std::less<>> byName_;
};

} // namespace warplint::ptx
