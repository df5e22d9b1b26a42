export type SykMethod = keyof SykMethods
export type SykParams<M extends SykMethod> = SykMethods[M]['params']
export type SykResult<M extends SykMethod> = SykMethods[M]['result']

/** The link to the service. No call rejects, and none waits for more than a second. */
export type Syk = {
  /** Turns a mod on in the service, now and after each restart. */
  attach(mod: SykAttach): Promise<void>
  detach(mod: SykDetach): Promise<void>
  /** Resolves to null when the service is away. */
  call<M extends SykMethod>(call: { method: M; params: SykParams<M> }): Promise<SykResult<M> | null>
  /** Answers a call to one of the agent's tools. */
  claim(call: SykClaimCall): Promise<{ result: string } | { deny: string }>
  /** Answers a slash command with text that the agent never reads. */
  command(command: {
    name: SykCommandName
    args: string
  }): Promise<{ text: string; isTextDisplayOnly: true }>
}

declare module 'claude-code' {
  interface EngineInterface {
    syk: Syk
  }
  interface PluginState {
    syk: {
      /** Rises whenever the service may have something new to show. */
      revision: number
      /** Kept with the transcript, so that it follows a rewind, a branch and a resume. */
      latestTurn: string
    }
  }
}

// Generated from syk's Rust by `SYK_UPDATE=1 cargo test generated`.
export type SykVersion = 1;

export type SykMethods = {
  "initialize": { params: SykInitialize, result: SykWelcome },
  "attach": { params: SykAttach, result: null },
  "detach": { params: SykDetach, result: null },
  "open": { params: SykOpen, result: null },
  "turn/start": { params: SykTurnStart, result: null },
  "turn/end": { params: SykTurnEnd, result: null },
  "tool/start": { params: SykToolStart, result: null },
  "tool/end": { params: SykToolEnd, result: null },
  "claim": { params: SykClaimCall, result: SykToolResult },
  "intent/message": { params: SykIntentMessage, result: string },
  "intent/nudge": { params: SykIntentNudge, result: string | null },
  "ledger": { params: SykReadLedger, result: SykLedger },
  "command": { params: SykCommand, result: string },
  "band": { params: SykBand, result: Array<SykLine> },
  "pane": { params: SykPane, result: Array<SykLine> },
  "press": { params: SykAction, result: SykEffect | null },
};

export type SykAction = { "do": "put-in-prompt", note: number, } | { "do": "mark-sent", note: number, } | { "do": "dismiss-note", note: number, why: SykDismissal, } | { "do": "read-note" } | { "do": "hide-intent" } | { "do": "show-intent" } | { "do": "toggle-history" } | { "do": "update-intent" } | { "do": "remove-intent" } | { "do": "toggle-remove-all" } | { "do": "remove-all" } | { "do": "keep" } | { "do": "do-it", entry: number, } | { "do": "close-entry", entry: number, } | { "do": "dismiss-ledger" };

export type SykAnswer = { "kind": "text", text: string, model: string | null, usage: SykHostUsage, } | { "kind": "api-error", status: number | null, error: string, } | { "kind": "aborted" } | { "kind": "unsent", cause: string, };

export type SykAsk = { prompt: string,
/**
 * Send the conversation up to this row before the prompt. Null when the prompt stands alone.
 */
upTo: string | null,
/**
 * Null to keep the conversation's own limit.
 */
maxTokens: number | null, timeoutMs: number, };

/**
 * Turns on a mod's band and, for shouldnt-you-know, reviews.
 */
export type SykAttach = { name: SykMod, };

/**
 * The room that the attached mods share.
 */
export type SykBand = { rows: number, columns: number, };

export type SykButton = { label: string, hotkey: string | null,
/**
 * The button's name, where its label is only a symbol.
 */
hint: string | null, style: SykButtonStyle,
/**
 * What to send as `press`.
 */
action: SykAction, };

export type SykButtonStyle = "primary" | "boxed" | "bare";

/**
 * The agent's call to `note` or `register_assumption`.
 */
export type SykClaimCall = { tool: string, arguments: Record<string, unknown>, isSubagent: boolean, };

/**
 * A slash command. The reply is Markdown, for the user alone.
 */
export type SykCommand = { name: SykCommandName, args: string,
/**
 * The folder that a relative path starts from.
 */
cwd: string, host: SykHost, };

export type SykCommandName = "syk" | "assumptions";

export type SykDetach = { name: SykMod, };

export type SykDismissal = "unexplained" | "not-useful" | "intended";

/**
 * What only the host can do. Once it has, it sends `done` as a press.
 */
export type SykEffect = { "kind": "fill", text: string, done: SykAction, } | { "kind": "submit", text: string, done: SykAction, } | { "kind": "open-pane", title: string, };

/**
 * What the host says of itself. It can change between turns.
 */
export type SykHost = {
/**
 * Whether anyone would see a note.
 */
isAttended: boolean,
/**
 * The organisation's data rules. Null where they are not known.
 */
dataRules: Array<string> | null, };

/**
 * As the Messages API counts: `input_tokens` leaves out what was cached.
 */
export type SykHostUsage = { input_tokens: number, output_tokens: number, cache_read_input_tokens: number, cache_creation_input_tokens: number, };

export type SykInitialize = { protocol: number, };

/**
 * The user sent a message. The reply rides beside it.
 */
export type SykIntentMessage = Record<symbol, never>;

/**
 * The main agent's tool call succeeded and was not read-only. The reply rides on its result.
 */
export type SykIntentNudge = { tool: string,
/**
 * What a shell tool ran.
 */
command: string | null, };

export type SykLedger = { isOff: boolean,
/**
 * The latest turn's number, from 1.
 */
turn: number,
/**
 * The latest turn's entries.
 */
entries: Array<{ kind: 'assumption' | 'decision' | 'considered-not-done', text: string, why: string | null }>, };

/**
 * One row of the terminal: text from the left, buttons at the right. Buttons alone go at the left.
 */
export type SykLine = { spans: Array<SykSpan>, buttons: Array<SykButton>, };

export type SykMod = "shouldnt-you-know" | "mental-model" | "assumption-ledger";

/**
 * What the service tells the client unasked.
 */
export type SykNotification = { "method": "changed", "params": Record<symbol, never> } | { "method": "notice", "params": { text: string, } } | { "method": "reviewed", "params": { session: string, turn: number, outcome: string, note: string | null, reason: string, } };

/**
 * Names the conversation that later calls are about: at the start, and after a clear, resume,
 * branch or rewind.
 */
export type SykOpen = { session: string, agent: string | null, project: string, transcript: string | null,
/**
 * Later turns in the transcript were undone.
 */
latestTurn: string | null,
/**
 * Where Claude Code logs why each reply to `ask` stopped.
 */
callLog: string | null, };

/**
 * The room for the whole of a note.
 */
export type SykPane = { columns: number, };

export type SykReadLedger = Record<symbol, never>;

export type SykSpan = { text: string, style: SykStyle, };

export type SykStyle = "plain" | "strong" | "quiet" | "code" | "attention" | "failure" | "assumed" | "decided";

/**
 * For each tool call that was not read-only.
 */
export type SykToolEnd = { tool: string, };

export type SykToolResult = { text: string, isError: boolean, };

/**
 * Answered once the turn's first snapshot is taken, or has taken too long.
 */
export type SykToolStart = Record<symbol, never>;

export type SykTurnEnd = {
/**
 * The agent's closing message, which tells when the transcript is complete.
 */
answer: string | null, host: SykHost, };

export type SykTurnStart = {
/**
 * The id of the prompt's row in the transcript. Null when the latest turn goes on.
 */
turn: string | null, host: SykHost, };

export type SykWelcome = { protocol: number, version: string, };
