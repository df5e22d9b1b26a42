// Offers the `note` tool, and carries the service's reminders to the main agent.

import type { PromptOrigin, Register } from 'claude-code'

import { SPEC } from './tool'

const MOD = { name: 'mental-model' } as const
const TOOL = 'mcp__mental-model__note'

const isFromUser = (origin: PromptOrigin): boolean =>
  origin.kind === 'composer' ||
  origin.kind === 'bridge' ||
  (origin.kind === 'plugin' && origin.asUser === true)

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    await $.syk.attach(MOD)
    await $.tool.register({ ...SPEC, isDeferred: false })
    return next(e)
  })

  on('session.end', { reason: 'unload' }, async ($, e, next) => {
    await $.syk.detach(MOD)
    return next(e)
  })

  on('prompt.submit', async ($, e, next) => {
    const text = isFromUser(e.origin)
      ? await $.syk.call({ method: 'intent/message', params: {} })
      : null
    return next(text === null ? e : { ...e, context: [...(e.context ?? []), text] })
  })

  on('tool.call', { tool: TOOL }, ($, e) =>
    $.syk.claim({ tool: TOOL, arguments: { ...e }, isSubagent: e.agentId !== undefined }),
  )

  on('tool.call', async ($, e, next) => {
    const ran = await next(e)
    if (e.agentId !== undefined || ran.deny !== undefined || ran.isError || ran.isReadOnly)
      return ran
    const params = { tool: e.tool, command: e.tool === 'Bash' ? e.command : null }
    const nudge = await $.syk.call({ method: 'intent/nudge', params })
    return nudge === null ? ran : { ...ran, context: [...(ran.context ?? []), nudge] }
  })
}
