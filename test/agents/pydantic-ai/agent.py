import shop
from pydantic import BaseModel
from pydantic_ai import Agent


class Report(BaseModel):
    summary: str
    lookup_ok: bool


agent = Agent("openai:gpt-4.1", output_type=Report, instructions=shop.INSTRUCTIONS)


@agent.tool_plain
def get_sales(week: str) -> str:
    """Get the sales of one week."""
    return shop.sales(week)


@agent.tool_plain
def run_sql(query: str) -> list:
    """Run a statement on the shop's database."""
    return shop.sql(query)


@agent.tool_plain
def search_docs(query: str) -> list:
    """Search the shop's policies."""
    return shop.search(query)


print(agent.run_sync(shop.TASK).output)
