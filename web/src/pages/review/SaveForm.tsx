import './review.css'

import { Anchor, Button, Group, Stack, Text } from '@mantine/core'
import { useNavigate } from '@tanstack/react-router'
import { useEffect, useRef, useState, useSyncExternalStore, type ReactNode } from 'react'
import { api, ApiError, invalid } from '@/api/client'
import { sentence, useChange } from '@/api/queries'
import { useLeaveGuard } from '@/ui/Form'
import { count } from '@/ui/format'
import { Banner } from '@/ui/states'
import { Conflict } from './Conflict'
import { instanceOf } from './drafts'
import { EditorContext } from './editor'
import { valueAt, type Definition, type Draft, type Problem, type Store } from './store'

export const useDraft = (store: Store) => useSyncExternalStore(store.subscribe, store.read)

export interface SaveOptions {
  /** The version that the edit began from. Without it, the connector is new. */
  version?: number
  /** What the source gave, before any edit. */
  imported?: Definition
  login?: string
}

const isConflict = (error: unknown): error is ApiError => error instanceof ApiError && error.code === 'conflict'

function save(draft: Draft, { version, imported, login }: SaveOptions) {
  const { definition } = draft
  const { key } = definition
  if (version !== undefined)
    return api.put('/connectors/{key}', { params: { path: { key }, query: { version, login } }, body: definition })
  const instances = draft.create ? [instanceOf(draft)] : []
  const body = { definition, instances, login, imported: imported && { ...imported, key } }
  return api.post('/connectors', { body }).catch((error: unknown) => {
    throw isConflict(error)
      ? invalid(error.message.startsWith('instance') ? 'instance.id' : 'key', error.message)
      : error
  })
}

interface Props extends SaveOptions {
  store: Store
  /** Mistakes found while typing. */
  live?: Problem[]
  /** Why it can't be saved yet. */
  blocked?: string
  /** The bar's buttons, if there are more than the one that saves. */
  buttons?: (save: ReactNode) => ReactNode
  children: ReactNode
}

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))

export const firstInvalid = (within: Element | null) =>
  [...(within?.querySelectorAll<HTMLElement>('[aria-invalid=true]') ?? [])].find((input) => input.checkVisibility())

/** The frame of every form: it shares the draft, saves it, and says why a save was refused. */
export function SaveForm({ store, live = [], blocked, buttons, children, ...options }: Props) {
  const draft = useDraft(store)
  const navigate = useNavigate()
  const form = useRef<HTMLDivElement>(null)
  const done = useRef(false)
  const [attempts, setAttempts] = useState(0)
  const isNew = options.version === undefined
  const uncommitted = () => form.current?.querySelector('[data-uncommitted]')
  useLeaveGuard(() => !done.current && Boolean(options.imported || store.isTouched() || uncommitted()))

  const saving = useChange(
    async (version: number | undefined) => {
      await store.settled().then(painted)
      try {
        const step = uncommitted()?.closest<HTMLElement>('[data-step]')?.dataset.step
        if (step) store.set('step', Number(step))
        if (uncommitted()) throw new Error('A field was refused. Fix it, then save again.')
        return await save(store.read(), { ...options, version })
      } catch (error) {
        if (!isConflict(error)) store.report(error as Error)
        setAttempts((attempts) => attempts + 1)
        throw error
      }
    },
    {
      inline: true,
      done: isNew ? 'The connector is saved.' : 'The definition is saved.',
      onDone() {
        done.current = true
        return navigate({ to: '/connectors/$key', params: { key: store.read().definition.key } })
      },
    },
  )
  useEffect(() => {
    if (attempts > 0) firstInvalid(form.current)?.focus()
  }, [attempts])

  function reveal(path: string) {
    store.reveal(path)
    setAttempts(attempts + 1)
  }
  const saveButton = (
    <Button
      flex="none"
      disabled={Boolean(blocked)}
      loading={saving.isPending}
      onClick={() => saving.mutate(options.version)}
    >
      {isNew ? 'Save connector' : 'Save new version'}
    </Button>
  )
  return (
    <EditorContext value={{ store, draft, problems: [...draft.problems, ...live] }}>
      <Stack gap="lg" ref={form}>
        {children}
        <Stack className="save-bar" gap="xs">
          <Problems draft={draft} reveal={reveal} />
          <Group gap="xs" wrap="nowrap">
            <Text size="sm" c="dimmed" flex={1}>
              {blocked ??
                (isNew
                  ? "The key can't be changed later."
                  : draft.definition.mcp
                    ? 'It is served at once.'
                    : 'Calls use the new version after a reload.')}
            </Text>
            {buttons ? buttons(saveButton) : saveButton}
          </Group>
        </Stack>
      </Stack>
      {isConflict(saving.error) && options.version !== undefined && (
        <Conflict
          connector={draft.definition.key}
          from={options.version}
          close={saving.reset}
          overwrite={saving.mutate}
        />
      )}
    </EditorContext>
  )
}

const listed = 3

/** Spells a path with keys in place of positions, as in ops.get_item.name. */
function byKeys(draft: Draft, path: string) {
  const spelled = path.replaceAll(/(?<=\.)\d+(?=\.|$)/g, (place, offset: number) => {
    const key = valueAt(draft, `${path.slice(0, offset)}${place}.key`)
    return typeof key === 'string' && key ? key : place
  })
  return spelled.replace(/^definition\./, '')
}

function Problems({ draft, reveal }: { draft: Draft; reveal: (path: string) => void }) {
  const { problems } = draft
  if (problems.length === 0) return null
  return (
    <Banner color="red">
      {problems.slice(0, listed).map(({ path, message }, index) => (
        <Text key={index} inherit lineClamp={2}>
          {path && (
            <Anchor component="button" inherit c="inherit" underline="always" mr={6} onClick={() => reveal(path)}>
              {byKeys(draft, path)}
            </Anchor>
          )}
          {path ? message : sentence(message)}
        </Text>
      ))}
      {problems.length > listed && `And ${count(problems.length - listed)} more.`}
    </Banner>
  )
}
