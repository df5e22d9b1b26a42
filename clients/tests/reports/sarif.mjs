// Validates the SARIF file named on the command line.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import Ajv from 'ajv'
import addFormats from 'ajv-formats'

const read = path => JSON.parse(readFileSync(path, 'utf8'))

// The schema's pattern for language tags is no valid Unicode expression.
const ajv = addFormats(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false }))
const validate = ajv.compile(read(process.env.SYK_TEST_SARIF_SCHEMA))

assert(validate(read(process.argv[2])), ajv.errorsText(validate.errors))
assert(!validate({ version: '2.1.0', runs: [{}] }), 'the schema lets a run with no tool through')
