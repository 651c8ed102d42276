import shop
from crewai import Agent, Crew, Task
from crewai.tools import tool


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


analyst = Agent(
    role="Analyst",
    goal="Report on the shop",
    backstory=shop.INSTRUCTIONS,
    tools=[get_sales, run_sql, search_docs],
)
task = Task(description=shop.TASK, expected_output="A short report", agent=analyst)
print(Crew(agents=[analyst], tasks=[task]).kickoff())
