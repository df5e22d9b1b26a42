export type LedgerEntry = {
  kind: 'assumption' | 'decision' | 'considered-not-done'
  text: string
  why?: string
  /** From 1. */
  turn: number
}

declare module 'claude-code' {
  interface PluginState {
    /** For other mods to read. Writing it changes nothing. */
    'assumption-ledger': {
      /** The latest turn's entries. */
      pending: LedgerEntry[]
      turn: number
      isOff: boolean
    }
  }
}
