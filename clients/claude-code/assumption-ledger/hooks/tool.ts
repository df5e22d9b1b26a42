// Generated from syk's Rust by `SYK_UPDATE=1 cargo test generated`.
import type { ToolSpec } from 'claude-code'

export const SPEC: ToolSpec = {
  "description": "Log one point for the user to read after your turn, at the moment it arises. 'considered-not-done' (the most useful): you saw a better or fuller fix and left it. 'assumption': you relied on something unverified. 'decision': you picked among real options. One sentence per call; leave out what goes without saying.",
  "inputSchema": {
    "properties": {
      "kind": {
        "enum": [
          "considered-not-done",
          "assumption",
          "decision"
        ],
        "type": "string"
      },
      "text": {
        "description": "The point, in a sentence.",
        "type": "string"
      },
      "why": {
        "description": "A short reason, if there is one.",
        "type": "string"
      }
    },
    "required": [
      "kind",
      "text"
    ],
    "type": "object"
  },
  "name": "register_assumption"
}
