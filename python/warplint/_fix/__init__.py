"""Repairs Gluon and CuTe DSL kernels in their Python source.

`search` tries what `remedies` proposes at the gaps that `places` finds. Each candidate is written
by `source`, stood in for the loaded code by `overlay`, and built by `compilers`.
"""
