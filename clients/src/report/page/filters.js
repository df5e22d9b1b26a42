// Without this script the page shows everything, and hides the filters.

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'))
const tally = /** @type {HTMLOutputElement} */ (form.querySelector('output'))
const noMatch = /** @type {HTMLElement} */ (document.getElementById('no-match'))

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)])
}

const notes = all('.note')
const groups = all('.group')
const items = all('.note, .session').map(element => ({
  element,
  text: element.textContent.toLowerCase(),
}))

function applyFilters() {
  const { search, ...choices } = /** @type {Record<string, string>} */ (
    Object.fromEntries(new FormData(form))
  )
  const words = (search ?? '').toLowerCase().split(/\s+/)
  const chosen = Object.entries(choices).filter(([, value]) => value !== '')
  for (const { element, text } of items) {
    // A session has no state of its own, so that choice lets it through.
    const fits = chosen.every(([name, value]) => (element.dataset[name] ?? value) === value)
    element.hidden = !(fits && words.every(word => text.includes(word)))
  }
  for (const group of groups) {
    group.hidden = group.querySelector(':is(.note, .session):not([hidden])') === null
  }
  const shown = notes.filter(note => !note.hidden).length
  tally.value = shown === notes.length ? '' : `${String(shown)} of ${String(notes.length)}`
  noMatch.hidden = shown > 0 || notes.length === 0
}

form.addEventListener('input', applyFilters)
form.addEventListener('submit', event => {
  event.preventDefault()
})
// A link must reach its target even when a filter hides it.
document.addEventListener('click', ({ target }) => {
  if (target instanceof HTMLAnchorElement && document.querySelector(`${target.hash}[hidden]`)) {
    form.reset()
    applyFilters()
  }
})
form.hidden = false
applyFilters()
