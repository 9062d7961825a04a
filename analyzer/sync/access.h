// An access to shared or tensor memory, as a front end describes it.
#pragma once

#include "analyzer/sync/completions.h"

namespace warplint::sync {

struct Range {
  Address address = 0;
  std::uint32_t size = 0;
};

/// Tensor memory is addressed in bands of 16 lanes, the least that an instruction covers. One
/// "byte" is one column of one band. A band has room for more columns than any target has.
constexpr unsigned tensorColumns = 1024;
constexpr unsigned tensorBandLanes = 16;
constexpr unsigned tensorBands = 8;
constexpr Range tensorRange(unsigned cta, unsigned band, unsigned column, unsigned columns) {
  return {inCta(cta, band * tensorColumns + column), columns};
}

enum class Strength : std::uint8_t {
  Weak,
  Volatile,
  /// Atomic, relaxed or stronger, or volatile and polled in a loop.
  Strong,
};

/// What the front end knows about an access that changes how a conflict is judged.
struct Traits {
  Space space = Space::Shared;
  /// `Read`, `Write` or `Update`; the machine itself adds an mbarrier's `Init`, `Inval` and `Wait`.
  Action action = Action::Read;
  Unit unit = Unit::Thread;
  Strength strength = Strength::Weak;
  /// For a strong access: the bytes of each element, if they are known, and whether it is strong
  /// only among the threads of its CTA.
  std::uint8_t elementBytes = 0;
  bool ctaScope = false;
  /// The address was computed from data.
  bool dataDependent = false;
  /// Its `values` stand in for data: equal ones are equal, and others may be.
  bool storesData = false;
  /// The size was guessed: these bytes may not be touched at all.
  bool guessed = false;
  /// The write of `tcgen05.alloc`'s result.
  bool allocResult = false;
  /// `tcgen05.cp`, as against the tensor core's other operations.
  bool tensorCopy = false;
};

/// Give either `addresses` and `size`, or `ranges`. The front end checks bounds first.
struct Access {
  Traits traits;
  /// For any unit but `Thread`: from `Queues::issue`, or from `Machine::newCopy`.
  CompletionId completion = noCompletion;

  /// Each of the actor's lanes touches `size` bytes at `addresses[lane]`.
  const Address* addresses = nullptr;
  std::uint32_t size = 0;
  /// For a write: a hash of what each lane stores, if that is known. With `ranges`, also of where.
  const std::uint32_t* values = nullptr;

  /// The actor's lanes touch these together.
  std::span<const Range> ranges;
};

/// An access that has happened.
struct AccessRecord {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  Actor actor;
  Traits traits;
  Time time = 0;
  std::uint32_t sequence = 0;
  CompletionId completion = noCompletion;
  std::uint32_t size = 0;
  /// Where its 32 addresses and 32 values start in `AccessHistory::words`.
  std::uint32_t addresses = none;
  std::uint32_t values = none;
  /// It read bytes that nothing had written.
  bool readUnwritten = false;
  /// For an mbarrier's `init`: a phase has ended on it.
  bool phaseEnded = false;

  bool byLanes() const { return addresses != none; }
  bool writes() const { return traits.action != Action::Read && traits.action != Action::Wait; }
  Stamp stamp() const { return {actor.warp, actor.lanes, time}; }
};

using AccessId = std::uint32_t;

struct AccessHistory {
  std::vector<AccessRecord> records;
  std::vector<std::uint32_t> words;

  Address address(const AccessRecord& record, unsigned lane) const {
    return words[record.addresses + lane];
  }
  std::uint32_t value(const AccessRecord& record, unsigned lane) const {
    return words[record.values + lane];
  }
};

} // namespace warplint::sync
