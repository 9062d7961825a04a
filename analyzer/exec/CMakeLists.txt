warplint_component(exec USES warplint_core warplint_sync)
