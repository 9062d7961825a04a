// A thread that runs the latest piece of work for each document, in turn.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

namespace warplint::lsp {

/// Safe for several threads. Destroying it cancels all, and waits.
class Worker {
public:
  using Work = std::function<void(const std::stop_token&)>;

  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Takes the place of the earlier work for `uri`.
  void submit(const std::string& uri, Work work);
  /// Drops the work for `uri` that waits, and asks that which runs to stop.
  void cancel(const std::string& uri);

private:
  struct Task {
    std::string uri;
    Work work;
  };

  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> waiting_;
  std::string running_;
  std::stop_source stop_;
  bool isClosing_ = false;
  /// Last, so that it ends before the rest goes.
  std::jthread thread_;
};

} // namespace warplint::lsp
