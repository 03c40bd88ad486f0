// One chat, with a turn for each argument after the first. It prints each answer.
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const [how, ...turns] = process.argv.slice(2);
const weather = tool({ inputSchema: z.object({}), execute: async () => "Drizzle." });
const messages = [];
for (const content of turns) {
  messages.push({ role: "user", content });
  const call = { model: openai("default"), messages, tools: { weather }, stopWhen: stepCountIs(3) };
  const result = how === "streamed" ? streamText(call) : await generateText(call);
  console.log(await result.text);
  messages.push(...(await result.response).messages);
}
