#include "analyzer/ptx/run/wgmma_registers.h"

namespace warplint::ptx {

using sync::Action;

WgmmaRegisters::WgmmaRegisters(const Kernel& kernel, sync::HazardLog& log)
    : kernel_(kernel), log_(log), states_(kernel.function.registers.size()) {}

void WgmmaRegisters::touch(const sync::Actor& actor, std::span<const Touch> touches) {
  for (const Touch& touch : touches) {
    State& state = states_[touch.id];
    if (touch.source != noIndex && states_[touch.source].group) {
      state = states_[touch.source];
      continue;
    }
    const bool onlyMoves = touch.kind != Touch::Kind::Read && kernel_.at(touch.site).op == Op::Mov;
    const bool conflicts = touch.kind != Touch::Kind::Read || !state.isOperand;
    if (state.group > finished_ && conflicts && !onlyMoves)
      reportInFlight(actor, touch, state);
    if (touch.kind != Touch::Kind::Read)
      state.group = 0;
    // ptxas folds zeros into the wgmma, so they need no fence wherever the compiler has put them.
    state.touchedAfter = touch.kind == Touch::Kind::Zero ? 0 : fences_ + 1;
    state.toucher = touch.site;
  }
}

void WgmmaRegisters::reportInFlight(const sync::Actor& actor, const Touch& touch,
                                    const State& state) {
  if (std::exchange(reportedSinceWait_, true))
    return;
  sync::Party first =
      log_.party(actor, state.isOperand ? Action::Read : Action::Write, sync::Unit::Wgmma);
  sync::Party second =
      log_.party(actor, touch.kind == Touch::Kind::Read ? Action::Read : Action::Write);
  first.site = state.taker;
  first.trips = {};
  second.site = touch.site;
  sync::Hazard* hazard =
      log_.report(sync::Fault::AsyncWait, sync::Pattern::RegisterInFlight, second, first);
  if (!hazard)
    return;
  hazard->timeline = {first, second};
  if (state.group <= committed_)
    hazard->fittingCount = committed_ - state.group;
}

void WgmmaRegisters::fence() {
  ++fences_;
  fencedSinceCommit_ = true;
}

// Compilers move arithmetic freely past the fence, and ptxas puts it right. So a fence anywhere
// since the last commit serves all the wgmmas up to the next.
void WgmmaRegisters::issue(const sync::Actor& actor) {
  const State* touched = nullptr;
  const std::span<const Operand> operands = kernel_.operandsAt(actor.site);
  for (const bool isOperand : {false, true}) {
    if (operands[isOperand].kind != Operand::Kind::Group)
      continue;
    kernel_.function.forRegistersIn(operands[isOperand], [&](RegisterId id) {
      State& state = states_[id];
      if (!touched && state.touchedAfter > fences_)
        touched = &state;
      state = {committed_ + 1, actor.site, isOperand, 0, state.toucher};
    });
  }
  if (!fencedSinceCommit_ && (touched || fences_ == 0))
    reportUnfenced(actor, touched);
}

void WgmmaRegisters::reportUnfenced(const sync::Actor& actor, const State* touched) {
  const sync::Party second = log_.party(actor, Action::Write, sync::Unit::Wgmma);
  std::optional<sync::Party> first;
  if (touched) {
    first = log_.party(actor, Action::Write);
    first->site = touched->toucher;
    first->trips = {};
  }
  log_.report(sync::Fault::WgmmaFence, sync::Pattern::RegistersNotFenced, second, first);
  // One fence here would mend the rest of the group too.
  fence();
}

void WgmmaRegisters::commit() {
  ++committed_;
  fencedSinceCommit_ = false;
}

void WgmmaRegisters::wait(unsigned keep) {
  finished_ = std::max(finished_, committed_ - std::min(keep, committed_));
  reportedSinceWait_ = false;
}

} // namespace warplint::ptx
