// Opens the page named on the command line in Chromium.

import { after } from 'node:test'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'

const address = pathToFileURL(process.argv[2]).href
const browser = await chromium.launch({ executablePath: process.env.SYK_TEST_CHROMIUM })
after(() => browser.close())

/** Opens the page, and collects whatever it should never do. */
export async function open(options = {}) {
  const page = await browser.newPage(options)
  const incidents = []
  page.on('request', request => request.url() === address || incidents.push(request.url()))
  page.on('console', message => incidents.push(message.text()))
  page.on('pageerror', error => incidents.push(error.message))
  page.on('dialog', dialog => {
    incidents.push(dialog.message())
    return dialog.dismiss()
  })
  await page.goto(address)
  return { page, incidents, count: selector => page.locator(`${selector}:visible`).count() }
}
