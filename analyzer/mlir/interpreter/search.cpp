#include "analyzer/mlir/interpreter/search.h"

#include <set>

namespace warplint::ir {
namespace {

/// Each about four times the last, and none a multiple of a tile's size.
constexpr std::int64_t ladder[] = {3, 11, 43, 171, 683, 2731, 10923, 43691, 174763, 699051};
constexpr unsigned mostRounds = 4;
constexpr unsigned mostTrials = 1200;
constexpr unsigned randomTrials = 300;
constexpr std::uint64_t stepsPerTrial = 40'000;
constexpr std::uint64_t stepsInAll = 1'500'000;

struct Trial {
  Choice choice;
  Trace trace;
  Coverage coverage;

  bool ranToEnd() const {
    return trace.ending == Ending::Finished || trace.ending == Ending::Stopped;
  }
  bool isUsable() const { return ranToEnd() || trace.ending == Ending::Hung; }
  bool isDeeperThan(const Trial& other) const {
    const auto rank = [](const Trial& trial) {
      return std::tuple(trial.isUsable(), trial.ranToEnd(), trial.coverage.depth,
                        ~trial.trace.steps);
    };
    return rank(*this) > rank(other);
  }
};

class Search {
public:
  Search(const Program& program, Semantics& semantics, Inputs& inputs)
      : program_(program), semantics_(semantics), inputs_(inputs), wanted_(wantedTrips(program)),
        limits_{mostSteps} {}

  std::vector<ChosenRun> run() {
    attempt({});
    limitTrials();
    for (unsigned round = 0; round < mostRounds; ++round) {
      const std::uint64_t before = best_->coverage.depth;
      raiseEach();
      if (best_->coverage.depth == before)
        raiseAll();
      if (best_->coverage.depth == before)
        break;
    }
    trySmallValues();
    for (std::size_t index = 0; index < trials_.size() && lacksEvents(); ++index)
      if (index == 0 || isNews_[index] || &trials_[index] == best_)
        followComparisons(trials_[index]);
    tryRandomValues();
    return select();
  }

private:
  void limitTrials() {
    const Trace& first = best_->trace;
    const bool isKnown = first.ending != Ending::TooLong;
    limits_.steps = stepsPerTrial * semantics_.agents().launched + (isKnown ? 2 * first.steps : 0);
    for (const auto [wanted, seen] : llvm::zip(wanted_, first.trips))
      limits_.trips.push_back(std::max(4 * wanted + 2, isKnown ? seen : 0));
  }

  Choice with(Choice choice, unsigned index, std::int64_t value) const {
    while (choice.size() <= index)
      choice.push_back(inputs_.unknowns()[choice.size()].initial);
    choice[index] = inputs_.unknowns()[index].nearest(value);
    while (!choice.empty() && choice.back() == inputs_.unknowns()[choice.size() - 1].initial)
      choice.pop_back();
    return choice;
  }

  /// Null if the choice has been tried, or the budget is spent.
  const Trial* attempt(const Choice& choice) {
    const bool isSpent = trials_.size() >= mostTrials ||
                         steps_ > stepsInAll + 2 * mostSteps * (best_ && !best_->isUsable());
    if (isSpent || !tried_.insert(choice).second)
      return nullptr;
    sync::Config config = semantics_.machineShape();
    config.checkOrder = false;
    inputs_.choose(choice);
    Run run(program_, semantics_, inputs_, config);
    run.execute(limits_);
    steps_ += run.trace.steps;
    steering_ |= run.trace.steering;
    Coverage coverage = coverageOf(program_, wanted_, run.trace);
    const Trial& trial = trials_.emplace_back(choice, std::move(run.trace), std::move(coverage));
    isNews_.push_back(trial.isUsable() && trial.coverage.features.test(seen_));
    if (trial.ranToEnd()) {
      seen_ |= trial.coverage.features;
      addVisits(visits_, trial.trace.visits);
    }
    if (!best_ || trial.isDeeperThan(*best_))
      best_ = &trial;
    return &trial;
  }

  llvm::SmallVector<unsigned> indicesOf(Origins origins) const {
    llvm::SmallVector<unsigned> indices;
    for (unsigned index = 0; index < inputs_.unknowns().size(); ++index)
      if (origins >> index & 1)
        indices.push_back(index);
    return indices;
  }

  /// Climbs the ladder until runs grow too long.
  void climb(llvm::ArrayRef<unsigned> indices) {
    const Choice start = best_->choice;
    const bool startsTooLong = best_->trace.ending == Ending::TooLong;
    for (const std::int64_t value : ladder) {
      Choice choice = start;
      for (const unsigned index : indices)
        choice = with(choice, index,
                      std::max(value, indices.size() > 1 ? inputs_.valueOf(start, index) : 0));
      const Trial* trial = attempt(choice);
      if (trial && trial->trace.ending == Ending::TooLong && !startsTooLong)
        return;
    }
  }

  void raiseEach() {
    for (const unsigned index : indicesOf(steering_))
      climb(index);
  }

  /// For bounds such as `min(K, size)`, which no single input can raise.
  void raiseAll() {
    llvm::SmallVector<unsigned> sizes = indicesOf(steering_);
    llvm::erase_if(sizes, [&](unsigned index) {
      return inputs_.unknowns()[index].kind == Unknown::Kind::Position;
    });
    climb(sizes);
    for (const auto [position, first] : llvm::enumerate(sizes))
      for (const unsigned second : llvm::drop_begin(sizes, position + 1))
        if (!reachesWantedTrips())
          climb({first, second});
  }

  bool reachesWantedTrips() const {
    return llvm::all_of(
        llvm::zip(program_.loops, best_->trace.trips, wanted_), [&](const auto& entry) {
          const Visits& head = best_->trace.visits[std::get<0>(entry).head];
          return std::get<1>(entry) >= std::get<2>(entry) || (head.count > 0 && !head.isOpen);
        });
  }

  void trySmallValues() {
    const Choice deepest = best_->choice;
    for (const unsigned index : indicesOf(steering_))
      for (const std::int64_t value : {0, 1, 2}) {
        attempt(with({}, index, value));
        attempt(with(deepest, index, value));
      }
  }

  bool lacksEvents() const {
    return visits_.empty() ? best_->trace.ending != Ending::Hung
                           : !unreachedEvents(program_, visits_).empty();
  }

  void followComparisons(const Trial& from) {
    for (const auto& [site, comparison] : from.trace.comparisons)
      for (const unsigned index : indicesOf(comparison.origins)) {
        const std::int64_t value = inputs_.valueOf(from.choice, index);
        const std::int64_t distance = std::abs(boundedProduct(comparison.difference, 1));
        for (const std::int64_t change : {distance, -distance, distance + 1, -distance - 1})
          attempt(with(from.choice, index, value + change));
      }
  }

  void tryRandomValues() {
    for (unsigned trial = 0; trial < randomTrials && (trial % 16 != 0 || lacksEvents()); ++trial) {
      Choice choice = best_->choice;
      for (const unsigned index : indicesOf(steering_)) {
        const auto random = static_cast<std::uint64_t>(mix(trial, index));
        const bool isPlace = inputs_.unknowns()[index].kind == Unknown::Kind::Position;
        const std::int64_t large =
            isPlace ? std::int64_t{1} << (random >> 8) % 7 : ladder[(random >> 8) % 6];
        if (random % 3 != 0)
          choice = with(choice, index,
                        random % 3 == 1 ? large : static_cast<std::int64_t>(random >> 16) & 3);
      }
      attempt(choice);
    }
  }

  /// An empty problem, a block past the first, or data of the search's own making.
  bool isUnusual(const Trial& trial) const {
    return llvm::any_of(indicesOf(trial.trace.steering), [&](unsigned index) {
      const Unknown& unknown = inputs_.unknowns()[index];
      const std::int64_t value = inputs_.valueOf(trial.choice, index);
      switch (unknown.kind) {
      case Unknown::Kind::Argument: return value == 0 && unknown.most > 1;
      case Unknown::Kind::Position: return value != 0;
      default: return !visits_.empty();
      }
    });
  }

  std::vector<ChosenRun> select() const {
    std::vector<const Trial*> order;
    for (const Trial& trial : trials_)
      if (trial.isUsable())
        order.push_back(&trial);
    llvm::sort(order, [&](const Trial* a, const Trial* b) {
      const auto key = [&](const Trial* trial) {
        return std::tuple(trial != best_, isUnusual(*trial), trial->trace.steps, trial->choice);
      };
      return key(a) < key(b);
    });
    std::vector<ChosenRun> runs;
    llvm::BitVector covered;
    bool hasHang = false;
    for (const Trial* trial : order) {
      const bool hangs = trial->trace.ending == Ending::Hung && !isUnusual(*trial);
      if (runs.empty() || (hangs && !hasHang) || trial->coverage.features.test(covered))
        runs.push_back({trial->choice, isUnusual(*trial)});
      hasHang |= hangs;
      covered |= trial->coverage.features;
    }
    if (runs.empty())
      runs.push_back({best_->choice});
    return runs;
  }

  const Program& program_;
  Semantics& semantics_;
  Inputs& inputs_;
  const std::vector<std::uint32_t> wanted_;
  RunLimits limits_;
  std::deque<Trial> trials_;
  /// For each trial: it had a feature that none before it had.
  std::vector<bool> isNews_;
  std::set<Choice> tried_;
  const Trial* best_ = nullptr;
  Origins steering_ = 0;
  std::uint64_t steps_ = 0;
  /// Of the runs that ran to their end.
  llvm::BitVector seen_;
  std::vector<Visits> visits_;
};

} // namespace

std::vector<ChosenRun> chooseRuns(const Program& program, Semantics& semantics, Inputs& inputs) {
  return Search(program, semantics, inputs).run();
}

} // namespace warplint::ir
