import shop
from smolagents import CodeAgent, OpenAIModel, tool


@tool
def get_sales(week: str) -> str:
    """Get the sales of one week.

    Args:
        week: An ISO week.
    """
    return shop.sales(week)


@tool
def run_sql(query: str) -> list:
    """Run a statement on the shop's database.

    Args:
        query: The SQL.
    """
    return shop.sql(query)


@tool
def search_docs(query: str) -> list:
    """Search the shop's policies.

    Args:
        query: A few keywords.
    """
    return shop.search(query)


agent = CodeAgent(
    tools=[get_sales, run_sql, search_docs],
    model=OpenAIModel(model_id="gpt-4.1"),
)
answer = agent.run(shop.TASK)
print(answer)
