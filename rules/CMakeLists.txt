warplint_component(rules USES warplint_exec)

# Every rule's file uses the same few names for its parts.
set_target_properties(warplint_rules PROPERTIES UNITY_BUILD OFF)
