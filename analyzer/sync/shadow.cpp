#include "analyzer/sync/shadow.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

/// A list of reads is thinned out each time it has grown by this much.
constexpr unsigned compactionStride = 48;
/// Room that is never touched costs nothing, and growing by copies would touch twice as much.
constexpr std::size_t usualEntries = 1 << 17;

} // namespace

Shadow::Shadow(const AccessHistory& history, unsigned ctas)
    : accesses_(history), pagesOfCta_(ctas), nodes_(1), histories_(1) {
  // This is `writtenLongAgo`. Its write covers no byte, and so is never a candidate.
  makeHistory({.writes = makeNode(0, 0, emptyList)});
}

void Shadow::Page::refine(unsigned shift) {
  const unsigned parts = std::exchange(cellShift, shift) - shift;
  for (std::size_t index = used().size(); index-- > 0;)
    cells[index] = cells[index >> parts];
}

inline Shadow::Page& Shadow::pageAt(Address address) {
  std::vector<Page>& pages = pagesOfCta_[rankOf(address)];
  const unsigned index = offsetOf(address) >> pageShift;
  if (index >= pages.size()) [[unlikely]]
    pages.resize(index + 1);
  return pages[index];
}

inline Shadow::HistoryId Shadow::successorOf(HistoryId history, Range place, ByteMask bytes) {
  if (history < firstRemembered_)
    history = histories_[history].lists.isWritten() ? writtenLongAgo : neverWritten;
  const History& known = histories_[history];
  const bool isKnown = known.visitor == current_ && known.bytes == bytes;
  return isKnown ? known.successor : findSuccessor(history, place, bytes);
}

[[gnu::always_inline]] inline void Shadow::enterInPage(Range range, Transition& last) {
  Page& page = pageAt(range.address);
  const unsigned alignment = std::countr_zero(range.address | range.size);
  if (alignment < page.cellShift && page.cellShift != wordShift)
    page.refine(alignment < vectorShift ? wordShift : vectorShift);
  if (alignment < wordShift)
    return enterWords(page, range);

  const unsigned shift = page.cellShift;
  HistoryId* cells = &page.cells[range.address % (1U << pageShift) >> shift];
  for (unsigned index = 0; index < range.size >> shift; ++index) {
    if (cells[index] != last.before) {
      const Range place{range.address + (index << shift), 1U << std::min(shift, vectorShift)};
      last = {cells[index], successorOf(cells[index], place, wholeCell)};
    }
    cells[index] = last.after;
  }

  if (alignment >= pageShift && shift < pageShift && llvm::all_equal(page.used()))
    page.cellShift = pageShift;
}

void Shadow::enterWords(Page& page, Range range) {
  constexpr unsigned wordSize = 1U << wordShift;
  for (Address address = range.address, end = address + range.size; address < end;) {
    const unsigned first = address % wordSize;
    const unsigned size = std::min(wordSize - first, end - address);
    HistoryId& cell = page.cells[address % (1U << pageShift) / wordSize];
    cell = successorOf(cell, {address - first, wordSize}, ((1U << size) - 1) << first);
    address += size;
  }
}

Shadow::Result Shadow::enter(std::span<const Range> ranges) {
  if (candidateFor_.empty()) {
    nodes_.reserve(usualEntries);
    histories_.reserve(usualEntries);
  }
  current_ = accesses_.records.size() - 1;
  const AccessRecord& record = accesses_.records.back();
  action_ = !record.writes()                         ? Action::Read
            : record.traits.action == Action::Update ? Action::Update
                                                     : Action::Write;
  if (action_ == Action::Write)
    overwritten_ = makeHistory({.writes = makeNode(current_, wholeCell, emptyList)});
  if (const Traits& traits = record.traits; action_ == Action::Update && traits.elementBytes) {
    const std::uint8_t before = std::exchange(updateBytes_, traits.elementBytes);
    updatesDiffer_ |=
        (before && before != updateBytes_) || (traits.ctaScope && pagesOfCta_.size() > 1);
  }
  candidateFor_.resize(accesses_.records.size(), AccessRecord::none);
  candidates_.clear();
  readUnwritten_ = false;

  constexpr std::uint32_t pageSize = 1U << pageShift;
  Transition last;
  for (Range rest : ranges) {
    while (rest.size) {
      const std::uint32_t size = std::min(rest.size, pageSize - rest.address % pageSize);
      enterInPage({rest.address, size}, last);
      rest = {rest.address + size, rest.size - size};
    }
  }
  return {candidates_, readUnwritten_};
}

Shadow::HistoryId Shadow::findSuccessor(HistoryId history, Range place, ByteMask bytes) {
  const auto [writes, reads, updates] = histories_[history].lists;
  collect(writes, place, bytes);
  if (action_ != Action::Read)
    collect(reads, place, bytes);
  if (action_ != Action::Update || updatesDiffer_)
    collect(updates, place, bytes);

  HistoryId successor = overwritten_;
  if (action_ == Action::Read) {
    readUnwritten_ |= !histories_[history].lists.isWritten();
    const NodeId more = prepend(reads, bytes);
    successor = more == reads ? history : makeHistory({writes, more, updates});
  } else if (action_ == Action::Update) {
    readUnwritten_ |= !histories_[history].lists.isWritten() &&
                      accesses_.records[current_].traits.unit == Unit::Thread;
    const NodeId more = prepend(updates, bytes);
    successor = more == updates ? history : makeHistory({writes, reads, more});
  } else if (bytes != wholeCell) {
    successor = makeHistory(
        {prepend(without(writes, bytes), bytes), without(reads, bytes), without(updates, bytes)});
  }
  histories_[history] = {{writes, reads, updates}, current_, successor, bytes};
  return successor;
}

inline Shadow::HistoryId Shadow::makeHistory(const Lists& lists) {
  histories_.push_back({lists});
  return histories_.size() - 1;
}

inline void Shadow::collect(NodeId list, Range place, ByteMask bytes) {
  for (; list != emptyList; list = nodes_[list].next) {
    const Node& node = nodes_[list];
    const ByteMask common = node.bytes & bytes;
    if (!common || candidateFor_[node.access] == current_)
      continue;
    candidateFor_[node.access] = current_;
    const unsigned first = std::countr_zero(common);
    const auto size = static_cast<std::uint32_t>(std::countr_one<ByteMask>(common >> first));
    candidates_.push_back(
        {node.access, common == wholeCell ? place : Range{place.address + first, size}});
  }
}

inline Shadow::NodeId Shadow::makeNode(AccessId access, ByteMask bytes, NodeId next) {
  nodes_.push_back({access, next, bytes, static_cast<std::uint16_t>(nodes_[next].length + 1)});
  return nodes_.size() - 1;
}

[[gnu::always_inline]] inline Shadow::NodeId Shadow::prepend(NodeId list, ByteMask bytes) {
  const Node head = nodes_[list];
  if (list == emptyList)
    return makeNode(current_, bytes, list);
  if (head.access == current_)
    return bytes & ~head.bytes ? makeNode(current_, head.bytes | bytes, head.next) : list;
  return makeNode(current_, bytes, head.length % compactionStride == 0 ? compact(list) : list);
}

Shadow::NodeId Shadow::without(NodeId list, ByteMask bytes) {
  if (list == emptyList)
    return emptyList;
  const Node node = nodes_[list];
  const NodeId rest = without(node.next, bytes);
  const ByteMask kept = node.bytes & ~bytes;
  if (!kept)
    return rest;
  return kept == node.bytes && rest == node.next ? list : makeNode(node.access, kept, rest);
}

// Drops each access whose bytes a later one of the same warp and unit has touched again: whatever
// is ordered after the later one is, but for differences between lanes, after the earlier one too.
Shadow::NodeId Shadow::compact(NodeId list) {
  struct Covered {
    WarpId warp;
    Unit unit;
    ByteMask bytes;
  };
  llvm::SmallVector<Covered, 32> covered;
  llvm::SmallVector<Node, 32> kept;
  for (; list != emptyList; list = nodes_[list].next) {
    const Node& node = nodes_[list];
    const AccessRecord& record = accesses_.records[node.access];
    auto* entry = llvm::find_if(covered, [&](const Covered& known) {
      return known.warp == record.actor.warp && known.unit == record.traits.unit;
    });
    if (entry == covered.end())
      entry = &covered.emplace_back(Covered{record.actor.warp, record.traits.unit, 0});
    if (node.bytes & ~entry->bytes)
      kept.push_back(node);
    entry->bytes |= node.bytes;
  }
  NodeId result = emptyList;
  for (const Node& node : llvm::reverse(kept))
    result = makeNode(node.access, node.bytes, result);
  return result;
}

std::optional<AccessId> Shadow::lastWrite(Address address) const {
  const std::vector<Page>& pages = pagesOfCta_[rankOf(address)];
  const std::uint32_t offset = offsetOf(address);
  if (offset >> pageShift >= pages.size())
    return std::nullopt;
  const NodeId writes =
      histories_[pages[offset >> pageShift].at(offset % (1U << pageShift))].lists.writes;
  return writes == emptyList ? std::nullopt : std::optional(nodes_[writes].access);
}

void Shadow::forUnreadWrites(Address start, std::uint32_t limit, WriteVisitor visit) const {
  constexpr unsigned stride = 1U << vectorShift;
  const std::vector<Page>& pages = pagesOfCta_[rankOf(start)];
  const auto newest = [&](NodeId list) -> const AccessRecord& {
    return accesses_.records[nodes_[list].access];
  };
  for (std::uint32_t end = stride; end <= limit; end += stride) {
    const std::uint32_t offset = offsetOf(start) + end - stride;
    if (offset >> pageShift >= pages.size())
      return;
    const Lists& lists =
        histories_[pages[offset >> pageShift].at(offset % (1U << pageShift))].lists;
    const bool wasRead =
        lists.reads != emptyList && newest(lists.reads).traits.unit == Unit::Thread;
    if (lists.writes == emptyList || wasRead || !visit(newest(lists.writes), end))
      return;
  }
}

} // namespace warplint::sync
