// An agent on AWS's SDK with its defaults. Its one tool fetches SALES_URL, or else gives what SALES holds.
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";

const { ENDPOINT, MODEL, SALES, SALES_URL } = process.env;
const client = new BedrockRuntimeClient({ endpoint: ENDPOINT });
const toolConfig = { tools: [{ toolSpec: { name: "get_sales", inputSchema: { json: { type: "object" } } } }] };
const messages = [{ role: "user", content: [{ text: "How were sales last week?" }] }];

const { message } = (await client.send(new ConverseCommand({ modelId: MODEL, messages, toolConfig }))).output;
const text = SALES ?? (await (await fetch(SALES_URL)).text());
const toolResult = { toolUseId: message.content[0].toolUse.toolUseId, content: [{ text }] };
messages.push(message, { role: "user", content: [{ toolResult }] });

const { stream } = await client.send(new ConverseStreamCommand({ modelId: MODEL, messages, toolConfig }));
for await (const event of stream) process.stdout.write(event.contentBlockDelta?.delta.text ?? "");
