// What the page of `Fixture::varied` shows, and what its controls do.

import assert from 'node:assert/strict'
import { test } from 'node:test'

import { open } from './chromium.mjs'

test('outside text stays text, and nothing is requested', async () => {
  const { page, incidents } = await open()
  const hostile = page.locator('.note.stale')
  for (const part of ['.text', '.request', 'dd:not(.request)', '.lines']) {
    assert.match(await hostile.locator(part).first().textContent(), /<img src=x .*\{\{ 7 \* 7 \}\}/)
  }
  assert.equal(await page.locator("img, [onerror], a:not([href^='#'])").count(), 0)
  assert.deepEqual(incidents, [])
})

test("the policy stops a script that is not the page's own", async () => {
  const { page } = await open()
  await assert.rejects(page.addScriptTag({ content: "document.title = 'ran'" }))
  assert.notEqual(await page.title(), 'ran')
})

test('filters narrow the notes and the timeline', async () => {
  const { page, count } = await open()
  assert.equal(await count('.note'), 3)
  await page.getByLabel('Search').fill('CACHED_TOTAL prices')
  assert.deepEqual([await count('.note'), await count('h3')], [1, 1])
  assert.equal(await page.locator('output').textContent(), '1 of 3')
  await page.getByLabel('Search').fill('no such words')
  assert.equal(await count('#no-match'), 1)
  await page.getByLabel('Search').fill('')
  await page.getByLabel('Repository').selectOption('/not/here/uploader')
  assert.deepEqual([await count('.note'), await count('.session')], [1, 1])
})

test('a turn in the timeline leads to its note, even a filtered one', async () => {
  const { page, count } = await open()
  await page.getByLabel('Code').selectOption('gone')
  assert.equal(await count('.note'), 1)
  await page.locator('a.cell').first().click()
  assert.match(await page.locator('.note:target:visible').textContent(), /retryDepth/)
})

test('without scripts every note shows', async () => {
  const { count } = await open({ javaScriptEnabled: false })
  assert.deepEqual([await count('.note'), await count('form')], [3, 0])
})
