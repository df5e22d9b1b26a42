// What the service needs from the host: its circumstances, its model and its prompt box.

import type { EngineInterface, UiPressArgument } from 'claude-code'

import type { SykAnswer, SykAsk, SykEffect, SykHost } from '../types'

export async function describeHost($: EngineInterface): Promise<SykHost> {
  const [{ dataRules }, surfaces] = await Promise.all([$.session.info(), $.session.surfaces()])
  return { isAttended: surfaces.length > 0, dataRules: dataRules ? [...dataRules] : null }
}

export async function askModel($: EngineInterface, ask: SykAsk): Promise<SykAnswer> {
  const { prompt, upTo, maxTokens, timeoutMs } = ask
  const shared = { prompt, timeoutMs, ...(maxTokens === null ? {} : { maxTokens }) }
  try {
    const reply = await $.model.complete(
      upTo === null
        ? { ...shared, model: await $.session.model(), thinking: true }
        : { ...shared, from: { upTo } },
    )
    if (reply.isAnswered || reply.reason === 'empty-reply') {
      const text = reply.isAnswered ? reply.text : ''
      return { kind: 'text', text, model: reply.model ?? null, usage: reply.usage }
    }
    return reply.reason === 'api-error'
      ? { kind: 'api-error', status: reply.status, error: reply.error }
      : { kind: 'aborted' }
  } catch (error) {
    return { kind: 'unsent', cause: String(error) }
  }
}

/** Resolves to whether the text got anywhere. */
export async function deliver(
  $: EngineInterface,
  { kind, text }: Extract<SykEffect, { text: string }>,
  surface: UiPressArgument['surface'],
): Promise<boolean> {
  if (kind === 'submit') {
    const entered = await $.prompt.submit({ text, asUser: true }).catch(() => null)
    if (entered !== null && entered.drop === undefined) return true
  }
  return handOver($, text, surface)
}

/** Into the prompt box, after any draft, or else onto the clipboard. */
async function handOver(
  $: EngineInterface,
  text: string,
  surface: UiPressArgument['surface'],
): Promise<boolean> {
  const draft = await $.prompt.read()
  const addition = draft.text === '' ? text : `\n\n${text}`
  const filled = await $.prompt.fill({ text: addition, mode: 'append' }).catch(() => null)
  if (filled?.isFilled) return true
  const copied = await $.ui.copy({ text, surface }).catch(() => null)
  $.ui.toast(
    copied?.isCopied
      ? 'Copied. Paste it into the prompt.'
      : 'Neither the prompt box nor the clipboard would take it.',
  )
  return copied?.isCopied ?? false
}
