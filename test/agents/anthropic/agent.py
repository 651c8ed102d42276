import json

import shop
from anthropic import Anthropic, beta_tool


@beta_tool
def get_sales(week: str) -> str:
    """Get the sales of one week."""
    return shop.sales(week)


@beta_tool
def run_sql(query: str) -> str:
    """Run a statement on the shop's database."""
    return json.dumps(shop.sql(query))


@beta_tool
def search_docs(query: str) -> str:
    """Search the shop's policies."""
    return json.dumps(shop.search(query))


runner = Anthropic().beta.messages.tool_runner(
    model="claude-sonnet-4-6",
    max_tokens=1024,
    system=shop.INSTRUCTIONS,
    tools=[get_sales, run_sql, search_docs],
    messages=[{"role": "user", "content": shop.TASK}],
)
message = runner.until_done()
print("".join(block.text for block in message.content if block.type == "text"))
