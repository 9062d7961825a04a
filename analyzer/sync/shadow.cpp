#include "analyzer/sync/shadow.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

constexpr std::uint16_t wholeCell = 0xffff;
/// A list of reads is thinned out each time it has grown by this much.
constexpr unsigned compactionStride = 48;

} // namespace

Shadow::Shadow(const AccessHistory& history, unsigned ctas)
    : history_(history), pagesOfCta_(ctas), nodes_(1) {}

Shadow::Result Shadow::enter(std::span<const Range> ranges) {
  current_ = history_.records.size() - 1;
  const AccessRecord& record = history_.records.back();
  action_ = !record.writes()                         ? Action::Read
            : record.traits.action == Action::Update ? Action::Update
                                                     : Action::Write;
  candidateFor_.resize(history_.records.size(), AccessRecord::none);
  candidates_.clear();
  readUnwritten_ = false;

  for (const Range range : ranges)
    enterRange(range);
  return {candidates_, readUnwritten_};
}

void Shadow::enterRange(Range range) {
  std::vector<Page>& pages = pagesOfCta_[rankOf(range.address)];
  std::uint32_t offset = offsetOf(range.address);
  const std::uint32_t end = offset + range.size;
  if (end > pages.size() * pageSize)
    pages.resize((end + pageSize - 1) / pageSize);
  while (offset < end) {
    const unsigned begin = offset % pageSize;
    const unsigned size = std::min(pageSize - begin, end - offset);
    const Address start = inCta(rankOf(range.address), offset - begin);
    if (size == pageSize)
      enterWholePage(pages[offset / pageSize], start);
    else
      enterPartOfPage(pages[offset / pageSize], start, begin, begin + size);
    offset += size;
  }
}

inline void Shadow::enterWholePage(Page& page, Address start) {
  if (page.isUniform)
    return transform(page.cells[0], start, wholeCell);
  enterPartOfPage(page, start, 0, pageSize);
  page.isUniform = llvm::all_equal(page.cells);
}

inline void Shadow::enterPartOfPage(Page& page, Address start, unsigned begin, unsigned end) {
  if (std::exchange(page.isUniform, false))
    page.cells.fill(Cell(page.cells[0]));
  for (unsigned offset = begin - begin % cellSize; offset < end; offset += cellSize) {
    ByteMask bytes = wholeCell;
    if (offset < begin)
      bytes &= wholeCell << (begin - offset);
    if (offset + cellSize > end)
      bytes &= wholeCell >> (offset + cellSize - end);
    transform(page.cells[offset / cellSize], start + offset, bytes);
  }
}

inline void Shadow::transform(Cell& cell, Address address, ByteMask bytes) {
  Transition& known = recent_[(cell.writes * 7 + cell.reads + bytes) % recent_.size()];
  if (known.access != current_ || known.bytes != bytes || known.before != cell)
    known = {cell, enterCell(cell, address, bytes), current_, bytes};
  cell = known.after;
}

Shadow::Cell Shadow::enterCell(Cell cell, Address address, ByteMask bytes) {
  collect(cell.writes, address, bytes);
  if (action_ != Action::Read)
    collect(cell.reads, address, bytes);
  if (action_ != Action::Update)
    collect(cell.updates, address, bytes);

  if (action_ == Action::Read) {
    readUnwritten_ |= cell.writes == emptyList && cell.updates == emptyList;
    return {cell.writes, prepend(cell.reads, bytes), cell.updates};
  }
  if (action_ == Action::Update)
    return {cell.writes, cell.reads, prepend(cell.updates, bytes)};
  if (bytes == wholeCell)
    return {prepend(emptyList, bytes), emptyList, emptyList};
  return {prepend(without(cell.writes, bytes), bytes), without(cell.reads, bytes),
          without(cell.updates, bytes)};
}

void Shadow::collect(NodeId list, Address address, ByteMask bytes) {
  for (; list != emptyList; list = nodes_[list].next) {
    const Node& node = nodes_[list];
    const ByteMask common = node.bytes & bytes;
    if (!common || candidateFor_[node.access] == current_)
      continue;
    candidateFor_[node.access] = current_;
    const unsigned first = std::countr_zero(common);
    const auto size = static_cast<std::uint32_t>(std::countr_one<ByteMask>(common >> first));
    candidates_.push_back({node.access, {address + first, size}});
  }
}

Shadow::NodeId Shadow::makeNode(AccessId access, ByteMask bytes, NodeId next) {
  nodes_.push_back({access, next, bytes, static_cast<std::uint16_t>(nodes_[next].length + 1)});
  return nodes_.size() - 1;
}

Shadow::NodeId Shadow::prepend(NodeId list, ByteMask bytes) {
  const Node head = nodes_[list];
  const bool headIsOurs = list != emptyList && head.access == current_;
  if (headIsOurs && !(bytes & ~head.bytes))
    return list;
  // A write memoises `without` on the lists it finds, so it shares only the one it starts afresh.
  const bool shareable = action_ != Action::Write || list == emptyList;
  if (shareable && head.memo.access == current_ && head.memo.bytes == bytes)
    return head.memo.result;

  NodeId result = emptyList;
  if (headIsOurs)
    result = makeNode(current_, head.bytes | bytes, head.next);
  else if (list != emptyList && head.length % compactionStride == 0)
    result = makeNode(current_, bytes, compact(list));
  else
    result = makeNode(current_, bytes, list);
  if (shareable)
    nodes_[list].memo = {current_, bytes, result};
  return result;
}

Shadow::NodeId Shadow::without(NodeId list, ByteMask bytes) {
  if (list == emptyList)
    return emptyList;
  const Node node = nodes_[list];
  if (node.memo.access == current_ && node.memo.bytes == bytes)
    return node.memo.result;
  const NodeId rest = without(node.next, bytes);
  const ByteMask kept = node.bytes & ~bytes;
  NodeId result = list;
  if (!kept)
    result = rest;
  else if (kept != node.bytes || rest != node.next)
    result = makeNode(node.access, kept, rest);
  nodes_[list].memo = {current_, bytes, result};
  return result;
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
    const AccessRecord& record = history_.records[node.access];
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

void Shadow::forUnreadWrites(Address start, std::uint32_t limit, WriteVisitor visit) const {
  const std::vector<Page>& pages = pagesOfCta_[rankOf(start)];
  const auto newest = [&](NodeId list) -> const AccessRecord& {
    return history_.records[nodes_[list].access];
  };
  std::size_t index = offsetOf(start) / cellSize;
  for (std::uint32_t end = cellSize; end <= limit && index / cellsPerPage < pages.size(); end += cellSize, ++index) {
    const Cell& cell = pages[index / cellsPerPage][index % cellsPerPage];
    const bool wasRead = cell.reads != emptyList && newest(cell.reads).traits.unit == Unit::Thread;
    if (cell.writes == emptyList || wasRead || !visit(newest(cell.writes), end))
      return;
  }
}

} // namespace warplint::sync
