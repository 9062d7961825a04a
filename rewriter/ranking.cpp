#include "rewriter/ranking.h"

namespace warplint::rewriter {

std::vector<Fix> interleave(std::vector<std::vector<Fix>> lists) {
  std::size_t longest = 0;
  for (const std::vector<Fix>& list : lists)
    longest = std::max(longest, list.size());
  std::vector<Fix> fixes;
  for (std::size_t rank = 0; rank < longest; ++rank)
    for (std::vector<Fix>& list : lists)
      if (rank < list.size() && std::ranges::count(fixes, list[rank].edits, &Fix::edits) == 0)
        fixes.push_back(std::move(list[rank]));
  return fixes;
}

} // namespace warplint::rewriter
