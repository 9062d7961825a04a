#include "tools/lsp/worker.h"

#include <utility>

namespace warplint::lsp {

Worker::Worker() : thread_([this] { run(); }) {}

Worker::~Worker() {
  const std::scoped_lock lock(mutex_);
  isClosing_ = true;
  stop_.request_stop();
  changed_.notify_one();
}

void Worker::submit(const std::string& uri, Work work) {
  cancel(uri);
  const std::scoped_lock lock(mutex_);
  waiting_.push_back({uri, std::move(work)});
  changed_.notify_one();
}

void Worker::cancel(const std::string& uri) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiting_, [&](const Task& task) { return task.uri == uri; });
  if (running_ == uri)
    stop_.request_stop();
}

void Worker::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return isClosing_ || !waiting_.empty(); });
    if (isClosing_)
      return;
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    running_ = task.uri;
    stop_ = {};
    const std::stop_token stop = stop_.get_token();
    lock.unlock();
    task.work(stop);
    lock.lock();
  }
}

} // namespace warplint::lsp
