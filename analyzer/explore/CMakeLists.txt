warplint_component(explore USES warplint_exec)
