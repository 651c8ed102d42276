"""Finds the failures that AI agents cover up, and turns them back into errors."""

from ._answers import guard_output, guard_output_async, inspect
from ._checked import checked
from ._failure import ToolFailure
from ._once import once
from ._types import Finding, OutputResult, Receipt

__all__ = [
    "Finding",
    "OutputResult",
    "Receipt",
    "ToolFailure",
    "checked",
    "guard_output",
    "guard_output_async",
    "inspect",
    "once",
]
