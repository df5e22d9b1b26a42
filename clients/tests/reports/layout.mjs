// What holds for any page with a note.

import assert from 'node:assert/strict'
import { test } from 'node:test'

import { open } from './chromium.mjs'

for (const colorScheme of ['light', 'dark']) {
  for (const width of [360, 1280]) {
    test(`it fits ${width} pixels in the ${colorScheme} theme`, async () => {
      const { page, incidents } = await open({ colorScheme, viewport: { width, height: 4000 } })
      const { scrollWidth, background } = await page.locator('html').evaluate(html => ({
        scrollWidth: html.scrollWidth,
        background: getComputedStyle(html).backgroundColor,
      }))
      assert.deepEqual(incidents, [])
      assert(scrollWidth <= width)
      assert.equal(Number(/\d+/.exec(background)[0]) < 128, colorScheme === 'dark')
      const card = page.locator('.note').first()
      const story = await card.locator('.story').boundingBox()
      const changes = await card.locator('.changes').boundingBox()
      assert.equal(changes.y === story.y, width === 1280, 'the diff is beside the note or under it')
    })
  }
}
