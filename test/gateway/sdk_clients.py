"""Makes one model call for each line of standard input, and prints what the SDK gave or raised."""

import asyncio
import json
import sys

import agents
import anthropic
import openai

QUESTION = "What is the weather in Oslo?"
MESSAGES = [{"role": "user", "content": QUESTION}]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}

# Traces would go to OpenAI.
agents.set_tracing_disabled(True)
# Building a client for each call would load the certificate store each time.
OPENAI = openai.OpenAI(api_key="k")
ASYNC_OPENAI = openai.AsyncOpenAI(api_key="k")
ANTHROPIC = anthropic.Anthropic(api_key="k")


async def openai_chat(seen, url, stream, forced):
    response = OPENAI.with_options(base_url=f"{url}/v1").chat.completions.create(
        model="small",
        messages=MESSAGES,
        tools=[{"type": "function", "function": {"name": "get_weather", "parameters": SCHEMA}}],
        tool_choice="required" if forced else "auto",
        stream=stream,
    )
    arguments = ""
    for part in (c.choices[0].delta for c in response if c.choices) if stream else [response.choices[0].message]:
        seen["text"] += part.content or ""
        arguments += "".join(call.function.arguments for call in part.tool_calls or [])
    if arguments:
        seen["calls"].append(json.loads(arguments))


async def openai_responses(seen, url, stream, forced):
    response = OPENAI.with_options(base_url=f"{url}/v1").responses.create(
        model="small",
        input=QUESTION,
        tools=[{"type": "function", "name": "get_weather", "parameters": SCHEMA}],
        tool_choice="required" if forced else "auto",
        stream=stream,
    )
    if not stream:
        seen["text"] = response.output_text
        seen["calls"] = [json.loads(item.arguments) for item in response.output if item.type == "function_call"]
        return
    for event in response:
        if event.type == "response.output_text.delta":
            seen["text"] += event.delta
        elif event.type == "response.output_item.done" and event.item.type == "function_call":
            seen["calls"].append(json.loads(event.item.arguments))


async def anthropic_messages(seen, url, stream, forced):
    messages = ANTHROPIC.with_options(base_url=url).messages
    request = {
        "model": "small",
        "max_tokens": 500,
        "messages": MESSAGES,
        "tools": [{"name": "get_weather", "input_schema": SCHEMA}],
        "tool_choice": {"type": "any" if forced else "auto"},
    }
    if stream:
        with messages.stream(**request) as events:
            for text in events.text_stream:
                seen["text"] += text
            content = events.get_final_message().content
    else:
        content = messages.create(**request).content
        seen["text"] = "".join(block.text for block in content if block.type == "text")
    seen["calls"] = [block.input for block in content if block.type == "tool_use"]


def agent_on(model_class):
    async def run(seen, url, stream, forced):
        @agents.function_tool
        def get_weather(city: str) -> str:
            seen["calls"].append({"city": city})
            return ""

        agent = agents.Agent(
            name="weather",
            model=model_class("small", ASYNC_OPENAI.with_options(base_url=f"{url}/v1")),
            tools=[get_weather],
            model_settings=agents.ModelSettings(tool_choice="required" if forced else "auto"),
            tool_use_behavior="stop_on_first_tool",
        )
        if not stream:
            seen["text"] = (await agents.Runner.run(agent, QUESTION)).final_output
            return
        async for event in agents.Runner.run_streamed(agent, QUESTION).stream_events():
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                seen["text"] += event.data.delta

    return run


CLIENTS = {
    "openai Chat": openai_chat,
    "openai Responses": openai_responses,
    "anthropic": anthropic_messages,
    "openai-agents Chat": agent_on(agents.OpenAIChatCompletionsModel),
    "openai-agents Responses": agent_on(agents.OpenAIResponsesModel),
}


async def main():
    for line in sys.stdin:
        job = json.loads(line)
        seen = {"text": "", "calls": []}
        try:
            await CLIENTS[job.pop("client")](seen, **job)
        except (openai.APIError, anthropic.APIError, agents.AgentsException) as error:
            seen["error"] = str(error)
        print(json.dumps(seen), flush=True)


asyncio.run(main())
