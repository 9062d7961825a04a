// Happens-before by brute force: every thread holds the set of all events that come before it.
// It has no clocks, no lane groups and no shadow memory, and forgets nothing.
#pragma once

#include <bitset>
#include <map>
#include <vector>

namespace warplint::test {

class ReferenceModel {
public:
  using Events = std::bitset<4096>;
  using Thread = unsigned;

  struct Access {
    Thread thread = 0;
    unsigned firstWord = 0;
    unsigned words = 1;
    bool writes = false;
    bool atomic = false;
    bool asyncProxy = false;
  };

  explicit ReferenceModel(unsigned threads) : pasts_(threads) {}

  Events& past(Thread thread) { return pasts_[thread]; }
  bool isFull() const { return accesses_.size() + 64 > Events().size(); }

  /// Returns the event of the access's end. Add it to the past of whoever has seen that.
  Events record(const Access& access) {
    accesses_.push_back(access);
    return Events().set(accesses_.size() - 1);
  }

  /// A fence is an event too, so that one can ask whether it lies on a path.
  void proxyFence(Thread thread) {
    fences_.emplace(accesses_.size(), pasts_[thread]);
    pasts_[thread] |= record({.thread = thread, .words = 0});
  }

  static bool conflict(const Access& first, const Access& second) {
    const bool overlap = first.words > 0 && first.firstWord < second.firstWord + second.words &&
                         second.firstWord < first.firstWord + first.words;
    return overlap && (first.writes || second.writes) && !(first.atomic && second.atomic);
  }

  /// Whether some earlier access conflicts with this one, and is not ordered, or not fenced.
  bool isFaulty(const Access& later) const {
    const Events& past = pasts_[later.thread];
    for (std::size_t event = 0; event < accesses_.size(); ++event) {
      const Access& earlier = accesses_[event];
      if (!conflict(earlier, later))
        continue;
      if (!past[event] || (later.asyncProxy && !earlier.asyncProxy && !isFenced(event, past)))
        return true;
    }
    return false;
  }

private:
  bool isFenced(std::size_t event, const Events& past) const {
    for (const auto& [fence, before] : fences_)
      if (past[fence] && before[event])
        return true;
    return false;
  }

  std::vector<Events> pasts_;
  std::vector<Access> accesses_;
  std::map<std::size_t, Events> fences_;
};

} // namespace warplint::test
