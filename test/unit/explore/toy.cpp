#include "test/unit/explore/toy.h"

#include "analyzer/explore/verdict.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warplint::explore {
namespace {

constexpr NumberType int32{.bits = 32};
constexpr unsigned cellBytes = 4;

} // namespace

class Toy::Execution {
public:
  Execution(Toy& toy, const Request& request)
      : toy_(toy), request_(request), run_(toy.program()), trips_(toy.loops_.size()),
        sinceBarrier_(toy.cells_), forced_(request.forced) {}

  Run run() {
    for (PointId at = 0; toy_.statements_[at].kind != Kind::Exit;) {
      run_.lastSite = at;
      if (++run_.steps > toy_.mostSteps)
        run_.outcome = Outcome::OutOfBudget;
      if (run_.outcome != Outcome::Finished)
        break;
      at = perform(at);
    }
    run_.writtenBytes = run_.filledBytes = cellBytes * written_.size();
    for (const auto& [site, cell] : reads_)
      if (!written_.contains(cell))
        addMisfit({Misfit::Kind::Unwritten, site, run_.visits[site].taint});
    return std::move(run_);
  }

private:
  struct Touch {
    PointId site = noPoint;
    unsigned thread = 0;
    bool writes = false;
  };

  // NOLINTNEXTLINE(misc-no-recursion): a toy's terms are a few operators deep.
  std::int64_t valueOf(TermId id) const {
    const Term& term = toy_.terms[id];
    if (id == noTerm || term.op == Operator::Constant)
      return term.value;
    if (term.op == Operator::Input)
      return toy_.inputs.valueOf(term.value, request_.assignment);
    const auto [a, b, c] = term.operands;
    return term.apply(valueOf(a), valueOf(b), valueOf(c));
  }

  PointId perform(PointId at) {
    const Statement& statement = toy_.statements_[at];
    Visits& visits = run_.visits[at];
    ++visits.count;
    visits.warps = 1;
    visits.lanes = ~sync::LaneMask{0};
    if (statement.kind == Kind::Jump) {
      const LoopId loop = statement.loop;
      run_.trace.startTrip(0, loop, ++trips_[loop]);
      run_.trips[loop] = std::max(run_.trips[loop], trips_[loop]);
      if (trips_[loop] > request_.tripLimit)
        run_.outcome = Outcome::CutShort;
      return statement.target;
    }
    if (statement.condition)
      return decide(at) ? at + 1 : statement.target;
    visits.isReached = true;
    if (statement.kind == Kind::Barrier)
      llvm::for_each(sinceBarrier_, std::mem_fn(&std::vector<Touch>::clear));
    else if (request_.mode == Mode::Check)
      access(at);
    return at + 1;
  }

  bool decide(PointId at) {
    const Statement& statement = toy_.statements_[at];
    const std::uint32_t trip = statement.loop == noLoop ? 0 : trips_[statement.loop];
    if (statement.kind == Kind::LoopTest && trip == 0)
      run_.trace.enterLoop(0, statement.loop);
    const TermId condition = statement.condition(trip);
    const auto forced = forced_.extract(at);
    const bool holds = forced ? forced.mapped() : valueOf(condition) & 1;
    run_.visits[at].went[holds] = true;
    run_.visits[at].taint |= toy_.terms[condition].taint;
    if (toy_.terms[condition].taint)
      run_.trace.decide(0, at, condition, 1, holds);
    if (statement.kind == Kind::LoopTest && !holds)
      trips_[statement.loop] = 0;
    return holds;
  }

  void access(PointId at) {
    const Statement& statement = toy_.statements_[at];
    const Index& index = statement.index;
    const bool writes = statement.kind == Kind::Store;
    const Taint taint = run_.visits[at].taint = toy_.terms[index.shift].taint;
    const auto threads = std::min<unsigned>(request_.shapes.threads.count(), index.threads);
    const auto cells = static_cast<std::int64_t>(toy_.cells_);
    for (unsigned thread = 0; thread < threads; ++thread) {
      std::int64_t cell = (index.isMirrored ? threads - 1 - thread : thread) + valueOf(index.shift);
      if (index.wraps)
        cell = (cell % cells + cells) % cells;
      if (cell < 0 || cell >= cells) {
        addMisfit({Misfit::Kind::OutOfBounds, at, taint,
                   sync::Hazard{.fault = sync::Fault::OutOfBounds, .at = {.site = at}}});
        continue;
      }
      for (const Touch& earlier : sinceBarrier_[cell])
        if (earlier.thread != thread && (earlier.writes || writes))
          addRace(earlier, {at, thread, writes});
      sinceBarrier_[cell].push_back({at, thread, writes});
      if (writes)
        written_.insert(cell);
      else
        reads_.emplace(at, cell);
    }
  }

  void addRace(const Touch& earlier, const Touch& later) {
    const sync::Fault fault = !later.writes    ? sync::Fault::RawRace
                              : earlier.writes ? sync::Fault::WawRace
                                               : sync::Fault::WarRace;
    if (races_.emplace(earlier.site, later.site).second)
      run_.hazards.push_back(
          {.fault = fault, .at = {.site = later.site}, .other = sync::Party{.site = earlier.site}});
  }

  void addMisfit(Misfit misfit) {
    if (misfits_.emplace(misfit.kind, misfit.site).second)
      run_.misfits.push_back(std::move(misfit));
  }

  Toy& toy_;
  const Request& request_;
  Run run_;
  std::vector<std::uint32_t> trips_;
  /// By cell.
  std::vector<std::vector<Touch>> sinceBarrier_;
  ForcedWays forced_;
  std::set<std::int64_t> written_;
  std::set<std::pair<PointId, std::int64_t>> reads_;
  std::set<std::pair<PointId, PointId>> races_;
  std::set<std::pair<Misfit::Kind, PointId>> misfits_;
};

TermId Toy::argument(const std::string& name) {
  return terms.input(inputs.find(inputs.size(), [&] { return exec::Input{.name = name}; }), int32);
}

TermId Toy::compute(Operator op, TermId a, std::int64_t b) {
  return terms.make(op, int32, a, terms.constant(b));
}

TermId Toy::less(std::int64_t a, TermId b) {
  return terms.make(Operator::Less, int32, terms.constant(a), b);
}

PointId Toy::add(Statement statement) {
  statement.loop = loop_;
  statements_.push_back(std::move(statement));
  return statements_.size() - 1;
}

void Toy::when(TermId condition, const Body& body) {
  when([=](std::int64_t) { return condition; }, body);
}

void Toy::when(Condition condition, const Body& body) {
  const PointId branch = add({.kind = Kind::Branch, .condition = std::move(condition)});
  body();
  statements_[branch].target = statements_.size();
}

void Toy::repeat(TermId bound, std::int64_t stride, const Body& body) {
  const LoopId outer = std::exchange(loop_, loops_.size());
  loops_.push_back({.parent = outer, .wantedTrips = 3, .testsFirst = true});
  const PointId test = add({.kind = Kind::LoopTest, .condition = [=, this](std::int64_t trip) {
                              return less(trip * stride, bound);
                            }});
  body();
  add({.kind = Kind::Jump, .target = test});
  statements_[test].target = statements_.size();
  loop_ = outer;
}

exec::KernelAnalysis Toy::analyse(const Launch& launch) {
  add({});
  std::vector<Point> points;
  for (const auto [place, statement] : llvm::enumerate(statements_)) {
    const auto at = static_cast<PointId>(place);
    Point& point = points.emplace_back(Point{.site = at, .loop = statement.loop});
    if (statement.condition) {
      point.kind = Point::Kind::Branch;
      point.next = {statement.target, at + 1};
      point.join = statement.target;
    } else if (statement.kind <= Kind::Barrier) {
      point.kind =
          statement.kind == Kind::Barrier ? Point::Kind::Synchronisation : Point::Kind::Access;
      point.next[0] = at + 1;
    } else {
      point.next[0] = statement.target;
    }
  }
  program_.emplace(std::move(points), loops_);
  choices.arrayBytes = std::uint64_t{cellBytes} * cells_;
  exec::KernelAnalysis analysis;
  check(*this, launch, analysis);
  return analysis;
}

Run Toy::run(const Request& request) {
  return Execution(*this, request).run();
}

std::optional<InputId> Toy::inputNamed(std::string_view name) {
  for (InputId input = 0; input < inputs.size(); ++input)
    if (inputs[input].name == name)
      return input;
  return std::nullopt;
}

} // namespace warplint::explore
