import type { ChildPiece, On } from 'claude-code'
import { type Engine, expect, mock, test } from 'claude-code/testing'

type Sent = { id?: number; method?: string; params?: unknown; result?: unknown }

const BAND = {
  plugin: 'syk',
  surface: 'terminal',
  component: 'AbovePrompt',
  props: {
    hasSurvey: false,
    isCollapsed: false,
    isWorking: false,
    maxRows: 7,
    bodyColumns: 75,
    scroll: { offset: 0, bodyRows: 6 },
    view: {},
  },
} as const

const DO_IT = { do: 'do-it', entry: 1 }
const CLOSE = { do: 'close-entry', entry: 1 }
const LINES = [
  {
    spans: [{ text: 'Back off on 429', style: 'plain' }],
    buttons: [{ label: 'Do it', hotkey: null, hint: null, style: 'boxed', action: DO_IT }],
  },
]

/** Stands where the service's process would, answering each method from `results`. */
async function start($: Engine, on: On, results: Record<string, unknown>) {
  const clock = mock.clock(on)
  const sent: Sent[] = []
  const logged: string[] = []
  const unread: ChildPiece[] = []
  let onOutput = () => {}
  const emit = (piece: ChildPiece) => {
    unread.push(piece)
    onOutput()
  }
  const say = (message: object) => emit({ stream: 'stdout', text: `${JSON.stringify(message)}\n` })

  on('session.start', (_$, e) => ({ cwd: e.cwd }))
  on('session.id', () => ({ value: 'one' }))
  on('session.root', () => ({ value: '/app' }))
  on('session.info', () => ({ value: { transcriptPath: '/one.jsonl' } }))
  on('ui.log', (_$, e) => ({ value: void logged.push(e.text) }))
  on('process.open', () => ({ value: {} }))
  on('process.signal', () => ({ value: emit({ exit: { code: null, signal: 'SIGKILL' } }) }))
  on('process.send', (_$, e) => {
    const message: Sent = JSON.parse(e.text)
    sent.push(message)
    const isHandshake = message.id === 1 && message.method === 'initialize'
    const result = isHandshake ? {} : results[message.method ?? '']
    if (message.id && result !== undefined) say({ id: message.id, result })
    return { value: undefined }
  })
  on('process.read', async () => {
    if (unread.length === 0) {
      await new Promise<void>(resolve => {
        onOutput = resolve
      })
    }
    return { value: unread.shift() as ChildPiece }
  })
  await $.session.start({ cwd: '/app', surface: 'terminal', isInteractive: true })
  await clock.settle()
  return { clock, sent, logged, say }
}

test('the band is the lines that the service gives, except during a survey', async ($, on) => {
  on('ui.render', ($, e) => $.ui.resolve(e).Box({}))
  const { sent } = await start($, on, { band: LINES })

  const band = await $.ui.mount(BAND)
  expect(await band.find({ text: 'Back off on 429' })).toBeDefined()
  expect(sent.at(-1)?.params).toEqual({ rows: 7, columns: 75 })

  await band.redraw({ ...BAND.props, hasSurvey: true })
  expect(await band.find({ text: 'Back off on 429' })).toBeUndefined()
})

for (const taker of ['submit', 'fill', 'copy', 'none']) {
  test(`Do it falls back as far as: ${taker}`, async ($, on) => {
    const tried: string[] = []
    const takes = (way: string) => tried.push(way) > 0 && way === taker
    on('prompt.submit', (_$, e) => (takes('submit') ? { text: e.text } : { drop: 'refused' }))
    on('prompt.read', () => ({ value: { text: '', cursor: 0 } }))
    on('prompt.fill', () => ({ isFilled: takes('fill') }))
    on('ui.copy', () => ({
      value: takes('copy') ? { isCopied: true } : { isCopied: false, reason: 'no-surface' },
    }))
    on('ui.toast', () => ({ value: undefined }))
    on('ui.close', () => ({ value: undefined }))
    const { sent } = await start($, on, {
      band: LINES,
      press: { kind: 'submit', text: 'Do it', done: CLOSE },
    })

    await (await $.ui.mount(BAND)).press({ key: 'do-it:1' })

    expect(tried.at(-1)).toBe(taker === 'none' ? 'copy' : taker)
    const presses = sent.filter(({ method }) => method === 'press').map(({ params }) => params)
    expect(presses).toEqual(taker === 'none' ? [DO_IT] : [DO_IT, CLOSE])
  })
}

test('a question that the host will not send is answered with the cause', async ($, on) => {
  on('model.complete', () => ({ deny: 'no such row' }))
  const { clock, sent, say } = await start($, on, {})

  say({
    id: 9,
    method: 'ask',
    params: { prompt: 'Why?', upTo: 'gone', maxTokens: null, timeoutMs: 5 },
  })
  await clock.settle()

  expect(sent.at(-1)).toMatchObject({ id: 9, result: { kind: 'unsent' } })
})

test('a hung service holds one tool for a second, and is then replaced', async ($, on) => {
  on('tool.call', () => ({ result: 'ran' }))
  const { clock, sent, logged } = await start($, on, {})

  const held = $.tool.call({ tool: 'Read', file_path: 'a' })
  await clock.settle()
  await clock.advance(1_000)
  expect((await held).result).toBe('ran')
  expect((await $.tool.call({ tool: 'Read', file_path: 'b' })).result).toBe('ran')

  await clock.advance(10_000)
  expect(logged).toEqual(['the service stopped answering. It is being restarted.'])
  expect(sent.slice(-2).map(({ method }) => method)).toEqual(['initialize', 'open'])
})
