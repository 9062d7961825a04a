// The words for the parts of a hazard: instructions, threads, loop trips and bytes.
#pragma once

#include "analyzer/exec/analysis.h"

namespace warplint::rules {

/// Drops the qualifiers of a long PTX instruction: "cp.async.bulk.tensor", "wgmma.mma_async".
std::string_view shortOperation(std::string_view operation);

/// "read", "write", "wait" and so on.
std::string_view actionName(sync::Action action);
/// "reads", "writes", "waits on" and so on.
std::string_view actionVerb(sync::Action action);
/// "TMA", "wgmma" and so on; empty for a thread's own access.
std::string_view unitName(sync::Unit unit);

/// Puts things of one kernel into words.
class Phrases {
public:
  explicit Phrases(const exec::KernelAnalysis& kernel) : kernel_(kernel) {}

  /// Null for a party that is at no instruction, such as the end of a kernel.
  const exec::Site* site(const sync::Party& party) const;
  /// "st.shared.f32".
  std::string operation(const sync::Party& party) const;
  /// "thread 37", "thread (5,2) of CTA 1" or "partition 2".
  std::string thread(const sync::Party& party) const;
  /// "thread 37 (warp 1)".
  std::string agent(const sync::Party& party) const;
  /// "warp 1", "warp 1 of CTA 1" or "partition 2".
  std::string warp(const sync::Party& party) const;
  /// "st.shared.f32 (thread 37, loop trip 2)".
  std::string party(const sync::Party& party) const;

  /// "store", "TMA copy", "barrier" and so on.
  std::string noun(const sync::Party& party) const;
  /// Where `party` is, for a reader at `from`: "line 11", "this line" or "line 40 of tile.cuh".
  std::string place(const sync::Party& party, const sync::Party& from) const;
  /// Who `party` is to `from`: "another warp", "another CTA", "a TMA copy", "partition 2".
  std::string relation(const sync::Party& party, const sync::Party& from) const;

  WitnessBytes locate(const sync::Extent& extent) const;
  struct Memory {
    /// "`tile[3][0]`", "bytes 0..15 of `tile`" or "tensor-memory columns 0..63".
    std::string text;
    bool isPlural = false;
  };
  Memory memory(const sync::Extent& extent) const;
  /// The sync machine knows an mbarrier only by its offset. This puts "`full[2]`" in its place.
  std::string withMbarrierName(const std::string& text) const;

private:
  std::string ofCta(unsigned cta) const;
  std::optional<std::string> element(std::uint32_t offset) const;
  const exec::Buffer* bufferAt(std::uint32_t offset) const;

  const exec::KernelAnalysis& kernel_;
};

} // namespace warplint::rules
