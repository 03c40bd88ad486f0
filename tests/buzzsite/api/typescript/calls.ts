// Compiled against types made from the schema, and never run.
import createClient from "openapi-fetch";
import type { components, paths } from "./buzzsite.js";

type Schemas = components["schemas"];
const api = createClient<paths>({ baseUrl: "http://127.0.0.1:8000" });
const params = { query: { user_id: "alice" } };

export async function rightCalls(id: string) {
  const found = await api.POST("/api/v1/memories/search/", { params, body: { query: "tea" } });
  const best: Schemas["FoundMemory"] | undefined = found.data?.results[0];
  const memory: Schemas["Memory"] | undefined = best;
  const field: string | null | undefined = found.error?.error.field;

  const body = { text: "I like tea.", metadata: { cups: 2 }, expires_at: null };
  const saved = await api.POST("/api/v1/memories/", { body: { ...body, kind: memory?.kind } });
  const before: string | undefined = saved.data?.replaced?.text;
  await api.POST("/api/v1/memories/batch/", { body: { memories: [body] } });
  await api.GET("/api/v1/memories/", { params: { query: { topics: ["a", "b"] } } });
  await api.PATCH("/api/v1/memories/{id}/", { params: { path: { id } }, body: { pinned: true } });

  const session = { params: { path: { id } } };
  const messages: Schemas["MessageBodyRequest"][] = [
    { role: "user", content: "Hello." },
    { role: "user", content: [{ type: "text", text: "Hello." }] },
  ];
  await api.POST("/api/v1/sessions/{id}/messages/", { ...session, body: { messages } });
  const context = await api.POST("/api/v1/sessions/{id}/context/", { ...session, body: {} });
  return [field, before, context.data?.system.length];
}

export async function wrongCalls(memory: Schemas["SavedMemory"]) {
  // @ts-expect-error A search needs a query.
  await api.POST("/api/v1/memories/search/", { body: { limit: 3 } });
  // @ts-expect-error There is no such kind.
  await api.POST("/api/v1/memories/", { body: { text: "Tea.", kind: "rumour" } });
  // @ts-expect-error A key may be null.
  memory.key.length;
  // @ts-expect-error A new memory replaced nothing.
  memory.replaced.text;
  // @ts-expect-error There is no such state.
  memory.state === "deleted";
}
