"""Asks about a tool that has failed, through each Python client for Bedrock, and prints the answers as JSON."""

import json
import os

import anthropic
import boto3

MODEL = os.environ["MODEL"]
QUESTION = "How were sales last week?"
FAILURE = "Error: connect ECONNREFUSED 10.0.0.7:443"

call = {"toolUseId": "t1", "name": "get_sales", "input": {}}
converse = {
    "modelId": MODEL,
    "toolConfig": {"tools": [{"toolSpec": {"name": "get_sales", "inputSchema": {"json": {"type": "object"}}}}]},
    "messages": [
        {"role": "user", "content": [{"text": QUESTION}]},
        {"role": "assistant", "content": [{"toolUse": call}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "t1", "content": [{"json": {"error": FAILURE}}]}}]},
    ],
}
invoke = {
    "model": MODEL,
    "max_tokens": 500,
    "tools": [{"name": "get_sales", "input_schema": {"type": "object"}}],
    "messages": [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "get_sales", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": FAILURE}]},
    ],
}
client = boto3.client("bedrock-runtime")
claude = anthropic.AnthropicBedrock(base_url=client.meta.endpoint_url).messages


def converse_whole():
    return client.converse(**converse)["output"]["message"]["content"][0]["text"]


def converse_stream():
    events = client.converse_stream(**converse)["stream"]
    return "".join(event["contentBlockDelta"]["delta"]["text"] for event in events if "contentBlockDelta" in event)


def invoke_whole():
    return claude.create(**invoke).content[0].text


def invoke_stream():
    with claude.stream(**invoke) as events:
        return events.get_final_text()


def outcome(ask):
    try:
        return ask()
    except (client.exceptions.ClientError, anthropic.APIError) as error:
        return f"raised {error}"


print(json.dumps([outcome(ask) for ask in (converse_whole, converse_stream, invoke_whole, invoke_stream)]))
