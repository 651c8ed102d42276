import { asArray, asObject, isObject, type JsonObject } from "../../../core/index.ts";
import { decoded } from "../files/loose-json.ts";

interface SpanContent {
  messages?: unknown;
  output?: unknown;
  tools?: unknown;
  system?: unknown;
}

/** The ways to put a model call into a span's attributes. */
export const CONVENTIONS: ((attributes: JsonObject) => SpanContent)[] = [genAi, openInference, openLlmetry, aiSdk];

function genAi(attributes: JsonObject): SpanContent {
  const system = decoded(attributes["gen_ai.system_instructions"]);
  return {
    messages: decoded(attributes["gen_ai.input.messages"]),
    output: attributes["gen_ai.output.messages"],
    tools: decoded(attributes["gen_ai.tool.definitions"]),
    system: Array.isArray(system) ? system.map((part) => asObject(part).content ?? part) : system,
  };
}

function openInference(attributes: JsonObject): SpanContent {
  const messagesAt = (prefix: string): JsonObject[] =>
    listAt(attributes, prefix).map((each) => {
      const message = asObject(each.message);
      const { function_call_name: name, function_call_arguments_json: args } = message;
      const calls = entriesOf(message.tool_calls).map(({ tool_call }) => tool_call);
      const contents = entriesOf(message.contents).map(({ message_content }) => message_content);
      const content = contents.length > 0 ? contents : message.content;
      return chatMessage({ ...message, content }, name ? [{ name, args }] : calls);
    });
  const tools = listAt(attributes, "llm.tools.").map(openInferenceTool);
  return {
    messages: messagesAt("llm.input_messages."),
    output: messagesAt("llm.output_messages."),
    tools: tools.every((tool) => tool.name ?? tool.function) ? tools : undefined,
  };
}

/** The schema is the provider's own form of the tool, or only its parameters, and then the name may stand beside it. */
function openInferenceTool({ tool }: JsonObject): JsonObject {
  const { name, json_schema } = asObject(tool);
  const schema = asObject(decoded(json_schema));
  return (schema.name ?? schema.function)
    ? schema
    : { name, parameters: schema.type === "object" ? schema : undefined };
}

/** Before it took up the GenAI conventions. */
function openLlmetry(attributes: JsonObject): SpanContent {
  const messagesAt = (prefix: string, role: string): JsonObject[] =>
    listAt(attributes, prefix).map((message) => {
      const blocks = decoded(message.content);
      const hasBlocks = message.role !== "tool" && asArray(blocks).some((block) => asObject(block).type);
      const calls = message.function_call ? [message.function_call] : entriesOf(message.tool_calls);
      return chatMessage({ role, ...message, content: hasBlocks ? blocks : message.content }, calls);
    });
  return {
    messages: messagesAt("gen_ai.prompt.", "user"),
    output: messagesAt("gen_ai.completion.", "assistant").filter(({ role }) => role !== "thinking"),
    tools: listAt(attributes, "llm.request.functions.").map(({ parameters, input_schema, ...tool }) => ({
      ...tool,
      parameters: decoded(parameters ?? input_schema),
    })),
  };
}

function aiSdk(attributes: JsonObject): SpanContent {
  const text = attributes["ai.response.text"] ?? attributes["ai.response.object"];
  const calls = attributes["ai.response.toolCalls"];
  return {
    messages: decoded(attributes["ai.prompt.messages"]),
    output: calls ? { content: text, tool_calls: calls } : text && { role: "assistant", content: text },
    tools: attributes["ai.prompt.tools"],
  };
}

/** As LangChain's generic message, whose reader knows flat calls and the blocks of every provider. */
function chatMessage(message: JsonObject, calls: unknown[]): JsonObject {
  const role = message.tool_call_id ? "tool" : message.role === "model" ? "assistant" : message.role;
  return { ...message, type: "chat", role, content: message.content ?? "", tool_calls: calls };
}

/** The list that was flattened into attributes such as `PREFIX0.message.role`. */
function listAt(attributes: JsonObject, prefix: string): JsonObject[] {
  const root: JsonObject = Object.create(null);
  for (const [key, value] of Object.entries(attributes)) {
    if (!key.startsWith(prefix)) continue;
    const path = key.slice(prefix.length).split(".");
    const last = path.pop() ?? "";
    let parent = root;
    for (const name of path) {
      if (!isObject(parent[name])) parent[name] = Object.create(null);
      parent = asObject(parent[name]);
    }
    parent[last] = value;
  }
  return entriesOf(root);
}

function entriesOf(byIndex: unknown): JsonObject[] {
  return Object.entries(asObject(byIndex)).flatMap(([key, value]) => (/^\d+$/.test(key) ? [asObject(value)] : []));
}
