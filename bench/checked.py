"""Times what `checked` adds to a call in Python, beside a bare exchange of the same result with a Node process."""

import asyncio
import json
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from failloud import checked

CALLS = 1000
TARGET_MS = 2
ROWS = [{"id": n, "product": f"Oak shelf {n}", "units": n * 7 % 90, "euros": n * 1.25} for n in range(146)]
RESULTS = {"rows": {"rows": ROWS}, "text": "".join(f"Week {n} sold {n * 7} oak shelves. " for n in range(325))}


def milliseconds(call: Callable[[], object], calls: int = CALLS) -> list[float]:
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1000)
    return times


def main() -> bool:
    echo = 'require("readline").createInterface(process.stdin).on("line", (line) => console.log(JSON.parse(line) && 1))'
    node = subprocess.Popen(["node", "-e", echo], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}")
    print(f"the first call: {milliseconds(checked(lambda: 'Sales were good.'), 1)[0]:.0f} ms")
    counter = iter(range(sys.maxsize))
    medians = []
    for form, result in RESULTS.items():
        # No two results are the same, so that no cache can help.
        def get_sales(result: dict | str = result) -> object:
            return {**result, "call": next(counter)} if isinstance(result, dict) else f"{result}{next(counter)}"

        async def get_sales_async(get: Callable[[], object] = get_sales) -> object:
            return get()

        def exchange(get: Callable[[], object] = get_sales) -> None:
            print(json.dumps(get()), file=node.stdin, flush=True)
            node.stdout.readline()

        loop = asyncio.new_event_loop()
        awaited = checked(get_sales_async, name="get_sales")
        calls = {"sync": checked(get_sales), "async": lambda loop=loop, run=awaited: loop.run_until_complete(run())}
        bare = statistics.median(milliseconds(exchange))
        for style, call in calls.items():
            times = sorted(milliseconds(call))
            medians.append(median := statistics.median(times))
            print(
                f"{'met   ' if median < TARGET_MS else 'MISSED'} {form} of {len(json.dumps(result))} bytes, {style}: "
                f"median {median:.2f} ms (target {TARGET_MS}), 95th percentile {times[CALLS * 95 // 100]:.2f} ms, "
                f"{median / bare:.1f} times a bare exchange"
            )
    node.communicate()
    return max(medians) < TARGET_MS


sys.exit(0 if main() else 1)
