import asyncio

import shop
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


def get_sales(week: str) -> str:
    """Get the sales of one week."""
    return shop.sales(week)


def run_sql(query: str) -> list:
    """Run a statement on the shop's database."""
    return shop.sql(query)


def search_docs(query: str) -> list:
    """Search the shop's policies."""
    return shop.search(query)


agent = ReActAgent(tools=[get_sales, run_sql, search_docs], llm=OpenAI(model="gpt-4.1"))


async def main():
    response = await agent.run(shop.TASK)
    print(response)


asyncio.run(main())
