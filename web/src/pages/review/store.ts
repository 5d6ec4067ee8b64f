import { api, ApiError, type Schemas } from '@/api/client'
import { fieldPath } from '@/ui/Form'

export type Definition = Schemas['Definition']
export type Operation = Schemas['Operation']
export type Problem = Schemas['Problem']

/** All that the form holds. A change copies only what is on its path, so the rest is saved as it was read. */
export interface Draft {
  definition: Definition
  /** What tests run with, and with create what a save makes the first instance. */
  instance: Schemas['InstanceSpec']
  create: boolean
  /** The builder's step in view. The other forms show all at once. */
  step: number
  /** The place of the operation in view, and the text typed for tests by input key. */
  selected: number
  arguments: Record<string, string>
  /** Why the last save or test was refused. Paths lead into the draft, as in definition.ops.0.key. */
  problems: Problem[]
}

type Tree = Record<string, unknown> | undefined

export const valueAt = (root: unknown, path: string) =>
  path.split('.').reduce((node, key) => (node && Object.hasOwn(node, key) ? (node as Tree)?.[key] : undefined), root)

function withValue(node: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value
  const child = withValue((node as Tree)?.[key], rest, value)
  return Array.isArray(node) ? node.with(Number(key), child) : { ...(node as Tree), [key]: child }
}

export const isUnder = (path: string, parent: string) => `${path}.`.startsWith(`${parent}.`)

/** Each route gives paths into its own body. */
export function inDraft({ path, message }: Problem): Problem {
  const dotted = fieldPath(path).replace(/^instances\.0/, 'instance')
  return { path: /^($|definition|instance|arguments)/.test(dotted) ? dotted : `definition.${dotted}`, message }
}

/** The builder's step that holds a path's field. */
export function stepOf(path: string) {
  if (['definition.ops', 'arguments'].some((parent) => isUnder(path, parent))) return 2
  if (['definition.configs', 'instance'].some((parent) => isUnder(path, parent))) return 1
  return path.startsWith('definition.') ? 0 : undefined
}

export class Store {
  #draft: Draft
  #listeners = new Set<() => void>()
  #edits: Promise<unknown> = Promise.resolve()
  #touched = false

  constructor(definition: Definition, instance: Partial<Schemas['InstanceSpec']> = {}) {
    const spec = { id: '', connector: definition.key, ...instance }
    this.#draft = { definition, instance: spec, create: true, step: 0, selected: 0, arguments: {}, problems: [] }
  }

  read = () => this.#draft

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  isTouched = () => this.#touched

  /** Sets the value at a path, and forgets the problems there. */
  set(path: string, value: unknown) {
    const problems = this.#draft.problems.filter(({ path: at }) => !isUnder(at, path) && !isUnder(path, at))
    this.#draft = withValue({ ...this.#draft, problems }, path.split('.'), value) as Draft
    this.#touched ||= isUnder(path, 'definition')
    for (const listener of this.#listeners) listener()
  }

  /** Shows a refusal's problems, and the step and operation that have the first. */
  report(error: Error) {
    const given = error instanceof ApiError ? error.problems : []
    const problems = given.length > 0 ? given.map(inDraft) : [{ path: '', message: error.message }]
    this.reveal(problems[0]?.path ?? '')
    this.set('problems', problems)
  }

  reveal(path: string) {
    const place = /^definition\.ops\.(\d+)/.exec(path)?.[1]
    if (place) this.set('selected', Number(place))
    this.set('step', stepOf(path) ?? this.#draft.step)
  }

  /** Has control rename or move a field. If the definition is changed meanwhile, it asks again. */
  edit(edit: Omit<Schemas['DraftEdit'], 'definition'>, follow: () => void) {
    const done = this.#edits.then(async () => {
      for (;;) {
        const { definition } = this.#draft
        const edited = await api.post('/drafts/edit', { body: { ...edit, definition } })
        if (definition !== this.#draft.definition) continue
        this.set('definition', edited)
        return follow()
      }
    })
    this.#edits = done.catch(() => undefined)
    return done
  }

  /** The draft, once the edits under way are in it. */
  async settled() {
    await this.#edits
    return this.#draft
  }
}
