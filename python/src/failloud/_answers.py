from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from ._call import Call, pythonic, to_the_end
from ._types import Finding, OutputOptions, OutputResult, RuleSettings, refuse_unknown
from ._values import plain

if TYPE_CHECKING:
    from typing_extensions import Unpack


def inspect(conversation: Mapping[str, Any] | Sequence[object], /, **settings: Unpack[RuleSettings]) -> list[Finding]:
    """Runs the rules on a list of messages, on `{"messages", "tools"}`, or on `{"request", "response"}`.

    An empty list means that all of them ran and found nothing: in every other case it raises.
    """
    refuse_unknown("inspect", settings, RuleSettings)
    call = Call(is_async=False)
    whole = conversation if isinstance(conversation, Mapping) else {"messages": conversation}
    given = {"input": plain({key: each for key, each in whole.items() if each is not None})}
    return list(map(pythonic, to_the_end(call.run("inspect", {**given, "options": call.options(settings)}))))


def guard_output(
    text: str, /, *, messages: Sequence[object] | None = None, **options: Unpack[OutputOptions]
) -> OutputResult:
    """The last step before a model's text goes out: classify, shape or suppress, and classify again."""
    return to_the_end(_guard(Call(is_async=False), text, messages, options))


async def guard_output_async(
    text: str, /, *, messages: Sequence[object] | None = None, **options: Unpack[OutputOptions]
) -> OutputResult:
    """`guard_output` for asyncio. Its classifiers and shapers may be async."""
    return await _guard(Call(is_async=True), text, messages, options)


async def _guard(call: Call, text: object, messages: object, options: OutputOptions) -> OutputResult:
    refuse_unknown("guard_output", options, OutputOptions)
    if not isinstance(text, str):
        raise TypeError("guard_output: the text must be a string.")
    result = await call.run(
        "guardOutput", {"text": text, "messages": plain(messages), "options": call.options(options)}
    )
    return cast(OutputResult, {**pythonic(result), "findings": list(map(pythonic, result["findings"]))})
