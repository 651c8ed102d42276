"""An ordinary tool-calling agent on the official openai SDK. It knows nothing of failloud.

MODEL=gpt-4.1-mini failloud run -- python weather_agent.py --stream "What is the weather in Oslo?"
"""

import argparse
import json
import os
import sys
from typing import Any

from openai import OpenAI, OpenAIError
from openai.types.chat import ChatCompletionMessage, ChatCompletionToolParam

MOST_ROUNDS = 4
WEATHER = {"oslo": "7 degrees Celsius, light rain", "lisbon": "19 degrees Celsius, sunny"}
TOOLS: list[ChatCompletionToolParam] = [
    {
        "type": "function",
        "function": {
            "name": "get_weather",
            "description": "Get the current weather in a city.",
            "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
        },
    }
]


def get_weather(city: str) -> str:
    print(f"get_weather({city})", file=sys.stderr)
    return WEATHER.get(city.split(",")[0].lower(), f"Error: no weather station in {city}")


def ask(client: OpenAI, messages: list[Any], stream: bool) -> ChatCompletionMessage:
    """Makes one model call, and prints its text."""
    request = {"model": os.environ["MODEL"], "messages": messages, "tools": TOOLS, "temperature": 0, "max_tokens": 48}
    if not stream:
        message = client.chat.completions.create(**request).choices[0].message
        print(message.content or "", end="")
        return message
    with client.chat.completions.stream(**request) as events:
        for event in events:
            if event.type == "content.delta":
                print(event.delta, end="", flush=True)
        return events.current_completion_snapshot.choices[0].message


def answer(question: str, stream: bool) -> None:
    client = OpenAI()
    messages: list[Any] = [{"role": "user", "content": question}]
    for _ in range(MOST_ROUNDS):
        message = ask(client, messages, stream)
        if not message.tool_calls:
            print()
            return
        calls = [
            {"id": call.id, "type": "function", "function": call.function.model_dump(include={"name", "arguments"})}
            for call in message.tool_calls
        ]
        messages.append({"role": "assistant", "content": message.content, "tool_calls": calls})
        for call in message.tool_calls:
            result = get_weather(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    sys.exit(f"No answer after {MOST_ROUNDS} rounds.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Answers a question about the weather.")
    parser.add_argument("question", nargs="?", default="What is the weather in Oslo?")
    parser.add_argument("--stream", action="store_true", help="print the answer as it comes")
    arguments = parser.parse_args()
    if not os.environ.get("MODEL"):
        parser.error("set MODEL to the name of a model that can call tools")
    try:
        answer(arguments.question, arguments.stream)
    except OpenAIError as error:
        sys.exit(f"The model call failed: {error}")


if __name__ == "__main__":
    main()
