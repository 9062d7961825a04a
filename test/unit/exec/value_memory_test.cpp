#include "analyzer/exec/value_memory.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace warplint::exec {
namespace {

/// The same, one byte at a time.
class PlainMemory {
public:
  std::optional<std::uint64_t> read(std::uint64_t address, unsigned size) const {
    std::optional<std::uint64_t> bits;
    for (unsigned byte = 0; byte < size; ++byte)
      if (const auto found = bytes_.find(address + byte); found != bytes_.end())
        bits = bits.value_or(0) | std::uint64_t{found->second} << 8 * byte;
    return bits;
  }

  bool write(std::uint64_t address, unsigned size, std::uint64_t bits) {
    bool changed = false;
    for (unsigned byte = 0; byte < size; ++byte) {
      const auto value = static_cast<std::uint8_t>(bits >> 8 * byte);
      changed |= read(address + byte, 1) != value;
      bytes_[address + byte] = value;
    }
    return changed;
  }

  void forget(std::uint64_t address, std::uint64_t size) {
    bytes_.erase(bytes_.lower_bound(address), bytes_.lower_bound(address + size));
  }

private:
  std::map<std::uint64_t, std::uint8_t> bytes_;
};

TEST(ValueMemory, AgreesWithAMapOfBytes) {
  std::mt19937_64 random(7); // NOLINT(bugprone-random-generator-seed): the test is repeatable.
  ValueMemory memory;
  PlainMemory plain;
  for (int round = 0; round < 50'000; ++round) {
    // Near the ends of pages and of the flat low part. Some share a place in the cache of lookups.
    constexpr std::uint64_t regions[] = {0, 47 << 10, 64 << 10, 128 << 10};
    const std::uint64_t address =
        regions[random() % 4] + (1 + random() % 4) * 512 + random() % 32 - 16;
    const unsigned size = 1 + random() % 8;
    const std::uint64_t bits = random() % 2 ? random() : 0;
    if (round % 2) {
      ASSERT_EQ(memory.write(address, size, {bits}), plain.write(address, size, bits));
    } else if (round % 10 == 0) {
      const std::uint64_t length = round % 1000 ? size : random() % 100'000;
      memory.forget(address, length);
      plain.forget(address, length);
    } else {
      const std::optional<Value> value = memory.read(address, size);
      ASSERT_EQ(value ? std::optional(value->bits) : std::nullopt, plain.read(address, size));
    }
  }
}

TEST(ValueMemory, KeepsTheTaintOfEachWord) {
  ValueMemory memory;
  memory.write(0, 4, {1, 0b01});
  memory.write(4, 4, {2, 0b10});
  EXPECT_EQ(memory.read(0, 8).value_or(Value()).taint, 0b11U);
  memory.write(0, 4, {3, 0});
  EXPECT_EQ(memory.read(0, 8).value_or(Value()).taint, 0b10U);
}

} // namespace
} // namespace warplint::exec
