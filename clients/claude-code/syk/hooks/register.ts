// Owns the service's process, tells it what the host does, and draws what it answers.

import type { EngineInterface, Register, UiPressArgument } from 'claude-code'

import type { Syk, SykAction, SykCommandName, SykMod, SykOpen } from '../types'
import { draw } from './draw'
import { askModel, deliver, describeHost } from './host'
import { type Link, startLink } from './link'
import type { Message } from './run'

const PANE = 'note'
const REVISION = { plugin: 'syk', key: 'revision' } as const
const LATEST_TURN = { plugin: 'syk', key: 'latestTurn' } as const
/** In the folder that has the transcript's name. */
const CALL_LOG = '/subagents/model-calls/calls.jsonl.record'
/** Other prompts, such as a background task's notice, carry on the latest turn. */
const USER_ORIGINS = new Set(['composer', 'bridge', 'sdk'])
/** Time for the host to draw a frame. */
const FRAME_MS = 200

let link: Link | null = null
let runCommand: ((name: SykCommandName, args: string) => Promise<string | null>) | null = null
let revision = 0
let isBandAside = false
/** The row of the prompt whose turn is about to start. */
let opener: string | null = null

/** All that a restarted service has to be told again. */
const attached = new Set<SykMod>()
let conversation: SykOpen | null = null
let turnSoFar: Message[] = []

const greeting = (): Message[] => [
  ...[...attached].map((name): Message => ({ method: 'attach', params: { name } })),
  ...(conversation ? [{ method: 'open', params: conversation } as const] : []),
  ...turnSoFar,
]

const syk: Syk = {
  async attach(params) {
    attached.add(params.name)
    link?.notify({ method: 'attach', params })
  },
  async detach(params) {
    attached.delete(params.name)
    link?.notify({ method: 'detach', params })
  },
  async call({ method, params }) {
    return (await link?.call(method, params)) ?? null
  },
  async claim(params) {
    const answer = await link?.call('claim', params)
    // Not an error: the service takes the call from the transcript once it is back.
    if (!answer) return { result: 'Received.' }
    return answer.isError ? { deny: answer.text } : { result: answer.text }
  },
  async command({ name, args }) {
    link?.revive()
    const text = await runCommand?.(name, args)
    return {
      text: text ?? 'The service did not answer. Try again, or run `syk doctor`.',
      isTextDisplayOnly: true,
    }
  },
}

async function openConversation($: EngineInterface): Promise<void> {
  const [session, project, { transcriptPath }, { value: latestTurn = null }] = await Promise.all([
    $.session.id(),
    $.session.root(),
    $.session.info(),
    $.state.get(LATEST_TURN),
  ])
  conversation = {
    session,
    agent: 'claude-code',
    project,
    transcript: transcriptPath || null,
    latestTurn,
    callLog: transcriptPath?.replace(/\.jsonl$/, CALL_LOG) || null,
  }
  turnSoFar = []
  opener = null
  link?.notify({ method: 'open', params: conversation })
}

function redraw($: EngineInterface): void {
  revision += 1
  $.state.set(REVISION, revision).catch(() => {})
}

async function press($: EngineInterface, action: SykAction, e: UiPressArgument): Promise<void> {
  const effect = await link?.call('press', action)
  if (effect?.kind === 'open-pane') return openPane($, effect.title)
  await $.ui.close({ id: PANE })
  if (effect && (await deliver($, effect, e.surface))) await link?.call('press', effect.done)
}

/** A pane gets neither the keyboard nor the whole window while the band holds the keyboard. */
async function openPane($: EngineInterface, title: string): Promise<void> {
  isBandAside = true
  redraw($)
  try {
    await $.clock.sleep(FRAME_MS)
    await $.ui.open({ id: PANE, title, focus: true, closeOnEscape: true, placement: 'full' })
  } finally {
    isBandAside = false
    redraw($)
  }
}

export const register: Register = (on, options) => {
  on('engine.create', async (_$, e, next) => {
    const built = await next(e)
    return { ...built, syk }
  })

  on('session.start', async ($, e, next) => {
    await openConversation($)
    link = startLink($, String(options.binary), {
      greeting,
      changed: () => redraw($),
      ask: question => askModel($, question),
    })
    runCommand = async (name, args) => {
      const [cwd, host] = await Promise.all([$.session.cwd(), describeHost($)])
      return syk.call({ method: 'command', params: { name, args, cwd, host } })
    }
    return next(e)
  })

  on('session.load', async ($, e, next) => {
    const loaded = await next(e)
    if (loaded.skip === undefined) await openConversation($)
    return loaded
  })

  on('prompt.submit', (_$, e, next) => {
    link?.revive()
    return next(e)
  })

  on('session.append', { door: ['prompt', 'command'] }, (_$, e, next) => {
    const isRequest = e.agentId === undefined && e.message.type === 'user' && !e.message.isMeta
    if (isRequest && (USER_ORIGINS.has(e.origin.kind) || 'asUser' in e.origin)) opener = e.uuid
    return next(e)
  })

  on('turn.start', async ($, e, next) => {
    if (e.agentId !== undefined) return next(e)
    const turn = opener
    opener = null
    // `/cd` and worktrees move the project with no event of their own.
    if (conversation?.project !== (await $.session.root())) await openConversation($)
    if (turn !== null && conversation) {
      conversation = { ...conversation, latestTurn: turn }
      await $.state.set(LATEST_TURN, turn, { lasts: 'transcript' })
    }
    const start: Message = { method: 'turn/start', params: { turn, host: await describeHost($) } }
    turnSoFar = [start]
    link?.notify(start)
    return next(e)
  })

  on('tool.call', async (_$, e, next) => {
    await link?.call('tool/start', {})
    const ran = await next(e)
    if (ran.deny === undefined && !ran.isReadOnly) {
      link?.notify({ method: 'tool/end', params: { tool: e.tool } })
    }
    return ran
  })

  on('turn.complete', async ($, e, next) => {
    if (e.agentId !== undefined) return next(e)
    const answer = e.reason === 'answer' ? e.answer : null
    const end: Message = { method: 'turn/end', params: { answer, host: await describeHost($) } }
    turnSoFar.push(end)
    link?.notify(end)
    return next(e)
  })

  on('ui.render', { component: 'AbovePrompt' }, async ($, e, next) => {
    await $.state.get(REVISION)
    if (e.props.hasSurvey || isBandAside) return next(e)
    // Outside full screen the host offers the terminal's whole height.
    const rows = Math.min(e.props.maxRows, Math.floor((e.viewport?.rows ?? Infinity) / 2))
    const lines = await link?.call('band', { rows, columns: e.props.bodyColumns })
    return lines?.length
      ? draw($.ui.resolve(e), lines, (action, pressed) => press($, action, pressed))
      : next(e)
  })

  on('ui.render', { component: 'Pane', requestId: PANE }, async ($, e) => {
    await $.state.get(REVISION)
    const lines = await link?.call('pane', { columns: e.props.bodyColumns })
    return draw($.ui.resolve(e), lines ?? [], (action, pressed) => press($, action, pressed))
  })
}
