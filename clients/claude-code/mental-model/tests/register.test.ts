import { expect, type Plugin, test } from 'claude-code/testing'

/** Adds the noun of the mod that this one depends on. Each test answers its calls. */
const LINK: Plugin = {
  name: 'syk',
  register(on) {
    on('engine.create', async (_$, e, next) => {
      const built = await next(e)
      const unanswered = async () => null
      return { ...built, syk: { call: unanswered, claim: unanswered } }
    })
  },
}

test(
  "the service's text rides beside the user's messages alone",
  { plugins: [LINK] },
  async ($, on) => {
    on('syk.call', () => ({ value: 'the note' }))
    on('prompt.submit', (_$, e) => ({ text: e.text, context: e.context }))

    const typed = await $.prompt.submit({
      text: 'hello',
      wait: false,
      origin: { kind: 'composer' },
    })
    const notice = await $.prompt.submit({
      text: 'done',
      wait: false,
      origin: { kind: 'task-notification' },
    })

    expect(typed.context).toEqual(['the note'])
    expect(notice.context).toBeUndefined()
  },
)

test("only the main agent's writes are nudged", { plugins: [LINK] }, async ($, on) => {
  on('syk.call', () => ({ value: 'the nudge' }))
  on('tool.call', (_$, e) =>
    e.tool === 'Read' ? { result: 'read', isReadOnly: true } : { result: 'written' },
  )
  const write = { tool: 'Write', file_path: 'a', content: '' } as const

  expect((await $.tool.call(write)).context).toEqual(['the nudge'])
  expect((await $.tool.call({ ...write, agentId: 'subagent' })).context).toBeUndefined()
  expect((await $.tool.call({ tool: 'Read', file_path: 'a' })).context).toBeUndefined()
})

test('the service answers the note tool', { plugins: [LINK] }, async ($, on) => {
  on('syk.claim', (_$, e) => ({ value: { result: `saved ${e.arguments.want}` } }))

  const answer = await $.tool.call({
    tool: 'mcp__mental-model__note',
    want: 'a total',
    in_their_head: 'little',
  })

  expect(answer.result).toBe('saved a total')
})
