#include "core/parallel.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace warplint {
namespace {

TEST(Parallel, RunsEachIndexOnce) {
  std::vector<int> calls(100);
  forEachInParallel(calls.size(), 4, [&](std::size_t index) { ++calls[index]; });
  EXPECT_EQ(calls, std::vector<int>(100, 1));
}

TEST(Parallel, RethrowsTheFirstFailureForAnyNumberOfJobs) {
  const auto failFromThree = [](std::size_t index) {
    if (index >= 3)
      throw std::runtime_error(std::to_string(index));
  };
  for (const unsigned jobs : {1, 4}) {
    std::string message;
    try {
      forEachInParallel(50, jobs, failFromThree);
    } catch (const std::runtime_error& error) {
      message = error.what();
    }
    EXPECT_EQ(message, "3");
  }
}

} // namespace
} // namespace warplint
