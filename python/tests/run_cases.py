"""Runs the cases of test/python-package.full.test.ts through `checked`, and prints how each ended for each client."""

import asyncio
import json
import re
import sys

import httpx
import requests
from pydantic import BaseModel

from failloud import ToolFailure, checked


class Sales(BaseModel):
    revenue: int


async def outcome_of(case, client, fetch):
    contract = {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in case["contract"].items()}
    if "schema" in contract:
        contract["schema"] = Sales
    findings = []

    def tool():
        if "raises" in case:
            raise RuntimeError(case["raises"])
        return fetch(f"{case['url']}?{client}") if "url" in case else case["value"]

    async def async_tool():
        return await tool() if "url" in case else tool()

    try:
        if client == "httpx-async":
            data = await checked(async_tool, on_finding=findings.append, **contract)()
        else:
            data = await asyncio.to_thread(checked(tool, on_finding=findings.append, **contract))
        data = data.model_dump() if isinstance(data, Sales) else data
        ended = {"data": list(data) if isinstance(data, bytes) else data}
    except ToolFailure as failure:
        ended = {"kind": failure.kind, "tool": failure.tool, "attempts": failure.attempts, "message": str(failure)}
    return {**ended, "findings": [f"{finding['severity']} {finding['kind']}" for finding in findings]}


async def main():
    cases = json.load(sys.stdin)
    async with httpx.AsyncClient(trust_env=False) as concurrent:
        with httpx.Client(trust_env=False) as blocking, requests.Session() as session:
            session.trust_env = False
            clients = {"requests": session.get, "httpx": blocking.get, "httpx-async": concurrent.get}
            runs = [asyncio.gather(*(outcome_of(case, *client) for client in clients.items())) for case in cases]
            json.dump(await asyncio.gather(*runs), sys.stdout)


asyncio.run(main())
