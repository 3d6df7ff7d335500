// Passes OpenClaw's tool calls to `aerie hook`, which judges them. `aerie connect openclaw` installs this file.
import { execFile } from "node:child_process";

/**
 * The part of OpenClaw's plugin interface that is used here.
 * @typedef {{agentId?: string, sessionKey?: string, sessionId?: string, runId?: string, trigger?: string}} Context
 * @typedef {{toolName: string, params: Record<string, unknown>}} ToolCall
 * @typedef {{block: true, blockReason: string} | {prependContext: string} | undefined} Answer
 * @typedef {{getSessionEntry: (of: {agentId: string, sessionKey?: string}) => {sessionStartedAt?: number} | undefined}} Sessions
 * @typedef {object} Api
 * @property {unknown} config
 * @property {{hook?: string[]}} [pluginConfig]
 * @property {{agent: {resolveAgentWorkspaceDir: (config: unknown, agentId: string) => string, session: Sessions}}} runtime
 * @property {(event: string, handler: (event: ToolCall, context: Context) => Promise<Answer>, options: {timeoutMs: number}) => void} on
 */

// The hook answers within 25 seconds.
const timeoutMs = 40_000;

/**
 * What started each run that is under way. A tool's call does not say.
 * @type {Map<string | undefined, string | undefined>}
 */
const triggers = new Map();

/**
 * Tells apart the conversations of one session. A reset, as by /new, keeps the session's ID and notes a new start.
 * @param {Api} api
 * @param {string} agentId
 * @param {Context} context
 * @returns {string | undefined}
 */
function conversation(api, agentId, { sessionKey, sessionId }) {
  try {
    return api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.sessionStartedAt?.toString() ?? sessionId;
  } catch {
    return sessionId; // An older OpenClaw lacks that function, and no call may be blocked for want of it.
  }
}

/**
 * Runs the hook, and resolves to its output. It rejects with the hook's reason unless that exits with 0.
 * @param {Api} api
 * @param {string} event
 * @param {Context} context
 * @param {ToolCall} [call]
 * @returns {Promise<string>}
 */
function ask(api, event, context, call) {
  return new Promise((resolve, reject) => {
    const [program = "aerie", ...args] = api.pluginConfig?.hook ?? ["aerie", "hook", "--agent", "openclaw"];
    const agent = context.agentId ?? "main";
    const payload = JSON.stringify({
      hook_event_name: event,
      tool_name: call?.toolName,
      tool_input: call?.params,
      session_id: context.sessionKey,
      instance_id: conversation(api, agent, context),
      cwd: api.runtime.agent.resolveAgentWorkspaceDir(api.config, agent),
      profile: agent,
      trigger: triggers.get(context.runId),
    });
    const hook = execFile(program, args, { timeout: timeoutMs - 5000 }, (error, output, reason) => {
      if (error) {
        reject(new Error(reason.trim() || `Blocked, since Aerie's hook failed. Tell the owner: ${error.message}`));
      } else {
        resolve(output);
      }
    });
    // A hook that ends before it has read the call is reported above.
    hook.stdin?.on("error", () => {}).end(payload);
  });
}

export default {
  id: "aerie",
  name: "Aerie",
  /** @param {Api} api */
  register(api) {
    api.on(
      "before_tool_call",
      (call, context) =>
        ask(api, "before_tool_call", context, call).then(
          () => undefined,
          (/** @type {Error} */ error) => ({ block: true, blockReason: error.message }),
        ),
      { timeoutMs },
    );
    api.on(
      "before_prompt_build",
      (_, context) => {
        triggers.set(context.runId, context.trigger);
        return ask(api, "before_prompt_build", context).then(
          (news) => (news ? { prependContext: news } : undefined),
          () => undefined, // A turn goes on without its news.
        );
      },
      { timeoutMs },
    );
    api.on(
      "agent_end",
      (_, context) => {
        triggers.delete(context.runId);
        return ask(api, "agent_end", context).then(
          () => undefined,
          () => undefined,
        );
      },
      { timeoutMs },
    );
  },
};
