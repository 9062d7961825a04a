// How reports spell the enumerations of warplint/report.h, in the order of their values.
#pragma once

#include "warplint/report.h"

#include <array>
#include <string>
#include <string_view>

namespace warplint::reports {

template <class Enum> struct Names;

template <> struct Names<Severity> {
  static constexpr std::array all{"note", "warning", "error"};
};
template <> struct Names<KernelStatus> {
  static constexpr std::array all{"checked", "partial", "skipped"};
};
template <> struct Names<Safety> {
  static constexpr std::array all{"safe", "unsafe"};
};
template <> struct Names<Suppression::Kind> {
  static constexpr std::array all{"comment", "baseline"};
};

template <class Enum> std::string nameOf(Enum value) {
  return Names<Enum>::all.at(static_cast<std::size_t>(value));
}

} // namespace warplint::reports
