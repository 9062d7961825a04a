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

  WitnessBytes locate(const sync::Extent& extent) const;
  /// "bytes 0..15 of 'tile'" or "tensor-memory columns 0..63".
  std::string bytes(const sync::Extent& extent) const;

private:
  std::string ofCta(unsigned cta) const;

  const exec::KernelAnalysis& kernel_;
};

} // namespace warplint::rules
