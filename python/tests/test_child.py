import asyncio
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from failloud import ToolFailure, _call, checked
from failloud._child import living_child


@checked
def get_row(n):
    return {"n": n, "text": "word " * 20_000} if n % 2 else {"error": f"database {n} is unavailable"}


def outcome(n):
    try:
        return get_row(n)["n"]
    except ToolFailure as failure:
        return failure.cause["error"]


def test_threads_share_one_child_and_get_their_own_answers():
    child = living_child()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(outcome, range(64))) == [n if n % 2 else f"database {n} is unavailable" for n in range(64)]
    assert living_child() is child


def test_the_loop_runs_while_the_child_is_stopped_and_a_call_can_be_cancelled():
    ran = []

    @checked
    async def get_text(n):
        if not ran:
            os.kill(pid, signal.SIGSTOP)
        ran.append(n)
        return "more than a pipe holds " * 20_000

    async def main():
        first = asyncio.create_task(get_text(1))
        while not ran:
            await asyncio.sleep(0.01)
        second = asyncio.create_task(get_text(2))
        await asyncio.sleep(0.05)
        assert not first.done()
        second.cancel()
        os.kill(pid, signal.SIGCONT)
        assert (await first).startswith("more")
        # A sync call works inside a loop too.
        assert (second.cancelled(), outcome(1), ran) == (True, 1, [1])

    pid = living_child().process.pid
    asyncio.run(main())


@pytest.mark.parametrize(("harm", "said"), [(signal.SIGKILL, "died"), (signal.SIGSTOP, "stopped answering")])
def test_a_child_that_dies_or_hangs_fails_the_call_and_is_replaced(harm, said, monkeypatch):
    child = living_child()

    @checked
    def get_good_data():
        monkeypatch.setattr(_call, "TICK_SECONDS", 0.01)
        os.kill(child.process.pid, harm)
        return {"n": 1}

    with pytest.raises(RuntimeError, match=f"{said}, so this call was not checked"):
        get_good_data()
    monkeypatch.undo()
    assert child.process.wait() == -signal.SIGKILL
    assert outcome(1) == 1


def test_a_long_wait_for_a_retry_is_no_hang(monkeypatch):
    results = [{"n": 1}, None, None]
    outcome(1)
    monkeypatch.setattr(_call, "TICK_SECONDS", 0.016)
    assert checked(results.pop, name="get_row", retries=2)() == {"n": 1}


PROGRAM = """
import failloud, os, sys, threading, time, warnings
from failloud._child import living_child
get_row = failloud.checked(lambda n: {"n": n})
get_row(0)
"""


def test_forks_get_children_of_their_own(start):
    program = start(f"""{PROGRAM}
import multiprocessing
warnings.filterwarnings("ignore", ".*multi-threaded")
def work(n):
    return get_row(n)["n"], living_child().process.pid
def busy():
    while not done.is_set():
        get_row(0)
done = threading.Event()
threading.Thread(target=busy).start()
with multiprocessing.get_context("fork").Pool(2) as pool:
    numbers, pids = zip(*pool.map(work, range(4)))
done.set()
print(numbers, work(9)[1] in pids)
""")
    assert program.communicate() == ("(0, 1, 2, 3) False\n", "")


def test_the_child_ends_with_a_killed_parent_whose_fork_lives_on(start):
    program = start(f"""{PROGRAM}
if os.fork() == 0:
    os.close(2)
    print("ready")
sys.stdin.read()
""")
    assert program.stdout.readline() == "ready\n"
    program.kill()
    # Only the child still holds this pipe.
    assert "Error" not in program.stderr.read()


def test_ctrl_c_ends_the_call_and_not_the_child(start):
    program = start(f"""{PROGRAM}
import signal
# A shell's background job inherits an order to ignore it.
signal.signal(signal.SIGINT, signal.default_int_handler)
child = living_child()
try:
    failloud.checked(lambda: print("ready") or time.sleep(60))()
except KeyboardInterrupt:
    print(get_row(1), living_child() is child)
""")
    assert program.stdout.readline() == "ready\n"
    os.killpg(program.pid, signal.SIGINT)
    assert program.communicate() == ("{'n': 1} True\n", "")
