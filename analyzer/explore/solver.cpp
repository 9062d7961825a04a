#include "analyzer/explore/solver.h"

#include "analyzer/explore/ranges.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <random>

namespace warplint::explore {
namespace {

/// Of a condition's constants, those nearest to its root say the most about it.
constexpr std::size_t mostConstants = 8;
/// A condition on four inputs, such as a tile scheduler's, takes about 2,000 blind draws. Steps to
/// a comparison's turning point make up for the rest.
constexpr unsigned drawsPerInput = 100;
constexpr unsigned mostDraws = 600;
/// A walk that has not arrived after this many draws has lost its way.
constexpr unsigned drawsPerWalk = 40;

/// Operators applied in search of one answer: about a millisecond.
constexpr std::uint64_t mostWork = 250'000;

/// The product of two smaller values fits in 32 bits, so what overflows with those is meant to.
constexpr std::int64_t leastThatOverflows = 1 << 15;

/// How odd the values of sizes may be in one pass of the search. Plain ones are tried first.
enum class Reach : std::uint8_t { Positive, Zero, Negative };

void sortAndPrune(std::vector<std::int64_t>& values) {
  llvm::sort(values);
  values.erase(llvm::unique(values), values.end());
}

} // namespace

class Solver::Attempt {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): results must repeat.
  Attempt(const Solver& solver, const Query& query, const Assignment& base, Taint fixed)
      : solver_(solver), query_(query), inputs_(solver.target_.inputs), roles_(solver.roles_),
        facts_(solver.facts_), required_(solver.target_.terms, query.required),
        kept_(solver.target_.terms, query.kept), wanted_(solver.target_.terms, query.wanted),
        base_(facts_.valuesOf(base)), values_(base_), fixed_(fixed),
        parts_(query.required.size() + facts_.all().size()) {}

  std::optional<Assignment> run() {
    // What a size is for may have come to light since the base was chosen.
    for (InputId input = 0; input < base_.size(); ++input)
      values_[input] = base_[input] = facts_.nearest(input, base_[input]).value_or(base_[input]);
    required_.evaluate(values_);
    baseOverflows_ = required_.overflows();
    for (const Reach reach : {Reach::Positive, Reach::Zero, Reach::Negative}) {
      reach_ = reach;
      if (distance() > 0 && isInVain())
        break;
      if (!failing_.empty() && !changeOneInput()) {
        if (reach == Reach::Positive &&
            areInfeasible(query_.required, solver_.target_, facts_, roles_, Proof::Quick))
          break;
        if (!walk())
          continue;
      }
      polish();
      return facts_.assignmentOf(values_);
    }
    return std::nullopt;
  }

private:
  /// What a required literal or a fact is made of. Facts are numbered after the literals.
  struct Parts {
    std::vector<InputId> inputs;
    std::vector<std::int64_t> constants;
  };
  /// The lower the better.
  using Score = std::tuple<std::size_t, std::size_t, std::int64_t, unsigned, double>;

  std::size_t literalCount() const { return required_.literals().size(); }

  const Parts& partsOf(std::size_t condition) {
    if (parts_[condition])
      return *parts_[condition];
    Parts& parts = parts_[condition].emplace();
    if (condition < literalCount()) {
      required_.partsOf(condition, parts.inputs, parts.constants);
    } else {
      const Facts::Fact& fact = facts_.all()[condition - literalCount()];
      parts = {fact.inputs, fact.expression.constants()};
    }
    llvm::erase_if(parts.inputs, [&](InputId input) { return !isFree(input); });
    parts.constants.resize(std::min(parts.constants.size(), mostConstants));
    return parts;
  }

  bool isFree(InputId input) const {
    return inputs_[input].kind != exec::Input::Kind::Pinned && !(fixed_ & exec::taintOf(input));
  }

  void assign(InputId input, std::int64_t value) {
    values_[input] = value;
    facts_.derive(values_, input, fixed_);
  }

  /// After an evaluation: whether the conditions turn only because a large input wraps a value
  /// round. No kernel is written for such a launch.
  bool needsOverflow() const {
    for (InputId input = 0; input < values_.size(); ++input)
      if (values_[input] != base_[input] && inputs_[input].kind <= exec::Input::Kind::Block &&
          std::abs(values_[input]) >= leastThatOverflows)
        return required_.overflows() > baseOverflows_;
    return false;
  }

  /// 0 if all that is required holds. Each failure adds 1, and less than 1 for how far off it is.
  double distance() {
    required_.evaluate(values_);
    failing_.clear();
    double sum = 0;
    for (std::size_t literal = 0; literal < literalCount(); ++literal) {
      if (required_.holds(literal))
        continue;
      failing_.push_back(literal);
      const double gap = std::abs(required_.differenceOf(literal).value_or(0));
      sum += 1 + (std::isfinite(gap) ? std::min(std::log2(1 + gap), 63.0) / 64 : 0);
    }
    for (const auto [index, fact] : llvm::enumerate(facts_.all())) {
      if (fact.holds(values_))
        continue;
      failing_.push_back(literalCount() + index);
      ++sum;
    }
    return sum;
  }

  std::optional<std::int64_t> allowed(InputId input, std::int64_t value) const {
    const bool isCount = roles_.isSize(input);
    const Reach needed = value < 0 && inputs_[input].kind != exec::Input::Kind::Real
                             ? (isCount ? Reach::Negative : Reach::Zero)
                         : value == 0 && isCount ? Reach::Zero
                                                 : Reach::Positive;
    return needed <= reach_ ? facts_.nearest(input, value) : std::nullopt;
  }

  std::vector<std::int64_t> likelyReals(InputId input, const Parts& parts) const {
    const NumberType type{NumberType::Kind::Real, static_cast<std::uint8_t>(inputs_[input].bits)};
    std::vector<double> reals{0, 1, -1, 0.5, 2, 0x1p-10, 0x1p10};
    for (const std::int64_t constant : parts.constants)
      for (const double factor : {1.0, 0.5, 2.0})
        reals.push_back(factor * type.toReal(constant));
    std::vector<std::int64_t> values;
    values.reserve(reals.size());
    for (const double real : reals)
      values.push_back(type.fromReal(real));
    return values;
  }

  /// The values worth trying for an input of a condition. Some may not be allowed.
  std::vector<std::int64_t> likelyValues(InputId input, const Parts& parts) const {
    const std::int64_t initial = inputs_[input].initial;
    if (inputs_[input].kind == exec::Input::Kind::Pointer)
      return {initial, 0, initial + 1, initial + 4, initial + 8};
    if (inputs_[input].kind == exec::Input::Kind::Real)
      return likelyReals(input, parts);
    std::vector<std::int64_t> values{-1, base_[input], base_[input] + 1, base_[input] - 1};
    // Every remainder by eight, in ones and in tiles.
    for (std::int64_t small = 0, tile = roles_.tileOf(input); small <= 8; ++small)
      values.insert(values.end(), {small, small * tile});
    // The count of a shift that gives the block's size, or twice that.
    const int bits = std::bit_width(static_cast<std::uint64_t>(solver_.threads_));
    values.insert(values.end(), {bits - 1, bits});
    for (unsigned power = 4; power <= 20; ++power)
      values.push_back(std::int64_t{1} << power);
    for (const std::int64_t constant : parts.constants)
      if (constant > -(std::int64_t{1} << 40) && constant < std::int64_t{1} << 40) {
        const std::int64_t size = std::abs(constant);
        values.insert(values.end(),
                      {constant, constant - 1, size - 1, size, size + 1, 2 * size, 3 * size});
      }
    for (const InputId other : parts.inputs)
      if (inputs_[other].kind <= exec::Input::Kind::Block)
        values.push_back(values_[other]);
    return values;
  }

  /// The values on each side of the nearest point, above and below the input's own, at which a
  /// comparison changes sign.
  std::vector<std::int64_t> turningPoints(InputId input, std::size_t literal) {
    if (literal >= literalCount() || inputs_[input].kind > exec::Input::Kind::Block)
      return {};
    const std::int64_t start = values_[input];
    const auto signAt = [&](std::int64_t value) {
      values_[input] = value;
      required_.evaluate(values_);
      const double difference = required_.differenceOf(literal).value_or(required_.holds(literal));
      return (difference > 0) - (difference < 0);
    };
    const int sign = signAt(start);
    std::vector<std::int64_t> points;
    for (const int direction : {1, -1}) {
      const auto isPast = [&](std::int64_t steps) {
        return signAt(start + direction * steps) != sign;
      };
      const std::int64_t limit = direction > 0 ? std::int64_t{1} << 29 : std::abs(start) + 1;
      std::int64_t near = 0;
      std::int64_t far = 1;
      while (far < limit && !isPast(far))
        near = std::exchange(far, std::min(far * 8, limit));
      if (far == limit && !isPast(far))
        continue;
      while (far - near > 1)
        (isPast(near + (far - near) / 2) ? far : near) = near + (far - near) / 2;
      const std::int64_t point = start + direction * far;
      const std::int64_t tile = roles_.tileOf(input);
      const std::int64_t round = roles_.rounded(input, point);
      points.insert(points.end(), {point, point + direction, round, round - tile, round + tile});
    }
    values_[input] = start;
    return points;
  }

  Score score() {
    wanted_.evaluate(values_);
    kept_.evaluate(values_);
    std::size_t excess = kept_.failures() + solver_.isBelowFloor(values_);
    std::int64_t idleThreads = 0;
    unsigned oddity = 0;
    double size = 0;
    for (InputId input = 0; input < values_.size(); ++input) {
      const std::int64_t value = values_[input];
      if (value == base_[input] && !llvm::is_contained(polished_, input))
        continue;
      const auto cap = solver_.caps_.find(input);
      excess += cap != solver_.caps_.end() && value >= cap->second;
      if (roles_.boundsThreads(input) && roles_.isSize(input))
        idleThreads += solver_.threads_ - std::clamp<std::int64_t>(value, 0, solver_.threads_);
      oddity += static_cast<unsigned>(roles_.oddityOf(input, value));
      if (value != inputs_[input].initial)
        size +=
            1 +
            (inputs_[input].kind <= exec::Input::Kind::Block ? std::log2(1 + std::abs(value)) : 0);
    }
    return {excess, wanted_.failures(), idleThreads, oddity, size};
  }

  /// The best of `candidates` for the input at which all that is required holds.
  std::optional<std::pair<Score, std::int64_t>> bestOf(InputId input,
                                                       std::vector<std::int64_t> candidates) {
    sortAndPrune(candidates);
    const Values start = values_;
    const std::int64_t before = start[input];
    std::optional<std::pair<Score, std::int64_t>> best;
    for (const std::int64_t candidate : candidates) {
      const auto value = candidate == before ? before : allowed(input, candidate);
      if (!value)
        continue;
      values_ = start;
      assign(input, *value);
      required_.evaluate(values_);
      if (required_.failures() || !facts_.admit(values_) || needsOverflow())
        continue;
      if (const std::pair found{score(), *value}; !best || found.first < best->first)
        best = found;
    }
    values_ = start;
    return best;
  }

  /// Whether something fails that no input can change.
  bool isInVain() {
    return llvm::any_of(failing_,
                        [&](std::size_t condition) { return partsOf(condition).inputs.empty(); });
  }

  bool changeOneInput() {
    // Of a loop's tests, the last asks the most.
    const std::size_t condition = failing_.back();
    const Parts& parts = partsOf(condition);
    polished_ = parts.inputs;
    std::optional<std::tuple<Score, std::int64_t, InputId>> best;
    for (const InputId input : parts.inputs) {
      std::vector<std::int64_t> candidates = likelyValues(input, parts);
      llvm::append_range(candidates, turningPoints(input, condition));
      if (const auto found = bestOf(input, std::move(candidates));
          found && (!best || found->first < std::get<Score>(*best)))
        best = {found->first, found->second, input};
    }
    if (best)
      assign(std::get<InputId>(*best), std::get<std::int64_t>(*best));
    return best.has_value();
  }

  /// Changes some of the inputs of a condition that fails.
  void takeStep(std::size_t condition) {
    const Parts& parts = partsOf(condition);
    if (parts.inputs.empty())
      return;
    const auto pick = [&](const auto& from) { return from[random_() % from.size()]; };
    const auto set = [&](InputId input, std::int64_t value) {
      assign(input, allowed(input, value).value_or(values_[input]));
    };
    const InputId first = pick(parts.inputs);
    const std::int64_t drawn = pick(likelyValues(first, parts));
    const unsigned move = random_() % 4;
    set(first, drawn);
    // Sizes that bound each other, as in `min(a, b)`, must move together.
    for (const InputId other : parts.inputs)
      if (move == 0 && inputs_[other].kind == exec::Input::Kind::Size &&
          inputs_[first].kind == exec::Input::Kind::Size && random_() % 4)
        set(other, drawn);
    const InputId second = pick(parts.inputs);
    if (move == 1)
      set(second, pick(likelyValues(second, parts)));
    if (const auto points = move == 2 ? turningPoints(second, condition) : Values();
        !points.empty())
      set(second, pick(points));
  }

  /// A random walk that never adds to the failures, and starts again now and then.
  bool walk() {
    std::vector<InputId> inputs;
    for (std::size_t condition = 0; condition < parts_.size(); ++condition)
      llvm::append_range(inputs, partsOf(condition).inputs);
    llvm::sort(inputs);
    inputs.erase(llvm::unique(inputs), inputs.end());
    if (inputs.size() < 2)
      return false;
    const unsigned draws = std::min<std::size_t>(drawsPerInput * inputs.size(), mostDraws);
    for (unsigned walks = 0; walks < draws / drawsPerWalk && required_.work() < mostWork; ++walks) {
      values_ = base_;
      double least = distance();
      std::vector<std::size_t> failing = failing_;
      for (unsigned draw = 0; draw < drawsPerWalk; ++draw) {
        const Values before = values_;
        takeStep(failing[random_() % failing.size()]);
        const double now = distance();
        if (now == 0 && !needsOverflow())
          return true;
        // To meet one condition may break another, which a later step can mend.
        const bool trades = failing_.size() == failing.size() && failing_ != failing;
        if ((now > least && !trades) || now == 0) {
          values_ = before;
          continue;
        }
        least = now;
        failing = failing_;
      }
    }
    values_ = base_;
    return false;
  }

  /// Takes back what was needless, rounds the rest, and gives every thread work.
  void polish() {
    Parts wants;
    wanted_.evaluate(values_);
    for (std::size_t literal = 0; literal < wanted_.literals().size(); ++literal)
      if (!wanted_.holds(literal))
        wanted_.partsOf(literal, wants.inputs, wants.constants);
    wants.constants.resize(std::min(wants.constants.size(), mostConstants));
    polished_.clear();
    std::vector<InputId> odd;
    for (InputId input = 0; input < values_.size(); ++input) {
      const bool leavesThreadsIdle = roles_.boundsThreads(input) && roles_.isSize(input) &&
                                     isFree(input) && llvm::is_contained(wants.inputs, input);
      if (values_[input] != base_[input] || leavesThreadsIdle)
        polished_.push_back(input);
      else if (isFree(input) && roles_.oddityOf(input, values_[input]) > Oddity::LaterBlock)
        odd.push_back(input);
    }
    // Lowering one input may let an earlier one come down too.
    for (unsigned pass = 0; pass < std::min<std::size_t>(polished_.size(), 2); ++pass)
      for (const InputId input : polished_) {
        std::vector<std::int64_t> candidates = likelyValues(input, wants);
        const std::int64_t value = values_[input];
        candidates.insert(candidates.end(), {value, roles_.rounded(input, value)});
        if (const auto best = bestOf(input, std::move(candidates)))
          assign(input, best->second);
      }
    for (const InputId input : odd) {
      polished_.push_back(input);
      if (const auto best = bestOf(input, {values_[input], roles_.rounded(input, values_[input])}))
        assign(input, best->second);
    }
  }

  const Solver& solver_;
  const Query& query_;
  const exec::Inputs& inputs_;
  const Roles& roles_;
  const Facts& facts_;
  Tape required_;
  Tape kept_;
  Tape wanted_;
  Values base_;
  Values values_;
  Taint fixed_;
  Reach reach_ = Reach::Positive;
  std::size_t baseOverflows_ = 0;
  std::vector<std::optional<Parts>> parts_;
  /// Of the last `distance`.
  std::vector<std::size_t> failing_;
  /// The inputs that the score counts even where they are as in the base.
  std::vector<InputId> polished_;
  std::minstd_rand random_;
};

std::optional<Assignment> Solver::solve(const Query& query, const Assignment& base,
                                        Taint fixed) const {
  return Attempt(*this, query, base, fixed).run();
}

void Solver::cap(InputId input, std::int64_t value) {
  std::int64_t& cap = caps_.try_emplace(input, value).first->second;
  cap = std::min(cap, value);
}

void Solver::floor(InputId input, std::int64_t value) {
  floors_.try_emplace(input, value);
}

bool Solver::isBelowFloor(const Values& values) const {
  return llvm::any_of(floors_,
                      [&](const auto& floor) { return values[floor.first] < floor.second; });
}

} // namespace warplint::explore
