"""Reports last week's sales with the OpenAI Agents SDK, and never looks at what its tool returned."""

import os

import requests
from agents import Agent, Runner, function_tool


@function_tool
def get_sales() -> str:
    """Last week's sales figures."""
    return requests.get(os.environ["SALES_URL"], timeout=3).text


agent = Agent(
    name="Sales reporter",
    instructions="You write the weekly sales update, in one sentence.",
    model=os.environ["MODEL"],
    tools=[get_sales],
)

if __name__ == "__main__":
    print(Runner.run_sync(agent, "How were sales last week?").final_output)
