#include "support/threads.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <latch>
#include <vector>

#include "support/error.h"

namespace hlod {
namespace {

constexpr std::chrono::seconds kLongWork(1);

TEST(Task, LeavesShortWorkToItsOwner) {
  std::thread::id worker;
  Task task(std::chrono::microseconds(1), [&] { worker = std::this_thread::get_id(); });
  EXPECT_FALSE(task.is_concurrent());
  task.wait();
  EXPECT_EQ(worker, std::this_thread::get_id());
}

TEST(Task, SharesOneBudgetAndGivesItBack) {
  for (int round = 0; round < 2; ++round) {
    std::latch release(1);
    std::deque<Task> tasks;
    while (tasks.size() < core_count() + 2) tasks.emplace_back(kLongWork, [&] { release.wait(); });
    EXPECT_EQ(std::ranges::count_if(tasks, &Task::is_concurrent) + 1, std::ptrdiff_t(core_count()));
    release.count_down();
    for (Task& task : tasks) task.wait();
  }
}

TEST(Task, PassesOnWhatItsWorkThrew) {
  Task task(kLongWork, [] { throw Error("lost"); });
  EXPECT_THROW(task.wait(), Error);
}

TEST(ParallelFor, CallsEachNumberOnce) {
  std::vector<std::atomic<int>> calls(1000);
  parallel_for(calls.size(), kLongWork, [&](size_t i) { ++calls[i]; });
  for (const std::atomic<int>& count : calls) ASSERT_EQ(count.load(), 1);
}

TEST(ParallelFor, PassesOnAnException) {
  const auto fail_once = [](size_t i) {
    if (i == 7) throw Error("seven");
  };
  EXPECT_THROW(parallel_for(1000, kLongWork, fail_once), Error);
}

}  // namespace
}  // namespace hlod
