// Written by `hilo connect openclaw`. It passes OpenClaw's events to hilo-hook, and never fails a turn.
import { execFile } from "node:child_process";

export default {
  id: "hilo",
  name: "Hilo",
  register(api) {
    const started = new Map();

    const hook = (event, ctx, fields) =>
      new Promise((resolve) => {
        const [program, ...words] = api.pluginConfig.command.map((word) => (word === "EVENT" ? event : word));
        const child = execFile(program, words, { timeout: 5000 }, (error, text) => resolve(error ? "" : text.trim()));
        child.stdin.on("error", () => {});
        child.stdin.end(JSON.stringify({ session_id: ctx.sessionKey, cwd: ctx.workspaceDir, ...fields }));
      });

    api.on("before_prompt_build", async (event, ctx) => {
      // The system prompt is built anew for each turn. The same text each time keeps the provider's cache warm.
      if (started.get(ctx.sessionKey)?.id !== ctx.sessionId || !started.has(ctx.sessionKey)) {
        const source = event.messages?.length ? "resume" : "startup";
        started.set(ctx.sessionKey, { id: ctx.sessionId, text: await hook("session-start", ctx, { source }) });
      }
      const appendSystemContext = started.get(ctx.sessionKey).text;
      const prependContext = await hook("prompt", ctx, { prompt: event.currentUserMessage ?? event.prompt });
      return { appendSystemContext, prependContext };
    });
    api.on("before_compaction", async (_, ctx) => {
      started.delete(ctx.sessionKey);
      await hook("pre-compact", ctx);
    });
    api.on("agent_end", (_, ctx) => hook("session-end", ctx));
    api.on("session_end", (_, ctx) => void started.delete(ctx.sessionKey));
  },
};
