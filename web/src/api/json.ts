declare global {
  interface JSON {
    rawJSON(source: string): unknown
  }
}

/** A number that a double would change, such as a 64-bit id or 1.10. It is written back as it was read. */
class ExactNumber {
  readonly source: string
  constructor(source: string) {
    this.source = source
  }
  toJSON() {
    return JSON.rawJSON(this.source)
  }
  toString() {
    return this.source
  }
}

/** Use this, never JSON.parse, on text from a user or an upstream. JSON.stringify gives the same digits back. */
export function parseJson(text: string): unknown {
  // A reviver is many times slower, and most answers of the API need none.
  const plain: unknown = JSON.parse(text)
  if (JSON.stringify(plain) === text.trim()) return plain
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source && context.source !== String(value)
      ? new ExactNumber(context.source)
      : value,
  )
}

const token = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g
const maxIndent = 40

/** Indents JSON text and changes nothing else, the order of members included. Other text gives undefined. */
export function indentJson(text: string): string | undefined {
  try {
    JSON.parse(text)
  } catch {
    return undefined
  }
  let depth = 0
  const line = (step: number) => '\n' + '  '.repeat(Math.min((depth += step), maxIndent))
  const pieces = Array.from(text.matchAll(token), ([piece]) => {
    if (piece === '{' || piece === '[') return piece + line(1)
    if (piece === '}' || piece === ']') return line(-1) + piece
    if (piece === ',') return piece + line(0)
    return piece === ':' ? ': ' : piece
  })
  return pieces.join('')
}
