// A PTX kernel as the explorer's target.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

class Target : public explore::Target {
public:
  Target(const Kernel& kernel, const Launch& launch, const SourceText& source,
         explore::ShapeChoices choices, bool strict);

  const explore::Program& program() const override { return graph_.program(); }
  explore::ShapeChoices shapeChoices() const override { return choices_; }
  explore::Run run(const explore::Request& request) override;
  ByteRange rangeOf(sync::SiteId site) const override { return kernel_.at(site).range; }
  std::optional<exec::InputId> inputNamed(std::string_view name) override {
    return table_.named(name);
  }
  exec::GapCode unreachedCode() const override { return exec::GapCode::NotReached; }

  /// Sorted by offset.
  std::vector<exec::MbarrierUse> mbarriersAt(const Shapes& shapes);

private:
  /// What the runs at one shape have taught.
  struct Lessons {
    Session session;
    /// The trips of the loops in each trial.
    std::map<exec::Assignment, std::vector<std::uint32_t>> trips;
    /// Of the loops that no input steers, in any trial.
    std::vector<std::uint32_t> fixedTrips;
    /// Trials have added to the evidence on the sizes of copies since it was last solved.
    bool hasNewEvidence = false;
    /// A trial has run to its end.
    bool hasEnded = false;
    /// Byte counts that no sizes of the tensor copies satisfy.
    std::vector<sync::Hazard> wrongByteCounts;
  };

  Lessons& lessonsAt(const Shapes& shapes);
  const Code& codeFor(Purpose purpose);
  /// With the least tracking that is enough to steer it.
  RunResult runTracked(Lessons& lessons, Purpose purpose, const explore::Request& request,
                       RunPlan plan);
  /// Runs a launch again, to see where the values go that it read before anything wrote them.
  std::vector<sync::Hazard> followUninitialized(Session& session, const explore::Request& request);
  explore::Run trial(Lessons& lessons, const explore::Request& request);
  explore::Run check(Lessons& lessons, const explore::Request& request);

  const Kernel& kernel_;
  const Launch& launch_;
  explore::ShapeChoices choices_;
  bool strict_;
  Graph graph_;
  InputTable table_;
  std::deque<Lessons> lessons_;
  /// By purpose.
  std::array<Tracking, 2> tracking_{};
  std::map<std::pair<Purpose, Tracking>, Code> codes_;
  std::optional<Code> followingCode_;
  std::map<std::pair<InstructionId, InstructionId>, bool> pinned_;
};

} // namespace warplint::ptx
