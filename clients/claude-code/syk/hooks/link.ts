// Keeps the service running, and goes on without it when it will not.

import type { EngineInterface } from 'claude-code'

import type { SykMethod, SykParams, SykResult } from '../types'
import { type Client, converse, type Message, type Run } from './run'

/** Also outlasts the host's own exit, which stops the service first. */
const RESTART_PAUSE_MS = 1_500
const RESTARTS_IN_A_ROW = 3

export type Link = {
  /** Null when the service is away, late or in error. */
  call<M extends SykMethod>(method: M, params: SykParams<M>): Promise<SykResult<M> | null>
  /** Lost when the service is away. */
  notify(message: Message): void
  /** Gives a service that kept failing another try. */
  revive(): void
}

/** Call from `session.start`, the one hook that nothing interrupts. */
export function startLink($: EngineInterface, binary: string, client: Client): Link {
  const inSession = keepContext()
  const told = new Set<string>()
  let run: Promise<Run | null>
  let current: Run | null = null
  let wake: (() => void) | null = null

  const tell = (problem: string): void => {
    if (!told.has(problem)) $.ui.log(problem)
    told.add(problem)
  }

  const start = async (): Promise<Run | null> => {
    try {
      const { token } = await $.process.open({ argv: [binary, 'serve', '--stdio'] })
      current = converse($, token, client, tell)
      return current
    } catch {
      tell(
        `cannot start ${binary}, so its mods are idle. Install syk and run \`syk install claude-code\`.`,
      )
      return null
    }
  }

  const supervise = async (): Promise<void> => {
    for (let restarts = 0; ; restarts += 1) {
      const started = await run
      if (started) {
        const problem = await started.ended
        current = null
        client.changed()
        await $.clock.sleep(RESTART_PAUSE_MS)
        tell(problem)
      }
      if (!started?.hasAnswered() || restarts >= RESTARTS_IN_A_ROW) {
        await new Promise<void>(resolve => {
          wake = resolve
        })
        wake = null
        restarts = 0
      }
      run = start()
    }
  }

  run = start()
  // It rejects only when the mod unloads, which ends the process too.
  supervise().catch(() => {})

  return {
    async call<M extends SykMethod>(method: M, params: SykParams<M>) {
      const reply = await inSession(async () => (await run)?.request(method, params))
      if (reply?.error) tell(reply.error.message)
      return (reply?.result ?? null) as SykResult<M> | null
    },
    notify: message => {
      // A run that starts later hears it in the greeting.
      const addressed = current
      void inSession(() => addressed?.notify(message))
    },
    revive: () => wake?.(),
  }
}

/**
 * The host drops a call when the hook that led to it is interrupted or, like a stale drawing,
 * superseded. Work given to the returned function runs, in order, as part of the present hook.
 */
function keepContext(): <T>(work: () => T) => Promise<Awaited<T>> {
  const queue: (() => void)[] = []
  let wake = (): void => {}
  void (async () => {
    for (;;) {
      while (queue.length > 0) queue.shift()?.()
      await new Promise<void>(resolve => {
        wake = resolve
      })
    }
  })()
  return work =>
    new Promise(resolve => {
      queue.push(async () => resolve(await work()))
      wake()
    })
}
