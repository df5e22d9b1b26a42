import { expect, type Plugin, test } from 'claude-code/testing'

/** Adds the noun of the mod that this one depends on. Each test answers its calls. */
const LINK: Plugin = {
  name: 'syk',
  register(on) {
    on('engine.create', async (_$, e, next) => {
      const built = await next(e)
      const unanswered = async () => null
      return { ...built, syk: { attach: unanswered, command: unanswered } }
    })
  },
}

test('it turns reviews on and forwards /syk', { plugins: [LINK] }, async ($, on) => {
  const attached: unknown[] = []
  on('session.start', (_$, e) => ({ cwd: e.cwd }))
  on('command.register', (_$, e) => ({ value: { command: e.name } }))
  on('syk.attach', (_$, e) => ({ value: void attached.push(e.name) }))
  on('syk.command', (_$, e) => ({
    value: { text: `${e.name} ${e.args}`, isTextDisplayOnly: true },
  }))

  await $.session.start({ cwd: '/app', surface: 'terminal', isInteractive: true })
  const answer = await $.command.run({ command: 'syk', args: 'off' })

  expect(attached).toEqual(['shouldnt-you-know'])
  expect(answer).toMatchObject({ text: 'syk off', isTextDisplayOnly: true })
})
