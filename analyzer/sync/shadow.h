// Shadow memory: an index from bytes to the accesses that a new one could conflict with.
//
// A cell of memory names its history: the last writes, and the reads and atomic updates since.
// Histories are immutable and shared, and an access works out once what becomes of each. So the
// bytes that one instruction wrote cost little more than a visit when another reads them.
//
// Each page has cells as large as the accesses to it allow: the whole page, 16 bytes, or 4.
#pragma once

#include "analyzer/sync/access.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warplint::sync {

/// An earlier access that overlaps the new one, and the first place where it does.
struct Candidate {
  AccessId access = 0;
  Range bytes;
};

class Shadow {
public:
  Shadow(const AccessHistory& history, unsigned ctas);

  struct Result {
    /// Each earlier access once. The new access itself is among them if it writes a byte twice.
    std::span<const Candidate> candidates;
    bool readUnwritten = false;
  };

  /// Enters the newest access of the history. The result is valid until the next call.
  Result enter(std::span<const Range> ranges);
  /// No access entered so far will be a candidate again. It is still known what they wrote.
  void forgetAccesses() { firstRemembered_ = histories_.size(); }

  /// The last plain write to any part of the word at `address`; unset if there has been none.
  std::optional<AccessId> lastWrite(Address address) const;

  /// Visits the last write of each 16 bytes from `start` on, with the distance to their end, until
  /// some have been read by a thread, `limit` is reached or `visit` returns false.
  using WriteVisitor = llvm::function_ref<bool(const AccessRecord&, std::uint32_t)>;
  void forUnreadWrites(Address start, std::uint32_t limit, WriteVisitor visit) const;

private:
  using NodeId = std::uint32_t;
  using HistoryId = std::uint32_t;
  /// The bytes of a cell of 4. A larger cell is only ever touched whole.
  using ByteMask = std::uint8_t;
  static constexpr NodeId emptyList = 0;
  /// What a history that is forgotten counts as.
  static constexpr HistoryId neverWritten = 0;
  static constexpr HistoryId writtenLongAgo = 1;
  static constexpr ByteMask wholeCell = 0xf;
  // The sizes of cells, as powers of two.
  static constexpr unsigned wordShift = 2;
  static constexpr unsigned vectorShift = 4;
  static constexpr unsigned pageShift = 9;

  struct Node {
    AccessId access = 0;
    NodeId next = emptyList;
    ByteMask bytes = 0;
    std::uint16_t length = 0;
  };
  struct Lists {
    NodeId writes = emptyList;
    NodeId reads = emptyList;
    NodeId updates = emptyList;

    bool isWritten() const { return writes != emptyList || updates != emptyList; }
  };
  struct History {
    Lists lists;
    /// What the access `visitor` has made of it by touching `bytes`.
    AccessId visitor = AccessRecord::none;
    HistoryId successor = 0;
    ByteMask bytes = 0;
  };
  struct Page {
    unsigned cellShift = pageShift;
    /// Larger cells use only the first of these.
    std::array<HistoryId, (1U << (pageShift - wordShift))> cells{};

    std::span<HistoryId> used() { return std::span(cells).first(1U << (pageShift - cellShift)); }
    HistoryId at(unsigned offset) const { return cells[offset >> cellShift]; }
    void refine(unsigned shift);
  };

  /// What has become of the last whole cell. Most that follow have the same history.
  struct Transition {
    HistoryId before = ~HistoryId{0};
    HistoryId after = 0;
  };

  Page& pageAt(Address address);
  /// `range` lies within one page.
  void enterInPage(Range range, Transition& last);
  void enterWords(Page& page, Range range);
  HistoryId successorOf(HistoryId history, Range place, ByteMask bytes);
  HistoryId findSuccessor(HistoryId history, Range place, ByteMask bytes);
  HistoryId makeHistory(const Lists& lists);
  void collect(NodeId list, Range place, ByteMask bytes);
  NodeId makeNode(AccessId access, ByteMask bytes, NodeId next);
  NodeId prepend(NodeId list, ByteMask bytes);
  NodeId without(NodeId list, ByteMask bytes);
  NodeId compact(NodeId list);

  const AccessHistory& accesses_;
  std::vector<std::vector<Page>> pagesOfCta_;
  std::vector<Node> nodes_;
  std::vector<History> histories_;
  HistoryId firstRemembered_ = 0;
  /// For each access, the last one for which it was a candidate.
  std::vector<AccessId> candidateFor_;

  /// Atomic updates conflict only if their sizes or scopes do not match, which most runs never see.
  std::uint8_t updateBytes_ = 0;
  bool updatesDiffer_ = false;

  // The access being entered.
  AccessId current_ = 0;
  Action action_ = Action::Read;
  /// For a write: the history of each cell that it covers.
  HistoryId overwritten_ = 0;
  std::vector<Candidate> candidates_;
  bool readUnwritten_ = false;
};

} // namespace warplint::sync
