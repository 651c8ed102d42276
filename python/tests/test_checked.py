import asyncio
import functools
import inspect
import pickle
import re
import time
import urllib.request
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal
from types import SimpleNamespace

import httpx
import pandas
import pytest
import requests
from pydantic import BaseModel, ValidationError

from failloud import ToolFailure, checked


class Order(BaseModel):
    id: int


class Reply(BaseModel):
    error: str | None = None
    total: Decimal | None = None


@dataclass
class Row:
    day: date
    error: str | None = None


def returning(value, **contract):
    return checked(lambda: value, **contract)()


def failure_of(function, *args, **kwargs):
    with pytest.raises(ToolFailure) as raised:
        function(*args, **kwargs)
    return raised.value


CYCLE = {"name": "root"}
CYCLE["self"] = CYCLE


@pytest.mark.parametrize(
    "value",
    [
        Reply(total=Decimal("1.10")),
        Row(date(2024, 1, 1)),
        Decimal(0),
        b"\x89\x00",
        {"mean": float("nan"), (1, 2): {3}, "id": 2**70, "raw": b"\xff", "half": "\ud83d"},
        pandas.DataFrame({"day": pandas.to_datetime(["2024-01-01", None]), "n": [1, None]}),
        pandas.DataFrame(),
        pandas.Series([1.5]).to_numpy(),
        CYCLE,
        object(),
        "x" * 1_000_000 + " words",
    ],
    ids=lambda value: type(value).__name__,
)
def test_returns_the_very_object(value):
    assert returning(value) is value


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (Reply(error="database unavailable"), "error-envelope"),
        (Row(date(2024, 1, 1), "database unavailable"), "error-envelope"),
        (SimpleNamespace(error="database unavailable"), "error-envelope"),
        ({"error": OSError("database unavailable"), "about": object()}, "error-envelope"),
        (KeyError("caught and returned"), "declared-error"),
        (b"", "empty"),
        (float("nan"), "empty"),
    ],
)
def test_sees_a_failure_in_what_json_lacks(value, kind):
    failure = failure_of(returning, value)
    assert failure.cause is value
    assert failure.kind == kind


def test_reads_a_data_frames_columns():
    assert failure_of(returning, pandas.DataFrame({"n": [1]}), required_keys=["revenue"]).kind == "contract"
    assert returning(pandas.DataFrame({"revenue": [1]}), required_keys=["revenue"]).size == 1


def test_keeps_large_integers(site):
    for fetch in (requests.get, httpx.get, urllib.request.urlopen):
        assert checked(fetch)(f"{site}/200") == {"id": 2**53 + 1}
    assert checked(httpx.get, schema=Order)(f"{site}/200").id == 2**53 + 1
    assert returning('[{"id": 9007199254740993}]', schema=list[Order]) == [Order(id=2**53 + 1)]


def test_reads_a_response_that_is_still_streaming(site):
    @checked
    async def get_order():
        return await client.send(client.build_request("GET", f"{site}/200"), stream=True)

    client = httpx.AsyncClient()
    assert asyncio.run(get_order()) == {"id": 2**53 + 1}


@pytest.mark.parametrize("client", [requests, httpx])
def test_knows_a_clients_errors(site, client):
    assert failure_of(checked(client.get), f"{site}/slow", timeout=0.05).kind == "timeout"
    for status, attempts in ((503, 2), (404, 1)):
        raising = checked(lambda url: client.get(url).raise_for_status(), retries=1)
        assert failure_of(raising, f"{site}/{status}").attempts == attempts


def test_keeps_the_cause_and_quotes_nothing():
    bug = NameError("key sk-secret is not defined")
    failure = failure_of(returning, bug, name="radar")
    assert failure.cause is failure.__cause__ is bug
    assert "in radar: it threw NameError" in str(failure)
    assert "sk-secret" not in repr(failure)
    assert isinstance(failure_of(returning, {"n": 1}, schema=Order).cause, ValidationError)


def test_a_failure_can_be_pickled_whatever_its_cause():
    for value in (Reply(error="it is down"), httpx.HTTPStatusError("bad", request=None, response=None)):
        failure = failure_of(returning, value, name="radar")
        copy = pickle.loads(pickle.dumps(failure))
        assert (type(copy), str(copy), copy.kind, copy.tool) == (ToolFailure, str(failure), failure.kind, "radar")
        assert copy.cause in (value, repr(value))


def test_words_a_failure_of_ones_own_and_keeps_an_inner_one():
    @checked
    def inner():
        raise ToolFailure("contract", "the week must be ISO", cause=7)

    failure = failure_of(checked(lambda: inner(), name="outer"))
    assert (failure.tool, failure.cause) == ("inner", 7)
    assert str(failure).startswith("[failloud] This tool call failed (contract) in inner: the week must be ISO.")
    assert checked(checked(lambda: "", allow_empty=True))() == ""


def test_gives_its_callbacks_the_real_data():
    fresh = {"at": datetime.now(timezone.utc), "unix": time.time(), "old": date(2020, 1, 1)}
    for key in ("at", "unix"):
        assert returning(fresh, max_age={"seconds": 600, "since": lambda data, key=key: data[key]}) is fresh
    assert "older" in str(failure_of(returning, fresh, max_age={"seconds": 600, "since": lambda data: data["old"]}))
    assert returning({"id": "5"}, schema=Order, accept=lambda order: order.id == 5) == Order(id=5)
    assert isinstance(failure_of(returning, [1], accept=lambda data: data.total).cause, AttributeError)
    with pytest.raises(ZeroDivisionError):
        returning(None, on_finding=lambda _: 1 / 0)


def test_looks_like_the_function():
    async def get_sales(week: str, *, region: str = "EU") -> dict:
        """Sales of one week."""
        return {"week": week, "region": region}

    wrapped = checked(retries=1)(get_sales)
    assert inspect.iscoroutinefunction(wrapped)
    assert (inspect.signature(wrapped), wrapped.__doc__) == (inspect.signature(get_sales), get_sales.__doc__)
    assert asyncio.run(checked(functools.partial(get_sales, "W1"))()) == {"week": "W1", "region": "EU"}


def test_wraps_methods():
    class Shop:
        name = "get_stock"

        @checked
        def add(self, n):
            return [self, n]

        @checked
        @staticmethod
        def double(n):
            return 2 * n

        @checked
        def forward(self):
            return None

    shop = Shop()
    assert (shop.add(1), shop.double(2)) == ([shop, 1], 4)
    assert failure_of(shop.forward).tool == "get_stock"


def test_refuses_what_it_could_not_judge():
    with pytest.raises(ValueError, match="a stream cannot be judged"):
        returning(n for n in [1])
    with pytest.raises(TypeError, match="async def"):
        checked(lambda: asyncio.sleep(0, "late"))()


def test_refuses_a_mistaken_contract_before_the_function_runs():
    with pytest.raises(TypeError, match="no option retry"):
        checked(print, retry=2)
    with pytest.raises(ValueError, match="from 0 to 10"):
        checked(pytest.fail, retries=11)()


def test_lets_a_paused_graph_and_an_exit_through():
    pause = type("GraphBubbleUp", (Exception,), {"__module__": "langgraph.errors"})
    for error in (pause(), SystemExit(1)):

        def tool(error=error):
            raise error

        with pytest.raises(type(error)):
            checked(tool)()


PATTERNS = [
    r"\bcafé\b",
    r"(?a)^\w+$",
    r"^\w+$",
    r"(?im)^TOTAL: \d{,3}$",
    r"(?P<n>\d)-(?P=n)\Z",
    r"(?x) a . b  # a comment",
    r"(?s)a.b",
    r"[^\W\d]{4}(?<!fé)(?=\s)|\B[]&-]",
    r"{x}\-",
]
TEXTS = ["un café noir", "cafés", "a\nb", "a-b", "x\ntotal: ٤٢\ny", "7-7", "7-7\n", "word\n", "{x}-", "so &&"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_means_what_it_does_in_python(pattern):
    def passes(text):
        try:
            return returning(text, must_match=pattern) == text
        except ToolFailure:
            return False

    # The library tries a result both as it is and trimmed.
    expected = [text for text in TEXTS if re.search(pattern, text) or re.search(pattern, text.strip())]
    assert expected
    assert list(filter(passes, TEXTS)) == expected


@pytest.mark.parametrize("schema", [Order, list[Order]])
def test_a_schema_in_place_of_the_function_is_refused(schema):
    with pytest.raises(TypeError, match="schema="):
        checked(schema)
