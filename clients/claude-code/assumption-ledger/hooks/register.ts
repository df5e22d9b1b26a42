// Offers the `register_assumption` tool and /assumptions, and shows other mods the turn's entries.

import type { EngineInterface, Register } from 'claude-code'

import type { LedgerEntry } from '../types'
import { SPEC } from './tool'

const MOD = { name: 'assumption-ledger' } as const
const TOOL = 'mcp__assumption-ledger__register_assumption'

async function publish($: EngineInterface): Promise<void> {
  const ledger = await $.syk.call({ method: 'ledger', params: {} })
  if (ledger === null) return
  const { entries, turn, isOff } = ledger
  const pending = entries.map(
    ({ why, ...entry }): LedgerEntry => ({ ...entry, ...(why ? { why } : {}), turn }),
  )
  await Promise.all([
    $.state.set({ plugin: 'assumption-ledger', key: 'pending' }, pending),
    $.state.set({ plugin: 'assumption-ledger', key: 'turn' }, turn),
    $.state.set({ plugin: 'assumption-ledger', key: 'isOff' }, isOff),
  ])
}

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    await $.syk.attach(MOD)
    await $.tool.register({ ...SPEC, isDeferred: false })
    await $.command.register({
      name: 'assumptions',
      description: 'What Claude assumed, decided and left undone in this session',
      argumentHint: '[write [path] | off | on]',
    })
    return next(e)
  })

  on('session.end', { reason: 'unload' }, async ($, e, next) => {
    await $.syk.detach(MOD)
    return next(e)
  })

  on('state.set', { plugin: 'syk', key: 'revision' }, async ($, e, next) => {
    const written = await next(e)
    await publish($)
    return written
  })

  // The host will not move a tool that it has listed behind tool search, but it will drop one.
  on('tool.offer', { tool: TOOL, for: 'list' }, async ($, e, next) => {
    const ledger = await $.syk.call({ method: 'ledger', params: {} })
    const offer = ledger?.isOff ? { isOffered: false } : await next(e)
    return { ...offer, breakPromptCache: true }
  })

  on('tool.call', { tool: TOOL }, ($, e) =>
    $.syk.claim({ tool: TOOL, arguments: { ...e }, isSubagent: e.agentId !== undefined }),
  )

  on('command.run', { command: 'assumptions' }, async ($, e) => {
    const answer = await $.syk.command({ name: 'assumptions', args: e.args })
    $.ui.invalidate('tool.offer')
    return answer
  })
}
