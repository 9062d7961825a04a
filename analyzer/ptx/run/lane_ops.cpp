// Instructions at which the lanes of a warp meet.
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/lanewise.h"
#include "analyzer/ptx/run/reals.h"
#include "analyzer/ptx/run/tracked_values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;

/// Each lane's member mask: the last operand, or for the old forms without one, the active lanes.
LaneArray membersOf(const Step& step) {
  LaneArray members;
  members.fill(step.lanes);
  if (step.has(Qualifier::Sync) || step.command.op == Op::BarWarp) {
    const Lanes masks = step.read(step.argumentCount() - 1);
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      members[lane] = static_cast<LaneMask>(masks[lane]);
  }
  return members;
}

LaneMask unionOf(const LaneArray& members, LaneMask lanes) {
  LaneMask all = 0;
  for (const unsigned lane : sync::LanesOf(lanes))
    all |= members[lane];
  return all;
}

/// What the lanes that meet bring, from whichever instructions they are at.
struct Meeting {
  LaneMask lanes = 0;
  LaneArray sources{};
  Taint taint = 0;

  void add(const Step& step) {
    const Lanes source = step.read(1);
    const Bits flip = step.argument(1).negated;
    for (const unsigned lane : sync::LanesOf(step.lanes))
      sources[lane] = source[lane] ^ flip;
    lanes |= step.lanes;
    taint |= step.command.op == Op::Elect ? 0 : source.taint();
  }
};

void shuffle(const Step& step, const Meeting& meeting) {
  const Lanes distance = step.read(2);
  const Taint taint = meeting.taint | distance.taint();
  LaneArray values{};
  LaneArray inRange{};
  for (const unsigned lane : sync::LanesOf(step.lanes)) {
    const auto wanted = shuffledLane(step, lane);
    inRange[lane] = wanted.has_value();
    const bool present = wanted && (meeting.lanes & sync::laneBit(*wanted));
    values[lane] = static_cast<std::uint32_t>(meeting.sources[present ? *wanted : lane]);
  }
  step.write(0, values, taint);
  step.write(1, inRange, distance.taint());
}

Bits vote(const Step& step, const Meeting& meeting, LaneMask voters) {
  const LaneMask ayes = truthOf({meeting.sources.data(), false, 0}, voters, false);
  if (step.has(Qualifier::Ballot))
    return ayes;
  if (step.has(Qualifier::Any))
    return ayes != 0;
  return ayes == voters || (step.has(Qualifier::Uni) && ayes == 0);
}

Bits reduce(const Step& step, const Meeting& meeting, LaneMask members) {
  const LaneArray& source = meeting.sources;
  const bool isReal =
      step.opcode.type.kind == Type::Kind::Float && !(meeting.taint & exec::dataTaint);
  const Width width(step.opcode.type);
  Bits total = source[sync::firstLane(members)];
  for (const unsigned lane : sync::LanesOf(members & (members - 1)))
    total = isReal ? pickReal(step.opcode, step.has(Qualifier::Min), total, source[lane])
                   : combineAtomically(step.opcode, total, source[lane], 0);
  return width.cut(total);
}

void match(const Step& step, LaneArray sources, LaneMask members, LaneArray& first,
           LaneArray& second) {
  for (Bits& source : sources)
    source = Width(step.opcode.type).cut(source);
  forEachDistinct(sources, members, [&](LaneMask alike, Bits) {
    for (const unsigned lane : sync::LanesOf(alike)) {
      second[lane] = alike == members;
      first[lane] = step.has(Qualifier::Any) || alike == members ? alike : 0;
    }
  });
}

/// The instructions that give all the members of a mask one answer.
void poll(const Step& step, const Meeting& meeting) {
  LaneArray first{};
  LaneArray second{};
  const Op op = step.command.op;
  forEachDistinct(membersOf(step), step.lanes, [&](LaneMask askers, Bits mask) {
    const LaneMask present = (mask & meeting.lanes) | askers;
    if (op == Op::Match)
      return match(step, meeting.sources, present, first, second);
    const Bits answer = op == Op::Vote    ? vote(step, meeting, present)
                        : op == Op::Redux ? reduce(step, meeting, present)
                                          : sync::firstLane(present);
    for (const unsigned lane : sync::LanesOf(askers)) {
      first[lane] = answer;
      second[lane] = lane == answer;
    }
  });
  step.write(0, first, meeting.taint);
  step.write(1, second, meeting.taint);
}

/// The common cases, in which a whole warp elects a lane or broadcasts what all of it knows.
bool exchangeInWholeWarp(const Step& step) {
  const Lanes mask = step.read(step.argumentCount() - 1);
  if (step.lanes != sync::allLanes || !mask.isUniform() || LaneMask(mask[0]) != sync::allLanes)
    return false;
  const Lanes source = step.read(1);
  if (step.command.op == Op::Elect) {
    static constexpr LaneArray onlyFirst{1};
    step.write(0, 0, 0);
    step.write(1, onlyFirst, 0);
  } else if (step.command.op == Op::Shfl && source.isUniform() &&
             step.slotOf(0, 1) == discardSlot) {
    step.write(0, static_cast<std::uint32_t>(source[0]), source.taint());
  } else {
    return false;
  }
  step.machine().threads.meet(step.warp.id);
  return true;
}

bool waitsForLanes(const Strand& strand) {
  return strand.wait.kind == Wait::Kind::Lanes;
}

bool isJudged(const Step& step) {
  return step.world.checks() && step.world.kernel.masks.isJudged(step.command.site);
}

std::string inHex(LaneMask mask) {
  return "0x" + llvm::utohexstr(mask, true, 8);
}

void judgeOwnLanes(const Step& step, const LaneArray& members) {
  for (const unsigned lane : sync::LanesOf(isJudged(step) ? step.lanes : 0)) {
    if (members[lane] & sync::laneBit(lane))
      continue;
    sync::HazardLog& log = step.machine().log;
    const sync::Party party = log.party(step.actor(sync::laneBit(lane)), sync::Action::Wait);
    if (auto* hazard = log.report(sync::Fault::WarpSyncMask, sync::Pattern::MaskOmitsLane, party))
      hazard->detail =
          "it is lane " + std::to_string(lane) + ", and the mask is " + inHex(members[lane]);
    return;
  }
}

// Nothing else could run. Absent lanes that wait for their warp never come; others may only be
// stuck behind another fault.
void judgeAbsentLanes(const Step& step, LaneMask mask, LaneMask absent) {
  if (!isJudged(step) || step.world.kernel.masks.mayMeetUnseen(step.command.op))
    return;
  for (const Strand& other : step.warp.strands) {
    if (!(other.lanes & absent) || (!waitsForLanes(other) && !other.wait.ticket))
      continue;
    sync::HazardLog& log = step.machine().log;
    const sync::Actor stuck = actorOf(step.warp, other, step.world.code.commands[other.pc]);
    const sync::Party first = log.party(stuck.withLanes(other.lanes & absent), sync::Action::Wait);
    const sync::Party second = log.party(step.actor(), sync::Action::Wait);
    if (auto* hazard = log.report(sync::Fault::WarpSyncMask, sync::Pattern::MaskNamesAbsentLane,
                                  second, first))
      hazard->detail =
          "the mask is " + inHex(mask) + ", and only " + inHex(mask & ~absent) + " come";
    return;
  }
}

/// Whether lanes at these two instructions meet: the ISA asks for the same qualifiers and mask.
bool isAlike(const Command& a, const Command& b) {
  return a.op == b.op && a.opcode->qualifiers == b.opcode->qualifiers &&
         a.opcode->type.bits == b.opcode->type.bits;
}

/// The lanes that wait for `mask` at other instructions like the step's.
std::vector<Step> partnersOf(const Step& step, LaneMask mask) {
  std::vector<Step> partners;
  for (Strand& other : step.warp.strands) {
    const Command& command = step.world.code.commands[other.pc];
    if (waitsForLanes(other) && other.wait.mask == mask && isAlike(command, step.command))
      partners.emplace_back(step.world, step.warp, other, command, other.lanes);
  }
  return partners;
}

void exchange(const Step& step, const Meeting& meeting) {
  if (step.command.op == Op::Shfl)
    shuffle(step, meeting);
  else
    poll(step, meeting);
}

} // namespace

std::optional<unsigned> shuffledLane(const Step& step, unsigned lane) {
  const int self = static_cast<int>(lane);
  const int offset = static_cast<int>(step.read(2)[lane] & 31);
  const Bits limits = step.read(3)[lane];
  const int segment = static_cast<int>(limits >> 8 & 31);
  const int bound = (self & segment) | (static_cast<int>(limits & 31) & ~segment);
  const bool up = step.has(Qualifier::Up);
  const int wanted = up                          ? self - offset
                     : step.has(Qualifier::Down) ? self + offset
                     : step.has(Qualifier::Bfly) ? self ^ offset
                                                 : (self & segment) | (offset & ~segment);
  return (up ? wanted >= bound : wanted <= bound) ? std::optional<unsigned>(wanted) : std::nullopt;
}

// Strands that wait at this command are merged by the scheduler before it runs again.
bool gatherLanes(Step& step, LaneMask mask) {
  if (!(mask & step.warp.live & ~step.strand.lanes) || step.strand.forced)
    return true;
  step.block(step.strand.lanes, {.kind = Wait::Kind::Lanes, .mask = mask});
  return false;
}

void exchangeLanes(Step& step) {
  if (step.command.op == Op::Activemask)
    return step.write(0, step.lanes, 0);
  if (exchangeInWholeWarp(step))
    return;
  const LaneArray members = membersOf(step);
  judgeOwnLanes(step, members);
  const LaneMask mask = unionOf(members, step.lanes);
  const std::vector<Step> partners = partnersOf(step, mask);
  LaneMask absent = mask & step.warp.live & ~step.lanes;
  for (const Step& partner : partners)
    absent &= ~partner.lanes;
  if (absent && !step.strand.forced)
    return step.block(step.lanes, {.kind = Wait::Kind::Lanes, .mask = mask});
  if (absent)
    judgeAbsentLanes(step, mask, absent);
  Meeting meeting;
  meeting.add(step);
  for (const Step& partner : partners)
    meeting.add(partner);
  if (meeting.lanes == step.warp.live)
    step.machine().threads.meet(step.warp.id);
  exchange(step, meeting);
  for (const Step& partner : partners) {
    exchange(partner, meeting);
    partner.strand.wait = {};
    ++partner.strand.pc;
  }
}

void syncWarp(Step& step) {
  const auto& commands = step.world.code.commands;
  const LaneArray members = membersOf(step);
  judgeOwnLanes(step, members);
  forEachDistinct(members, step.lanes, [&](LaneMask lanes, Bits stated) {
    const LaneMask mask = stated;
    const auto isPartner = [&](const Strand& other) {
      return waitsForLanes(other) && other.wait.mask == mask &&
             commands[other.pc].op == Op::BarWarp;
    };
    LaneMask present = step.strand.lanes;
    for (const Strand& other : step.warp.strands)
      present |= isPartner(other) ? other.lanes : 0;
    if (mask & step.warp.live & ~present)
      return step.block(lanes, {.kind = Wait::Kind::Lanes, .mask = mask});
    step.machine().threads.syncLanes(step.actor((present & mask) | lanes));
    for (Strand& other : step.warp.strands) {
      if (isPartner(other)) {
        other.wait = {};
        ++other.pc;
      }
    }
  });
}

} // namespace warplint::ptx
