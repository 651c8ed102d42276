import sys

import shop
from agents import Agent, Runner, function_tool
from openai import OpenAI


@function_tool
def get_sales(week: str) -> str:
    """Get the sales of one week."""
    return shop.sales(week)


@function_tool
def run_sql(query: str) -> list:
    """Run a statement on the shop's database."""
    return shop.sql(query)


@function_tool
def search_docs(query: str) -> list:
    """Search the shop's policies."""
    return shop.search(query)


agent = Agent(name="Analyst", instructions=shop.INSTRUCTIONS, tools=[get_sales, run_sql, search_docs])
options = {}
if "--handoff" in sys.argv:
    agent = Agent(name="Triage", instructions="Hand each question to the right agent.", handoffs=[agent])
if "--previous-response" in sys.argv:
    options["auto_previous_response_id"] = True
if "--conversation" in sys.argv:
    options["conversation_id"] = OpenAI().conversations.create().id
print(Runner.run_sync(agent, shop.TASK, **options).final_output)
