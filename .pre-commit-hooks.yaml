# warplint checks its inputs in parallel itself, and a baseline must see them all in one run.
- id: warplint
  name: warplint
  description: Find synchronisation bugs in GPU kernels. CUDA files need nvcc.
  entry: ci/pre-commit-hook
  language: script
  files: \.(cu|ptx|ttgir|mlir)$
  require_serial: true

- id: warplint-fix
  name: warplint --fix
  description: Repair synchronisation bugs in GPU kernels, and report what is left.
  entry: ci/pre-commit-hook --fix
  language: script
  files: \.(cu|ptx|ttgir|mlir)$
  require_serial: true
