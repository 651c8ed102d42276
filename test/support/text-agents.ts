import type { Turn } from "../../src/core/exchange.ts";
import { assistant, system, user } from "./conversation.ts";

// The forms in which frameworks send calls written as text. The prompts are cut down to what marks each protocol.

const SCHEMA = '{"properties": {"city": {"type": "string"}}, "required": ["city"], "type": "object"}';
const FORMAT =
  "Thought: …\nAction: the action, one of [get_weather, send_email]\nAction Input: JSON\nObservation: the result";
const ACTION = 'Thought: I need it.\nAction: get_weather\nAction Input: {"city": "Oslo"}';
const QUESTION = "What is the weather in Oslo?";

export const CODE_PROMPT = system(`Write Python between '<code>' and '</code>'. For example:
<code>
final_answer(web_search("age"))
</code>
Your tools:
<code>
def get_weather(city: string) -> object:
    """The weather in a city.
    """

def send_email(to: string, body: string) -> string:
    """Sends a mail.
    """

def final_answer(answer: any) -> any:
    """Ends the task.
    """
</code>`);

export const REACT_PROMPT = system(
  `> Tool Name: get_weather\nTool Description: The weather.\nTool Args: ${SCHEMA}\n\n> Tool Name: send_email\nTool Description: Sends a mail.\nTool Args: {}\n\n${FORMAT}\nAnswer: your answer`,
);

export const XML_PROMPT = system(
  "## get_weather\n<get_weather>\n<city>Name</city>\n</get_weather>\n\n## send_email\n<send_email>\n<body>Text</body>\n</send_email>\n\n## attempt_completion\n<attempt_completion>\n<result>Text</result>\n</attempt_completion>",
);

interface TextAgent {
  /** The question, one call of `get_weather`, and its result. */
  turns(result: string): Turn[];
  answer(text: string): string;
  /** The answer as the framework would take it out of a reply. */
  parse(reply: string): string | undefined;
}

const react = (word: string): Omit<TextAgent, "turns"> => ({
  answer: (text) => `Thought: I know.\n${word}: ${text}`,
  parse: (reply) => reply.split(`\n${word}: `)[1],
});

export const TEXT_AGENTS: Record<string, TextAgent> = {
  LlamaIndex: {
    turns: (result) => [
      REACT_PROMPT,
      user(QUESTION),
      assistant(ACTION.replaceAll('"', "'")),
      user(`Observation: ${result}`),
    ],
    ...react("Answer"),
  },
  LangChain: {
    turns: (result) => [
      user(
        `Question: the input\n${FORMAT}\nFinal Answer: yours\n\nQuestion: ${QUESTION}\n${ACTION}\nObservation: ${result}\nThought: `,
      ),
    ],
    ...react("Final Answer"),
  },
  "LangChain's structured chat": {
    turns: (result) => [
      system(
        'Valid "action" values: "Final Answer" or get_weather, send_email\n{"action": …, "action_input": …}\nObservation: the result',
      ),
      user(
        `${QUESTION}\n\nAction:\n\`\`\`\n{\n  "action": "get_weather",\n  "action_input": {"city": "Oslo"}\n}\n\`\`\`\nObservation: ${result}\nThought: \n (reminder)`,
      ),
    ],
    answer: (text) => `Action:\n\`\`\`\n${JSON.stringify({ action: "Final Answer", action_input: text })}\n\`\`\``,
    parse: (reply) => JSON.parse(reply.split("```")[1] ?? "").action_input,
  },
  CrewAI: {
    turns: (result) => [
      system(
        `Tool Name: get_weather\nTool Arguments: ${SCHEMA}\nTool Name: send_email\n${FORMAT}\nFinal Answer: yours`,
      ),
      user(`Current Task: ${QUESTION}\n\nThought:`),
      assistant(`${ACTION}\nObservation: ${result}`),
      user("Analyze the tool result."),
    ],
    ...react("Final Answer"),
  },
  smolagents: {
    turns: (result) => [
      CODE_PROMPT,
      user(`New task:\n${QUESTION}`),
      assistant(`Thought: go\n<code>\nr = get_weather("Oslo")\nprint(r)\n</code>\nCalling tools:\n[{'id': 'call_1'}]`),
      user(`Observation:\nExecution logs:\n${result}\nLast output from code snippet:\nNone`),
    ],
    answer: (text) => `Thought: I know.\n<code>\nfinal_answer(${JSON.stringify(text)})\n`,
    parse: (reply) =>
      /<code>\nfinal_answer\((.*)\)\n/
        .exec(reply)?.[1]
        ?.split(" + ")
        .map((part) => JSON.parse(part))
        .join(""),
  },
  Cline: {
    turns: (result) => [
      XML_PROMPT,
      user(`<task>${QUESTION}</task>`),
      assistant("<thinking>Use <send_email>? No.</thinking>\n<get_weather>\n<city>Oslo</city>\n</get_weather>"),
      user(`[get_weather for 'Oslo'] Result:\n${result}\n<environment_details>\nACT MODE\n</environment_details>`),
    ],
    answer: (text) => `<attempt_completion>\n<result>\n${text}\n</result>\n</attempt_completion>`,
    parse: (reply) => /<result>([^<]*)<\/result>\n<\/attempt_completion>$/.exec(reply)?.[1]?.trim(),
  },
  Hermes: {
    turns: (result) => [
      system(
        `Tools are in <tools></tools> tags:\n<tools>\n{"function": {"name": "get_weather"}}\n{"function": {"name": "send_email"}}\n</tools>\nCall within <tool_call></tool_call>.`,
      ),
      user(QUESTION),
      assistant('<tool_call>\n{"name": "get_weather", "arguments": {"city": "Oslo"}}\n</tool_call>'),
      user(`<tool_response>\n${result}\n</tool_response>`),
    ],
    answer: (text) => text,
    parse: (reply) => reply,
  },
};
