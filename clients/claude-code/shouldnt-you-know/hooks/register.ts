// Turns reviews and the note's band on in the service, and offers /syk.

import type { Register } from 'claude-code'

const MOD = { name: 'shouldnt-you-know' } as const

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    await $.syk.attach(MOD)
    await $.command.register({
      name: 'syk',
      description: "This session's notes, why the last turn got none, and the tokens spent",
      argumentHint: '[review [model] | off | on | allow | confine]',
    })
    return next(e)
  })

  on('session.end', { reason: 'unload' }, async ($, e, next) => {
    await $.syk.detach(MOD)
    return next(e)
  })

  on('command.run', { command: 'syk' }, ($, e) => $.syk.command({ name: 'syk', args: e.args }))
}
