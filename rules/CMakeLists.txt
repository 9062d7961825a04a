warplint_component(rules USES warplint_exec)
