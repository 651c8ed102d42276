const JSON_CALL = '{"name": "get_stock", "arguments": {"sku": "A"}}';

/** A raw call to `get_stock` by each model family: its opener, and the rest. */
export const LEAKS: Record<string, [opener: string, rest: string]> = {
  Qwen3: ["<tool_call>", `\n${JSON_CALL}\n</tool_call>`],
  "Qwen3-Coder": ["<tool_call>", "<function=get_stock><parameter=sku>A</parameter></function></tool_call>"],
  "Qwen3-Coder, unwrapped": ["<function=", "get_stock><parameter=sku>A</parameter></function>"],
  GLM: ["<tool_call>", "get_stock<arg_key>sku</arg_key><arg_value>A</arg_value></tool_call>"],
  "Llama 3": ["<|python_tag|>", '{"name": "get_stock", "parameters": {"sku": "A"}}'],
  "Llama 3, bare": ['{"name": "get_stock", "parameters":', ' {"sku": "A"}}'],
  Mistral: ["[TOOL_CALLS]", 'get_stock[ARGS]{"sku": "A"}'],
  "Mistral, older": ["[TOOL_CALLS]", ` [${JSON_CALL}]`],
  "DeepSeek V3": ["<｜tool▁calls▁begin｜>", '<｜tool▁call▁begin｜>get_stock<｜tool▁sep｜>{"sku": "A"}'],
  "DeepSeek V4": ["<｜DSML｜", 'tool_calls><｜DSML｜invoke name="get_stock">'],
  "DeepSeek V3.2, ASCII": ["< | DSML |", ' function_calls>< | DSML | invoke name="get_stock">'],
  "DeepSeek, doubled": ["<｜｜DSML｜", '｜invoke name="get_stock">'],
  "DeepSeek, double bar": ["<‖DSML‖", 'invoke name="get_stock">'],
  "Kimi K2": ["<|tool_calls_section_begin|>", "<|tool_call_begin|>functions.get_stock:0<|tool_call_argument_begin|>{}"],
  "Kimi K2, spaced": ["<|tool_call_begin|>", " functions.get_stock:0 {}"],
  "Kimi K3": ["<|open|>tools", '<|sep|><|open|>call tool="get_stock" index="1"<|sep|>'],
  "Kimi K3, spaced": ["<|open|> tools", ' <|sep|> <|open|> call tool="get_stock" index="1" <|sep|>'],
  "gpt-oss": ["<|channel|>commentary to=", "functions.get_stock<|constrain|>json<|message|>{}<|call|>"],
  "gpt-oss, stripped": ["assistantcommentary to=functions.", "get_stock json{}"],
  "Gemma 4": ["<|tool_call>", 'call:get_stock{sku:<|"|>A<|"|>}<tool_call|>'],
  FunctionGemma: ["<start_function_call>", "call:get_stock{sku:A}<end_function_call>"],
  "MiniMax M3": ["]<]minimax[>[", '<tool_call><invoke name="get_stock">'],
  "MiniMax M2": ["<minimax:tool_call>", '<invoke name="get_stock">'],
  "Phi-4-mini": ["functools[", `${JSON_CALL}]`],
  Cohere: ["<|START_ACTION|>", '[{"tool_name": "get_stock", "parameters": {}}]<|END_ACTION|>'],
  LFM2: ["<|tool_call_start|>", "[get_stock(sku='A')]<|tool_call_end|>"],
  "OLMo 3": ["<function_calls>", 'get_stock(sku="A")</function_calls>'],
  Glimmer: ["<atem:function_calls>", '<atem:invoke name="get_stock">'],
  Claude: ["<invoke name=", '"get_stock"><parameter name="sku">A</parameter></invoke>'],
  Gemini: ["print(default_api.", 'get_stock(sku="A"))'],
  "Gemini, short": ["default_api:", "get_stock{sku:A}"],
  "Gemini, fenced": ["```tool_code", '\nget_stock(sku="A")\n```'],
};

/** Calls that count only as the whole answer. */
export const WHOLE_LEAKS: Record<string, [opener: string, rest: string]> = {
  "fenced JSON": ["```json\n{", `${JSON_CALL.slice(1)}\n\`\`\``],
  "fenced tags": ["```xml\n<tool_call>", `${JSON_CALL}</tool_call>\n\`\`\``],
  "bare JSON": ["{", JSON_CALL.slice(1)],
  "a Python call": ["get_stock(", 'sku="A")'],
  "a Python list": ["[get_stock(", 'sku="A")]'],
};

export const ORDINARY = [
  "The function prints a comment by default, so a < b and [1] both hold.",
  "Qwen wraps each call in <tool_call> tags, and the server removes them.",
  'The marker "[TOOL_CALLS]" comes first, then **<tool_call>**, then <tool_call></tool_call> again.',
  "I changed client/default_api.py and default_api.go to add the route.",
  "Use `<function=name>` for that.",
  "Like this:\n\n```python\nimport functools\nprint(rows[0])\n```\n\nThat is all.",
  "```html\n<table><tr><td>1</td></tr></table>\n```",
  '{"name": "Ada", "role": "get_stock", "since": 1843, "tags": ["a", "b", "c"], "note": "none so far"}',
  '[{"city": "Oslo", "rank": 1}, {"city": "Bergen", "rank": 2}, {"city": "Bodø", "rank": 3}]',
  '{"steps": [{"tool": "get_stock", "args": {"sku": "A"}}]}',
  "get_stock is the tool that I would use for this.",
];
