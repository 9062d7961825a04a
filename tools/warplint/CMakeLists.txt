warplint_command(warplint USES warplint_check)
