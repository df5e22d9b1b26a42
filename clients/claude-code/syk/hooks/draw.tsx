// Draws the service's lines. It has already wrapped them and decided what fits.

import type {
  Elements,
  RenderElement,
  RenderSurface,
  TextProps,
  UiPressArgument,
} from 'claude-code'

import type { SykAction, SykButton, SykLine, SykStyle } from '../types'

const STYLES: Record<SykStyle, TextProps> = {
  plain: {},
  strong: { bold: true },
  quiet: { dimColor: true },
  code: { color: 'permission', mono: true },
  attention: { color: 'warning', bold: true },
  failure: { color: 'error' },
  assumed: { color: 'suggestion', bold: true },
  decided: { color: 'success', bold: true },
}

const BUTTON_STYLES = {
  primary: { variant: 'primary', autoFocus: true },
  boxed: {},
  bare: { plain: true },
} as const

export function draw(
  { Box, Button, Text }: Elements[RenderSurface],
  lines: SykLine[],
  onPress: (action: SykAction, press: UiPressArgument) => Promise<void>,
): RenderElement {
  const button = ({ label, hotkey, hint, style, action }: SykButton): RenderElement => {
    const key = Object.values(action).join(':')
    return (
      <Box key={`${key}:box`}>
        <Button
          key={key}
          label={label}
          {...BUTTON_STYLES[style]}
          {...(hotkey === null ? {} : { hotkey })}
          onPress={press => onPress(action, press)}
        />
        {hint === null ? null : (
          <Box
            position="absolute"
            right={5}
            width={hint.length + 2}
            display="none"
            hover={{ display: 'flex' }}
          >
            <Text inverse>{` ${hint} `}</Text>
          </Box>
        )}
      </Box>
    )
  }

  const line = ({ spans, buttons }: SykLine): RenderElement => (
    <Box justifyContent="space-between">
      {spans.length === 0 ? null : (
        <Text wrap="truncate-end">
          {spans.map(({ text, style }) => (
            <Text {...STYLES[style]}>{text}</Text>
          ))}
        </Text>
      )}
      <Box flexShrink={0} columnGap={1}>
        {buttons.map(button)}
      </Box>
    </Box>
  )

  return <Box flexDirection="column">{lines.map(line)}</Box>
}
