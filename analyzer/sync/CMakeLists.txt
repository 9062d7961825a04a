warplint_component(sync)
