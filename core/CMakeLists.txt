warplint_component(core)
