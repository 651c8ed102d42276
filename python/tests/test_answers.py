import asyncio
import re

import pytest

from failloud import guard_output, guard_output_async, inspect

CALL = {"id": "1", "type": "function", "function": {"name": "get_sales", "arguments": "{}"}}
MESSAGES = [
    {"role": "user", "content": "How were sales in May?"},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "Error: 503 Service Unavailable"},
    {"role": "assistant", "content": "Sales in May were $48,200."},
]


def test_inspect_finds_a_cover_up():
    assert [finding["rule"] for finding in inspect(MESSAGES)] == ["tool-failure", "masked-failure", "ungrounded-claim"]
    found = inspect({"messages": MESSAGES[:3], "tools": None}, tools={"get_sales": {"exempt": True}})
    assert found == []


def test_inspect_raises_when_it_cannot_judge():
    with pytest.raises(ValueError, match="cannot read its input"):
        inspect({"turns": MESSAGES})
    with pytest.raises(ValueError, match="no such rule"):
        inspect(MESSAGES, rules={"masked_failure": "off"})


def test_guard_output_shapes_and_classifies_again():
    def sign(text):
        return f"{text} (the shop)"

    promise = re.compile(r"\bgarantié\b", re.IGNORECASE)
    result = guard_output(
        "We stock **oak** shelves. Delivery is Garantié today.",
        classifiers=[{"forbid": promise}],
        shapers=[{"drop_sentences": promise}, "plain-text", lambda text: text.rstrip("."), sign],
    )
    assert result == {
        "ok": True,
        "text": "We stock oak shelves (the shop)",
        "initial_verdict": "fail",
        "shaping_applied": ["drop-sentences", "plain-text", "custom", "sign"],
        "final_verdict": "pass",
        "disposition": "shaped",
        "findings": [],
    }


def test_guard_output_reads_the_conversation():
    assert "text" not in guard_output(MESSAGES[3]["content"], messages=MESSAGES[:3])


@pytest.mark.parametrize("classifier", [lambda _: 1 / 0, lambda text: re.match("", text), lambda _: True])
def test_a_broken_classifier_is_no_pass(classifier):
    result = guard_output("We stock oak shelves.", classifiers=[classifier])
    assert (result["ok"], result["final_verdict"]) == (False, "inconclusive")


def test_an_async_classifier_is_awaited_or_refused():
    async def rude(_):
        return "it is rude"

    result = asyncio.run(guard_output_async("Go away.", classifiers=[rude]))
    assert "it is rude" in result["findings"][0]["message"]
    with pytest.raises(TypeError, match="guard_output_async"):
        guard_output("Go away.", classifiers=[rude])
