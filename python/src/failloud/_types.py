"""The records that go in and come out. All are plain dicts, so that they can be logged or given to a model."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from typing import Any, Literal, TypedDict

Verdict = Literal["pass", "fail", "inconclusive"]


class _Finding(TypedDict):
    rule: str
    severity: Literal["error", "warning"]
    message: str


class Finding(_Finding, total=False):
    """What a rule found. `message` is safe to log, while `notice` and `evidence` may quote the content."""

    kind: str
    tool: str
    turn: int
    response: Literal["notice", "stop"]
    instead_of_stop: bool
    notice: str
    evidence: list[dict[str, Any]]


class _Stages(TypedDict):
    ok: bool
    initial_verdict: Verdict
    shaping_applied: list[str]
    final_verdict: Verdict
    disposition: Literal["delivered", "shaped", "suppressed"]
    findings: list[Finding]


class OutputResult(_Stages, total=False):
    """What the output guard did. There is a `text` only when `ok` is true."""

    text: str


class _Receipt(TypedDict):
    status: Literal["applied", "already-applied", "unknown"]
    message: str
    time: str


class Receipt(_Receipt, total=False):
    """What became of an effect. One that is `unknown` has an `error` and no `result`."""

    result: Any
    first: _Receipt
    error: str


class ToolContract(TypedDict, total=False):
    kind: str
    exempt: bool
    allow_empty: bool
    must_match: str | re.Pattern[str]
    must_not_match: str | re.Pattern[str]
    required_keys: Collection[str]
    min_length: int


class _Seconds(TypedDict):
    seconds: float


class MaxAge(_Seconds, total=False):
    since: Callable[[Any], date | str | float]


class Contract(ToolContract, total=False):
    name: str
    statuses: Collection[int]
    max_age: MaxAge
    accept: Callable[[Any], object]
    retries: int
    on_finding: Callable[[Finding], object]


class RuleSettings(TypedDict, total=False):
    rules: Mapping[str, Literal["off", "warning", "error"]]
    tools: Mapping[str, ToolContract]
    loop: Mapping[str, int]
    notice: Mapping[str, str]


class OutputOptions(RuleSettings, total=False):
    classifiers: Sequence[Mapping[str, str | re.Pattern[str]] | Callable[[str], object]]
    shapers: Sequence[Literal["plain-text"] | Mapping[str, str | re.Pattern[str] | int] | Callable[[str], object]]
    min_length: int


def refuse_unknown(function: str, given: Mapping[str, object], known: type) -> None:
    """A misspelled safeguard must never be ignored."""
    if unknown := given.keys() - known.__annotations__.keys():
        raise TypeError(
            f"{function}: there is no option {min(unknown)}. Use one of: {', '.join(known.__annotations__)}."
        )
