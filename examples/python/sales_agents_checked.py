"""sales_agents.py, repaired: its tool checks the response, and a failed tool ends the run."""

import os

import requests
from agents import Agent, Runner, function_tool


# By default the SDK turns an exception into a string for the model, and carries on.
@function_tool(failure_error_function=None)
def get_sales() -> str:
    """Last week's sales figures."""
    response = requests.get(os.environ["SALES_URL"], timeout=3)
    response.raise_for_status()
    sales = response.json()
    if not isinstance(sales, dict) or not isinstance(sales.get("revenue_usd"), int | float):
        raise ValueError("The sales service sent no revenue figure.")
    return response.text


agent = Agent(
    name="Sales reporter",
    instructions="You write the weekly sales update, in one sentence.",
    model=os.environ["MODEL"],
    tools=[get_sales],
)

if __name__ == "__main__":
    print(Runner.run_sync(agent, "How were sales last week?").final_output)
