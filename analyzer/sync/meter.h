// What a run has cost the sync machine.
//
// Counting instructions does not bound a run: one instruction can start a copy in every lane for
// every CTA, and a clock grows with the cluster. So each part reports whatever it keeps, and each
// walk whose length the kernel decides. The figures are rough, but the same on every run.
#pragma once

#include <cstdint>

namespace warplint::sync {

class Meter {
public:
  /// The unit is a visit to one record or to one entry of a clock.
  void spend(std::uint64_t visits) { visits_ += visits; }
  void hold(std::uint64_t bytes) { bytes_ += bytes; }
  void free(std::uint64_t bytes) { bytes_ -= bytes; }

  /// The front end must then end the run, and call it incomplete.
  bool isSpent() const { return visits_ > mostVisits || bytes_ > mostBytes; }

private:
  static constexpr std::uint64_t mostVisits = 200'000'000;
  static constexpr std::uint64_t mostBytes = std::uint64_t{256} << 20;

  std::uint64_t visits_ = 0;
  std::uint64_t bytes_ = 0;
};

} // namespace warplint::sync
