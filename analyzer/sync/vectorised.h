// Runs a loop over lanes or warps with the widest vectors that the processor has. The program
// as a whole is built for the baseline of its architecture, so that it starts anywhere.
#pragma once

namespace warplint::sync {

#ifdef __x86_64__

template <typename Body>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto runWithAvx2(const Body& body) {
  return body();
}

template <typename Body> [[gnu::noinline]] auto runWithBaseline(const Body& body) {
  return body();
}

/// `body` is compiled twice, so it should be short.
template <typename Body> auto vectorised(const Body& body) {
  const bool isSupported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  return isSupported ? runWithAvx2(body) : runWithBaseline(body);
}

#else

template <typename Body> auto vectorised(const Body& body) {
  return body();
}

#endif

} // namespace warplint::sync
