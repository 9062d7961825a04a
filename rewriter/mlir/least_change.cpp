// Branch and bound: a broken constraint is mended by moving its producer just early enough, or its
// consumer just late enough. That may break others, which are mended in turn.
#include "rewriter/mlir/least_change.h"

namespace warplint::mlirfix {
namespace {

using ir::Slot;

constexpr unsigned mostSteps = 4096;

bool isMet(const Constraint& constraint, const std::vector<Slot>& times) {
  Slot producer = times[constraint.producer];
  producer.stage -= constraint.slack;
  const Slot consumer = times[constraint.consumer];
  return producer < consumer || (producer == consumer && constraint.mayTie);
}

class Search {
public:
  Search(const std::vector<Slot>& times, const std::vector<Constraint>& constraints)
      : original_(times), constraints_(constraints), times_(times) {}

  std::optional<std::vector<Slot>> run() && {
    mend();
    return std::move(best_);
  }

private:
  /// How many times have changed, and by how much in all.
  using Cost = std::pair<std::size_t, std::int64_t>;

  Cost costOf(const std::vector<Slot>& times) const {
    Cost cost;
    for (const auto& [time, old] : llvm::zip(times, original_)) {
      cost.first += time != old;
      cost.second += std::abs(time.stage - old.stage) + std::abs(time.cluster - old.cluster);
    }
    return cost;
  }

  void mend() {
    if (++steps_ > mostSteps || (best_ && costOf(times_) >= costOf(*best_)))
      return;
    const auto broken =
        llvm::find_if(constraints_, [&](const Constraint& each) { return !isMet(each, times_); });
    if (broken == constraints_.end()) {
      best_ = times_;
      return;
    }
    const Slot producer = times_[broken->producer];
    const Slot consumer = times_[broken->consumer];
    // Where a tie is not enough, a whole stage lies between, and the cluster stays.
    const Slot earlier = broken->mayTie
                             ? Slot{consumer.stage + broken->slack, consumer.cluster}
                             : Slot{consumer.stage + broken->slack - 1, producer.cluster};
    const Slot later = broken->mayTie ? Slot{producer.stage - broken->slack, producer.cluster}
                                      : Slot{producer.stage - broken->slack + 1, consumer.cluster};
    if (earlier.stage >= 0 && producer <= original_[broken->producer])
      tryWith(broken->producer, earlier);
    if (consumer >= original_[broken->consumer])
      tryWith(broken->consumer, later);
  }

  void tryWith(std::size_t index, Slot time) {
    std::swap(times_[index], time);
    mend();
    times_[index] = time;
  }

  const std::vector<Slot>& original_;
  const std::vector<Constraint>& constraints_;
  std::vector<Slot> times_;
  std::optional<std::vector<Slot>> best_;
  unsigned steps_ = 0;
};

} // namespace

std::optional<std::vector<Slot>> leastChange(const std::vector<Slot>& times,
                                             const std::vector<Constraint>& constraints) {
  return Search(times, constraints).run();
}

} // namespace warplint::mlirfix
