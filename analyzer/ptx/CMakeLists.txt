warplint_component(ptx USES warplint_exec)
