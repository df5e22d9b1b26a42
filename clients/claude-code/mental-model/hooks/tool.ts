// Generated from syk's Rust by `SYK_UPDATE=1 cargo test generated`.
import type { ToolSpec } from 'claude-code'

export const SPEC: ToolSpec = {
  "description": "Record how you currently read the user. They see it beside their prompt and can correct you. Call it again whenever that reading shifts, before acting on it.",
  "inputSchema": {
    "properties": {
      "in_their_head": {
        "description": "What they know or believe so far, and what they lack.",
        "type": "string"
      },
      "want": {
        "description": "The result they are after, phrased as they would put it.",
        "type": "string"
      }
    },
    "required": [
      "want",
      "in_their_head"
    ],
    "type": "object"
  },
  "name": "note"
}
