// Putting places and candidates into the order in which they are tried.
#pragma once

#include "warplint/report.h"

#include <algorithm>

namespace warplint::rewriter {

/// A stable sort that works out each key once.
template <typename T, typename KeyOf> void sortByKey(std::vector<T>& items, const KeyOf& keyOf) {
  std::vector<std::pair<decltype(keyOf(items.front())), std::size_t>> order;
  order.reserve(items.size());
  for (std::size_t index = 0; index < items.size(); ++index)
    order.emplace_back(keyOf(items[index]), index);
  std::sort(order.begin(), order.end());
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const auto& [key, index] : order)
    sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

/// The best of each list, then the second best of each, and so on, without repeats. So the many
/// forms of a wrong remedy do not use up the effort before the right one has had a try.
std::vector<Fix> interleave(std::vector<std::vector<Fix>> lists);

} // namespace warplint::rewriter
