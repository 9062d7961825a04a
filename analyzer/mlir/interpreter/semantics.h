// What the interpreter asks of a dialect: what each operation does when it runs.
#pragma once

#include "analyzer/exec/gap.h"
#include "analyzer/mlir/interpreter/data_flow.h"
#include "analyzer/mlir/interpreter/view.h"
#include "analyzer/sync/config.h"

namespace warplint::ir {

class Context;
class Run;

/// What an agent does after an operation.
enum class Flow : std::uint8_t { Next, Blocked, Exit, EndRun };

struct Behaviour {
  enum class Role : std::uint8_t {
    /// Runs only if its result is needed.
    Value,
    /// Touches shared memory or synchronises. A kernel is checked only if each of these has run.
    Event,
    /// Always runs, but need not be reached.
    Check,
  };

  Role role = Role::Value;
  /// The operands that `run` reads. No others are computed.
  llvm::SmallVector<mlir::Value, 3> needs;
  /// Unset, every result is 0.
  std::function<Flow(Context&)> run;
  /// The operation runs only if this is true.
  mlir::Value predicate;
};

/// An event that runs `run` and needs those of `needs` that are not null.
Behaviour event(llvm::ArrayRef<mlir::Value> needs, std::function<Flow(Context&)> run);
/// The same for an operation that only makes values.
Behaviour computation(llvm::ArrayRef<mlir::Value> needs, std::function<Flow(Context&)> run);
/// Each result is the operand of the same number.
Behaviour forwarding(mlir::Operation* op);
/// An operation that may touch shared memory or synchronise, in a way that is not modelled.
Behaviour notModelled(mlir::Operation* op, exec::GapCode code = exec::GapCode::UnknownOperation,
                      std::string_view why = "is not known, and may touch shared memory or "
                                             "synchronise");

/// A terminator that is not known. The run ends there.
Behaviour unknownBranch();
/// Whether `op` holds inline assembly that does more than compute.
bool mayBypassTheCompiler(const Module& module, mlir::Operation* op);
/// The text of its inline assembly; empty if it has none.
llvm::StringRef assemblyOf(const Module& module, mlir::Operation* op);

/// The interpreter's agents are the partitions of each CTA. The first of a CTA starts at the
/// kernel's entry, and the rest wait for a `ttg.warp_specialize`. Each is the first lane of
/// `warpsPerAgent` neighbouring warps of the sync machine.
struct Agents {
  unsigned ctas = 1;
  unsigned perCta = 1;
  unsigned warpsPerAgent = 1;

  unsigned count() const { return ctas * perCta; }
};

class Semantics {
public:
  Semantics(const Module& module, mlir::Operation* kernel)
      : module(module), kernel(kernel), flow(kernel) {}
  Semantics(const Semantics&) = delete;
  Semantics& operator=(const Semantics&) = delete;
  virtual ~Semantics() = default;

  /// For an operation that is no control flow. Asked once for each.
  virtual Behaviour behaviourOf(mlir::Operation* op) = 0;
  /// Sets result 0 to a value that the kernel is given.
  virtual Behaviour behaviourOf(mlir::Value argument) = 0;
  /// What the first agent of each CTA does once the kernel's own operations are over.
  virtual Behaviour epilogue() { return {}; }
  virtual Agents agents() const = 0;
  /// Only the shape and `warpgroups` count.
  virtual sync::Config machineShape() const = 0;
  /// Forgets the last run.
  virtual void startRun(const Run& run) = 0;
  /// Drops or reclassifies what the machine found, for what only the dialect knows.
  virtual void review(std::vector<sync::Hazard>& hazards) const = 0;
  /// Fills in the launch, and the names of the warps.
  virtual void describe(exec::KernelAnalysis& analysis) const = 0;

  const Module& module;
  mlir::Operation* const kernel;
  const DataFlow flow;
  Views views;
};

} // namespace warplint::ir
