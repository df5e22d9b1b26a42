// One run of the service: JSON-RPC over its pipes, with a deadline on every call.

import type { Child, EngineInterface } from 'claude-code'

import type { SykAnswer, SykAsk, SykMethod, SykNotification, SykParams, SykVersion } from '../types'

const PROTOCOL: SykVersion = 1
const CALL_DEADLINE_MS = 1_000
/** A service that stays silent this long after a missed deadline is hung, not busy. */
const HANG_MS = 8_000

export type Message = {
  [M in SykMethod]: { method: M; params: SykParams<M> }
}[SykMethod]

export type Client = {
  /** What a new process must hear to catch up with the session. */
  greeting(): Message[]
  changed(): void
  ask(question: SykAsk): Promise<SykAnswer>
}

type Reply = { id: number; result?: unknown; error?: { message: string } }
type Incoming =
  (Reply & { method?: undefined }) | { id: number; method: 'ask'; params: SykAsk } | SykNotification

export type Run = {
  request(method: string, params: unknown): Promise<Reply | null>
  notify(message: Message): void
  /** Resolves to what the user should be told. */
  ended: Promise<string>
  hasAnswered(): boolean
}

export function converse(
  $: EngineInterface,
  token: Child,
  client: Client,
  tell: (notice: string) => void,
): Run {
  const awaited = new Map<number, (reply: Reply | null) => void>()
  let lastId = 0
  let hasAnswered = false
  let hasEnded = false
  /** Set while the service is late. Calls then go on without waiting for it. */
  let hangTimer: { cancel(): void } | null = null
  let cause: string | null = null

  const send = (message: object): void => {
    const text = `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`
    // A broken pipe shows up in `listen`.
    $.process.send({ token, text }).catch(() => {})
  }

  const stop = (why: string): void => {
    cause ??= why
    $.process.signal({ token, signal: 'SIGKILL' }).catch(() => {})
  }

  const suspect = (): void => {
    if (hangTimer) return
    hangTimer = $.clock.after(HANG_MS, () => stop('the service stopped answering'))
    // A healthy service answers this, whatever became of the late call.
    void request('initialize', { protocol: PROTOCOL })
  }

  const request = (method: string, params: unknown): Promise<Reply | null> => {
    if (hasEnded) return Promise.resolve(null)
    lastId += 1
    const id = lastId
    send({ id, method, params })
    if (hangTimer) return Promise.resolve(null)
    return new Promise(resolve => {
      const deadline = $.clock.after(CALL_DEADLINE_MS, () => {
        if (awaited.delete(id)) suspect()
        resolve(null)
      })
      awaited.set(id, reply => {
        deadline.cancel()
        resolve(reply)
      })
    })
  }

  const receive = (message: Incoming): void => {
    if (hangTimer) {
      hangTimer.cancel()
      hangTimer = null
      client.changed()
    }
    if (message.method === 'changed') client.changed()
    if (message.method === 'notice') tell(message.params.text)
    if (message.method === 'ask') {
      void client.ask(message.params).then(result => send({ id: message.id, result }))
    }
    if (message.method === undefined) {
      if (!hasAnswered && message.error) stop(message.error.message)
      hasAnswered ||= cause === null
      awaited.get(message.id)?.(cause === null ? message : null)
      awaited.delete(message.id)
    }
  }

  const listen = async (): Promise<string> => {
    let unread = ''
    try {
      for (;;) {
        const piece = await $.process.read({ token })
        if ('exit' in piece) break
        if (piece.stream !== 'stdout' || !('text' in piece)) continue
        const lines = (unread + piece.text).split('\n')
        unread = lines.pop() ?? ''
        for (const line of lines) receive(JSON.parse(line))
      }
    } catch {
      stop('the service did not speak the protocol')
    }
    hasEnded = true
    hangTimer?.cancel()
    for (const resolve of awaited.values()) resolve(null)
    const next = hasAnswered ? 'It is being restarted.' : 'Run `syk doctor`.'
    return `${cause ?? 'the service stopped'}. ${next}`
  }

  void request('initialize', { protocol: PROTOCOL })
  client.greeting().forEach(send)
  return { request, notify: send, ended: listen(), hasAnswered: () => hasAnswered }
}
