import asyncio
import functools
import inspect
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import httpx
import pytest

import failloud
from failloud._child import living_child


@pytest.fixture
def once(tmp_path):
    return functools.partial(failloud.once, name="refund", key=lambda order, *_: order, ledger=tmp_path / "ledger.db")


def test_happens_once_among_threads(once):
    keys = []

    @once
    def refund(order: str, idempotency_key: str, euros: Decimal = Decimal("1.10")) -> str:
        keys.append(idempotency_key)
        time.sleep(0.05)
        return {"euros": euros, "on": date(2024, 1, 1), "id": 2**53 + 1}

    with ThreadPoolExecutor(4) as pool:
        first, *repeats = sorted(pool.map(refund, ["A"] * 4), key=lambda receipt: receipt["status"], reverse=True)
    assert (first["status"], first["result"]["euros"], list(map(len, keys))) == ("applied", Decimal("1.10"), [32])
    stored = {"euros": "1.10", "on": "2024-01-01", "id": "9007199254740993"}
    assert [(each["status"], each["result"]) for each in repeats] == [("already-applied", stored)] * 3
    assert refund(euros=Decimal("1.10"), order="A")["status"] == "already-applied"
    assert list(inspect.signature(refund).parameters) == ["order", "euros"]
    with pytest.raises(ValueError, match="another input"):
        refund("A", Decimal(2))


def test_an_error_leaves_it_unknown_until_it_is_reconciled(once):
    def refund(order):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        once(refund)("A")
    assert once(refund)("A")["status"] == "unknown"
    with pytest.raises(failloud.ToolFailure):
        failloud.checked(once(failloud.checked(refund)))("A")
    receipt = once(refund, reconcile=lambda order, *, started: {"status": "applied", "result": [order, started]})("A")
    assert (receipt["status"], receipt["result"][0], receipt["result"][1][-1]) == ("already-applied", "A", "Z")


def test_an_error_status_raises_and_a_refusal_frees_the_key(once, site):
    statuses = [200, 402]
    refund = once(lambda order: httpx.get(f"{site}/{statuses.pop()}"), is_refusal=lambda e: e.response.is_client_error)
    with pytest.raises(RuntimeError, match="status 402"):
        refund("A")
    assert refund("A")["result"].status_code == 200
    assert "was not kept" in refund("A")["message"]


@pytest.mark.parametrize("args", [(None,), ("order-None",), ("",), (1.5,), (object(),), ("A", object())])
def test_does_nothing_for_a_mistaken_key_or_input(once, args):
    with pytest.raises(ValueError, match="Nothing was done"):
        once(lambda order, more=None: pytest.fail("It ran."))(*args)


def test_does_not_wait_for_itself(once):
    refund = once(lambda order: refund(order))
    with pytest.raises(ValueError, match="would wait for itself"):
        refund("A")


def test_a_cancelled_effect_is_unknown_and_a_cancelled_wait_does_nothing(once):
    began = []

    class Shop:
        @once(key=lambda self, order: order)
        async def refund(self, order):
            began.append(order)
            await asyncio.sleep(60)

    async def main():
        first = asyncio.create_task(Shop().refund("A"))
        while not began:
            await asyncio.sleep(0.01)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(Shop().refund("A"), 0.05)
        first.cancel()
        return await Shop().refund("A")

    assert (asyncio.run(main())["status"], began) == ("unknown", ["A"])


def test_a_duplicate_of_a_hung_call_is_unknown(once):
    began = []

    @once(wait_seconds=0.05, reconcile=lambda order: {"status": "failed"})
    async def refund(order):
        began.append(order)
        await asyncio.sleep(60)

    async def main():
        first = asyncio.create_task(refund("A"))
        while not began:
            await asyncio.sleep(0.01)
        duplicate = await refund("A")
        first.cancel()
        return duplicate

    receipt = asyncio.run(main())
    assert (receipt["status"], began) == ("unknown", ["A"])
    assert "still running" in receipt["error"]


def test_an_effect_that_outlives_the_child_is_not_begun_again(once):
    began = []

    @once(reconcile=lambda order: {"status": "failed"})
    async def refund(order):
        began.append(order)
        await asyncio.sleep(60)

    async def main():
        first = asyncio.create_task(refund("A"))
        while not began:
            await asyncio.sleep(0.01)
        process = living_child().process
        os.kill(process.pid, signal.SIGKILL)
        process.wait()
        # The new child is ready before the repeat is timed.
        once(lambda order: 1)("B")
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(refund("A"), 0.5)
        first.cancel()

    asyncio.run(main())
    assert began == ["A"]


def test_finds_its_receipts_from_any_folder_and_after_a_kill(start, tmp_path):
    source = """
import failloud, sys
refund = failloud.once(lambda order: order == "B" and print("began") or input(), name="refund", key=str)
print(refund("A")["status"])
print(refund("B")["status"])
"""
    for folder in ("shop", "elsewhere", "other"):
        (tmp_path / folder).mkdir()
    (tmp_path / "shop/pyproject.toml").touch()
    first = start(source, "shop/jobs/refund.py", cwd=tmp_path / "elsewhere")
    print(file=first.stdin, flush=True)
    assert [first.stdout.readline(), first.stdout.readline()] == ["applied\n", "began\n"]
    first.kill()
    second = start(source, "shop/web/app.py", cwd=tmp_path / "other")
    assert second.communicate() == ("already-applied\nunknown\n", "")
    assert (tmp_path / "shop/.failloud/ledger.db").exists()
