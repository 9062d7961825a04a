"""Finds and repairs synchronisation bugs in GPU kernels."""

from . import cute, triton
from ._check import check
from ._command import executable
from ._errors import CommandError, FindingWarning, IncompleteWarning, KernelError
from ._repair import Repair, repair
from ._report import Edit, Finding, Fix, Kernel, Location, Reason, Related, Report

__all__ = [
    "CommandError",
    "Edit",
    "Finding",
    "FindingWarning",
    "Fix",
    "IncompleteWarning",
    "Kernel",
    "KernelError",
    "Location",
    "Reason",
    "Related",
    "Repair",
    "Report",
    "check",
    "cute",
    "executable",
    "repair",
    "triton",
]
