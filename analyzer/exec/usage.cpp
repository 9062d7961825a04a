#include "analyzer/exec/usage.h"

#include <algorithm>

namespace warplint::exec {
namespace {

using sync::AccessRecord;
using sync::Address;

/// A word has one owner, and a smaller store owns the word's part that it starts in.
constexpr unsigned wordBytes = 4;

class Census {
public:
  explicit Census(const sync::AccessHistory& history) : history_(history) {}

  Usage run(llvm::function_ref<bool(sync::SiteId)> indexedByThread) {
    for (const AccessRecord& record : history_.records) {
      if (!isCounted(record))
        continue;
      noteBytes(record);
      if (!record.writes())
        clearOwners(record);
      else if (record.traits.action == sync::Action::Write && !record.traits.dataDependent &&
               indexedByThread(record.actor.site))
        takeOwnership(record);
    }
    for (const AccessRecord& record : history_.records)
      if (record.readUnwritten && isCounted(record) && record.traits.unit == sync::Unit::Thread &&
          !record.traits.dataDependent && !usage_.readsUnwritten.contains(record.actor.site))
        noteUnwritten(record);
    return std::move(usage_);
  }

private:
  struct Owner {
    sync::SiteId site = sync::noSite;
    std::uint16_t thread = 0;
    std::uint8_t byte = 0;
  };

  bool isCounted(const AccessRecord& record) const {
    return record.byLanes() && record.traits.space == sync::Space::Shared &&
           sync::rankOf(history_.address(record, sync::firstLane(record.actor.lanes))) == 0;
  }

  template <typename Visit> void forLanes(const AccessRecord& record, Visit visit) const {
    for (const unsigned lane : sync::LanesOf(record.actor.lanes))
      if (const Address address = history_.address(record, lane); sync::rankOf(address) == 0)
        visit(lane, address);
  }

  void noteBytes(const AccessRecord& record) {
    Address lowest = ~Address{0};
    Address highest = 0;
    forLanes(record, [&](unsigned, Address address) {
      lowest = std::min(lowest, address);
      highest = std::max(highest, address + record.size - 1);
    });
    auto& span = usage_.spans.try_emplace(record.actor.site, lowest, highest).first->second;
    span = {std::min(span.first, lowest), std::max(span.second, highest)};
    if (highest >= usage_.written.size()) {
      usage_.written.resize(highest + 1);
      owners_.resize(highest / wordBytes + 1);
    }
    if (record.writes() && usage_.written.find_first_unset_in(lowest, highest + 1) >= 0)
      forLanes(record, [&](unsigned, Address address) {
        usage_.written.set(address, address + record.size);
      });
  }

  void clearOwners(const AccessRecord& record) {
    forLanes(record, [&](unsigned, Address address) {
      for (Address word = address / wordBytes; word <= (address + record.size - 1) / wordBytes;
           ++word)
        owners_[word].site = sync::noSite;
    });
  }

  // Lanes that all store to one address are a warp that stores once.
  void takeOwnership(const AccessRecord& record) {
    const Address first = history_.address(record, sync::firstLane(record.actor.lanes));
    bool isUniform = true;
    forLanes(record, [&](unsigned, Address address) { isUniform &= address == first; });
    bool shares = false;
    bool overwrites = false;
    forLanes(record, [&](unsigned lane, Address address) {
      const Owner own{
          record.actor.site,
          static_cast<std::uint16_t>(record.actor.warp * sync::warpSize + (isUniform ? 0 : lane)),
          static_cast<std::uint8_t>(address % wordBytes)};
      const Owner last = std::exchange(owners_[address / wordBytes], own);
      if (last.site != sync::noSite && last.byte == own.byte && last.thread != own.thread)
        (last.site == own.site ? shares : overwrites) = true;
    });
    if (shares)
      usage_.sharesAddress.insert(record.actor.site);
    if (overwrites)
      usage_.overwrites.insert(record.actor.site);
  }

  void noteUnwritten(const AccessRecord& record) {
    forLanes(record, [&](unsigned, Address address) {
      if (usage_.written.find_first_in(address, address + record.size) < 0)
        usage_.readsUnwritten.insert(record.actor.site);
    });
  }

  const sync::AccessHistory& history_;
  Usage usage_;
  std::vector<Owner> owners_;
};

} // namespace

Usage usageOf(const sync::AccessHistory& history,
              llvm::function_ref<bool(sync::SiteId)> indexedByThread) {
  return Census(history).run(indexedByThread);
}

} // namespace warplint::exec
