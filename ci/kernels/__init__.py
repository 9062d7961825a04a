"""Kernels from other projects, compiled with no GPU, for ci/ecosystem and ci/benchmark."""
