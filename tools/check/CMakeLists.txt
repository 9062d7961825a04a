find_package(Threads REQUIRED)

warplint_component(check USES warplint_launch warplint_rewriter Threads::Threads)
