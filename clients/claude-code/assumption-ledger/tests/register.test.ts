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

const TOOL = 'mcp__assumption-ledger__register_assumption'

test('the tool is listed unless the ledger is off', { plugins: [LINK] }, async ($, on) => {
  const answers = [{ isOff: false }, { isOff: true }, null]
  on('syk.call', () => ({ value: answers.shift() }))
  on('tool.offer', () => ({ isOffered: true }))

  for (const isOffered of [true, false, true]) {
    expect(await $.tool.offer({ tool: TOOL, for: 'list' })).toMatchObject({ isOffered })
  }
})

test('the service answers the tool', { plugins: [LINK] }, async ($, on) => {
  on('syk.claim', (_$, e) => ({ value: { deny: `no kind ${e.arguments.kind}` } }))

  const answer = await $.tool.call({ tool: TOOL, kind: 'guess', text: 'Nothing' })

  expect(answer.deny).toBe('no kind guess')
})
