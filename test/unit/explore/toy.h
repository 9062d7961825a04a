// A kernel in no language, for the explorer's tests: one shared array, barriers, and branches and
// loops that all threads take alike. It judges races by itself, without the sync machine.
#pragma once

#include "analyzer/explore/target.h"

#include <functional>
#include <optional>

namespace warplint::explore {

/// The cell that a thread touches.
struct Index {
  /// Thread `t` of `n` starts from `n - 1 - t`.
  bool isMirrored = false;
  TermId shift = noTerm;
  /// The index is taken modulo the array's size.
  bool wraps = false;
  /// Threads from this one up do nothing.
  unsigned threads = ~0U;
};

class Toy : public Target {
public:
  using Body = std::function<void()>;
  /// Of the trip of the innermost loop.
  using Condition = std::function<TermId(std::int64_t trip)>;

  explicit Toy(unsigned cells = 128) : cells_(cells) { choices.blocks = {{cells}}; }

  TermId argument(const std::string& name);
  TermId compute(Operator op, TermId a, std::int64_t b);
  TermId less(std::int64_t a, TermId b);

  void store(Index index = {}) { add({.kind = Kind::Store, .index = index}); }
  void load(Index index = {}) { add({.kind = Kind::Load, .index = index}); }
  void barrier() { add({.kind = Kind::Barrier}); }
  void when(TermId condition, const Body& body);
  void when(Condition condition, const Body& body);
  /// `for (i = 0; i < bound; i += stride)`.
  void repeat(TermId bound, std::int64_t stride, const Body& body);

  /// Ends the kernel, and explores it.
  exec::KernelAnalysis analyse(const Launch& launch = {});

  const Program& program() const override { return program_.value(); }
  ShapeChoices shapeChoices() const override { return choices; }
  Run run(const Request& request) override;
  /// A site is its statement's place in the kernel.
  ByteRange rangeOf(sync::SiteId site) const override { return {site, site + 1}; }
  std::optional<InputId> inputNamed(std::string_view name) override;
  exec::GapCode unreachedCode() const override { return exec::GapCode::NotReached; }

  ShapeChoices choices;
  /// A run ends out of budget after so many statements.
  std::uint64_t mostSteps = 100'000;

private:
  enum class Kind : std::uint8_t { Store, Load, Barrier, Branch, LoopTest, Jump, Exit };
  struct Statement {
    Kind kind = Kind::Exit;
    Index index;
    Condition condition;
    PointId target = noPoint;
    LoopId loop = noLoop;
  };
  class Execution;

  PointId add(Statement statement);

  unsigned cells_;
  std::vector<Statement> statements_;
  std::vector<Loop> loops_;
  LoopId loop_ = noLoop;
  std::optional<Program> program_;
};

} // namespace warplint::explore
