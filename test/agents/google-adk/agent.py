import asyncio

import shop
from google.adk.agents import Agent
from google.adk.runners import InMemoryRunner


def get_sales(week: str) -> str:
    """Get the sales of one week."""
    return shop.sales(week)


def run_sql(query: str) -> list:
    """Run a statement on the shop's database."""
    return shop.sql(query)


def search_docs(query: str) -> list:
    """Search the shop's policies."""
    return shop.search(query)


root_agent = Agent(
    name="analyst",
    model="gemini-2.5-flash",
    instruction=shop.INSTRUCTIONS,
    tools=[get_sales, run_sql, search_docs],
)
asyncio.run(InMemoryRunner(agent=root_agent).run_debug(shop.TASK))
