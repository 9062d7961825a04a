find_package(Threads REQUIRED)

warplint_component(check USES warplint_inputs warplint_rewriter Threads::Threads)
