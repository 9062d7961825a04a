// Shadow memory: an index from bytes to the accesses that a new one could conflict with.
//
// Each 16-byte cell holds three lists: the last writes, and the reads and atomic updates since.
// Lists are immutable and shared between cells. An access transforms each distinct list once. A
// page whose cells all have one history is held as one cell, which keeps large copies cheap.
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

  /// Visits the last write of each cell from `start` on, with the distance to the cell's end, until
  /// one has been read by a thread, `limit` is reached or `visit` returns false.
  using WriteVisitor = llvm::function_ref<bool(const AccessRecord&, std::uint32_t)>;
  void forUnreadWrites(Address start, std::uint32_t limit, WriteVisitor visit) const;

private:
  using NodeId = std::uint32_t;
  using ByteMask = std::uint16_t;
  static constexpr NodeId emptyList = 0;

  /// A result that a node keeps for one access and mask.
  struct Memo {
    AccessId access = AccessRecord::none;
    ByteMask bytes = 0;
    NodeId result = emptyList;
  };
  struct Node {
    AccessId access = 0;
    NodeId next = emptyList;
    ByteMask bytes = 0;
    std::uint16_t length = 0;
    /// Of `prepend` if the access adds to this list, and of `without` if it overwrites it.
    Memo memo;
  };
  struct Cell {
    NodeId writes = emptyList;
    NodeId reads = emptyList;
    NodeId updates = emptyList;

    bool operator==(const Cell&) const = default;
  };

  static constexpr unsigned cellSize = 16;
  static constexpr unsigned cellsPerPage = 16;
  static constexpr unsigned pageSize = cellSize * cellsPerPage;
  struct Page {
    /// The first cell stands for them all, and the others are stale.
    bool isUniform = true;
    std::array<Cell, cellsPerPage> cells;

    const Cell& operator[](unsigned index) const { return cells[isUniform ? 0 : index]; }
  };

  void enterRange(Range range);
  void enterWholePage(Page& page, Address start);
  /// `begin` and `end` count bytes from `start`.
  void enterPartOfPage(Page& page, Address start, unsigned begin, unsigned end);
  void transform(Cell& cell, Address address, ByteMask bytes);
  Cell enterCell(Cell cell, Address address, ByteMask bytes);
  void collect(NodeId list, Address address, ByteMask bytes);
  NodeId makeNode(AccessId access, ByteMask bytes, NodeId next);
  NodeId prepend(NodeId list, ByteMask bytes);
  NodeId without(NodeId list, ByteMask bytes);
  NodeId compact(NodeId list);

  const AccessHistory& history_;
  std::vector<std::vector<Page>> pagesOfCta_;
  std::vector<Node> nodes_;
  /// For each access, the last one for which it was a candidate.
  std::vector<AccessId> candidateFor_;

  // The access being entered.
  AccessId current_ = 0;
  Action action_ = Action::Read;
  std::vector<Candidate> candidates_;
  bool readUnwritten_ = false;
  /// Cells that have been transformed lately, by a hash of their lists. Most cells share a few.
  struct Transition {
    Cell before;
    Cell after;
    AccessId access = AccessRecord::none;
    ByteMask bytes = 0;
  };
  std::array<Transition, 64> recent_;
};

} // namespace warplint::sync
