// Written by `hilo connect opencode`. It passes the events of OpenCode 1 and 2 to hilo-hook, and never fails a turn.
import { execFile } from "node:child_process";

const COMMAND = ["hilo-hook", "EVENT"];

const hook = (event, session, fields) =>
  new Promise((resolve) => {
    const [program, ...words] = COMMAND.map((word) => (word === "EVENT" ? event : word));
    const child = execFile(program, words, { timeout: 5000 }, (error, text) => resolve(error ? "" : text.trim()));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id: session.id, cwd: session.folder, ...fields }));
  }).catch(() => "");

// An error in a plugin would end the turn.
const safely =
  (handler) =>
  async (...given) => {
    try {
      await handler(...given);
    } catch {}
  };

// What both versions share. `describe` asks OpenCode about a session, and `resumed` is the source of one that goes on.
function memory(describe, resumed) {
  const sessions = new Map();

  // The system prompt is built anew for each request. The same text each time keeps the provider's cache warm.
  const context = (session) => (session.context ??= hook("session-start", session, { source: session.source }));

  // Sessions that no prompt of the owner's has opened, such as a subagent's, get nothing.
  const opened =
    (handler) =>
    async (id, ...given) =>
      sessions.has(id) ? handler(sessions.get(id), ...given) : "";

  return {
    async recall(id, prompt) {
      if (!sessions.has(id)) {
        const { parentID, directory, location, tokens } = await describe(id);
        if (parentID) return "";
        sessions.set(id, { id, folder: location?.directory ?? directory, source: tokens?.output ? resumed : "startup" });
      }
      await context(sessions.get(id));
      return hook("prompt", sessions.get(id), { prompt });
    },
    context: opened(context),
    hint: opened((session, command, error) => hook("tool-failure", session, { tool_input: { command }, error })),
    compact: opened((session) => {
      Object.assign(session, { context: undefined, source: "compact" });
      return hook("pre-compact", session);
    }),
    capture: opened((session) => hook("session-end", session)),
  };
}

async function version1({ client }) {
  const hilo = memory(async (id) => (await client.session.get({ path: { id } })).data, "resume");
  return {
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = typed.length && (await hilo.recall(sessionID, typed.map((part) => part.text).join("\n")));
      // Parts are ordered by id.
      const id = `${parts.at(-1).id}hilo`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    }),
    "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
      const text = !system[0]?.startsWith("You are a title generator") && (await hilo.context(sessionID));
      if (text) system.push(text);
    }),
    "tool.execute.after": safely(async ({ tool, sessionID, args }, result) => {
      const text = tool === "bash" && result.metadata?.exit && (await hilo.hint(sessionID, args.command, result.output));
      if (text) result.output += `\n${text}`;
    }),
    "experimental.session.compacting": safely(({ sessionID }) => hilo.compact(sessionID)),
    event: safely(({ event }) => event.type === "session.idle" && hilo.capture(event.properties.sessionID)),
  };
}

async function version2(api) {
  // Version 1 calls this too.
  if (!api.session?.hook) return;
  // What is added to a request is not stored, so a resumed session has lost its recall as if it had been compacted.
  const hilo = memory((sessionID) => api.session.get({ sessionID }), "compact");
  const recalled = new Map();

  const onPrompt = async ({ sessionID, messageID, prompt }) => {
    const text = await hilo.recall(sessionID, prompt.text);
    if (text) recalled.set(messageID, text);
  };
  const onRequest = async ({ sessionID, system, messages }) => {
    const text = await hilo.context(sessionID);
    if (text) system.push({ type: "text", text });
    for (const { id, content } of messages) {
      if (recalled.has(id)) content.push({ type: "text", text: recalled.get(id) });
    }
  };
  const afterTool = async (call) => {
    const { exit, output } = (call.tool === "shell" && call.result?.output) || {};
    const text = exit && (await hilo.hint(call.sessionID, call.input.command, output));
    if (text) call.result = { ...call.result, content: [...call.result.content, { type: "text", text }] };
  };
  const captureAfterTurns = async (signal) => {
    for await (const { type, data } of api.event.subscribe({ signal })) {
      if (/^session\.execution\.(?!started)/.test(type)) hilo.capture(data.sessionID);
    }
  };

  await api.session.hook("prompt", safely(onPrompt));
  await api.session.hook("context", safely(onRequest));
  await api.session.hook("compaction", safely(({ sessionID }) => hilo.compact(sessionID)));
  await api.tool.hook("execute.after", safely(afterTool));
  const unloaded = new AbortController();
  safely(captureAfterTurns)(unloaded.signal);
  return () => unloaded.abort();
}

export default { id: "hilo", server: version1, setup: version2 };
