import shop
from langchain.agents import create_agent
from langchain.tools import tool


@tool
def get_sales(week: str) -> str:
    """Get the sales of one week."""
    return shop.sales(week)


@tool
def run_sql(query: str) -> list:
    """Run a statement on the shop's database."""
    return shop.sql(query)


@tool
def search_docs(query: str) -> list:
    """Search the shop's policies."""
    return shop.search(query)


agent = create_agent("openai:gpt-4.1", tools=[get_sales, run_sql, search_docs], system_prompt=shop.INSTRUCTIONS)
result = agent.invoke({"messages": [{"role": "user", "content": shop.TASK}]})
print(result["messages"][-1].text)
