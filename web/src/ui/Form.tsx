import { Button, Group, Stack, Text } from '@mantine/core'
import { useForm, type UseFormReturnType } from '@mantine/form'
import { useBlocker } from '@tanstack/react-router'
import { use, useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react'
import { ApiError, invalid } from '@/api/client'
import { sentence, useChange, type ChangeOptions } from '@/api/queries'
import { useReadOnly } from '@/app/rights'
import { DialogContext } from './dialogs'
import { Failure } from './states'

interface FormOptions<Values, Result, Revision> extends Pick<ChangeOptions<Result>, 'done' | 'onDone'> {
  initial: Values
  /** The revision of initial. A newer one replaces the values, unless they have been edited. */
  revision?: Revision
  /** Gets the revision that the edit began from, so that the API can refuse to overwrite a newer one. */
  save: (values: Values, revision: Revision) => Promise<Result>
  /** The field that a conflict is about, such as a name that is taken. */
  conflictAt?: string
}

/** A Mantine form that saves through the API. Render it with Form. */
export function useApiForm<Values extends object, Result, Revision = number>({
  initial,
  revision,
  save,
  conflictAt,
  done,
  onDone,
}: FormOptions<Values, Result, Revision>) {
  const readOnly = useReadOnly()
  const fields: UseFormReturnType<Values> = useForm({
    initialValues: initial,
    enhanceGetInputProps: () => (readOnly ? { disabled: true } : {}),
  })
  const base = useRef(revision)
  const saveValues = (values: Values) =>
    save(values, base.current as Revision).catch((error: unknown) => {
      throw conflictAt && error instanceof ApiError && error.code === 'conflict'
        ? invalid(conflictAt, error.message)
        : error
    })
  const change = useChange(async (values: Values) => saveValues(values), {
    done,
    inline: true,
    onDone(result) {
      fields.resetDirty(fields.getValues())
      return onDone?.(result)
    },
  })
  function discard() {
    base.current = revision
    fields.setInitialValues(initial)
    fields.reset()
    change.reset()
  }
  const follow = useEffectEvent(() => {
    if (base.current !== revision && !fields.isDirty()) discard()
  })
  useEffect(() => follow(), [revision])
  return { ...fields, readOnly, change, discard, submit: () => change.mutate(fields.getValues()) }
}

/** What Form needs of a form, whatever its values. */
interface Submittable {
  isDirty: () => boolean
  setErrors: (errors: Record<string, ReactNode>) => void
  change: { error: Error | null; isPending: boolean }
  discard: () => void
  submit: () => void
}

interface FormProps {
  form: Submittable
  /** The label of the submit button. Without it, the buttons are left to the children. */
  submit?: string
  /** Edits something that exists: the buttons stay in view, and appear once there is a change. */
  bar?: boolean
  /** Nothing is lost by leaving, so don't ask. */
  unguarded?: boolean
  children: ReactNode
}

/** Puts each problem beside the field whose path it names, and any other above the buttons. */
export function Form({ form, submit, bar, unguarded, children }: FormProps) {
  const element = useRef<HTMLFormElement>(null)
  const [unplaced, setUnplaced] = useState<string[]>([])
  const dialog = use(DialogContext)
  const { error, isPending } = form.change
  useLeaveGuard(() => !unguarded && form.isDirty())

  const place = useEffectEvent(() => {
    const placed = placeProblems(error, element.current)
    form.setErrors(placed.errors)
    setUnplaced(placed.rest)
    placed.first?.focus()
  })
  useEffect(() => place(), [error])

  const failure = unplaced.length > 0 && <Failure error={unplaced.join('\n')} />
  const button = submit && (
    <Button type="submit" loading={isPending}>
      {submit}
    </Button>
  )
  return (
    <form
      ref={element}
      noValidate
      onSubmit={(event) => {
        event.preventDefault()
        event.stopPropagation()
        if (!isPending) form.submit()
      }}
    >
      <Stack gap={bar ? 'lg' : 'md'}>
        {children}
        {!bar && failure}
        {!bar && button && (
          <Group gap="xs" justify={dialog && 'flex-end'}>
            {dialog && (
              <Button variant="default" onClick={dialog.cancel}>
                Cancel
              </Button>
            )}
            {button}
          </Group>
        )}
        {bar && (form.isDirty() || isPending || failure) && (
          <Stack className="save-bar" gap="xs">
            {failure}
            <Group gap="xs">
              <Text size="sm" c="dimmed" flex={1}>
                Unsaved changes
              </Text>
              <Button variant="default" onClick={form.discard}>
                Discard
              </Button>
              {button}
            </Group>
          </Stack>
        )}
      </Stack>
    </form>
  )
}

/** The API's ops[0].key is the form's ops.0.key. */
export const fieldPath = (path: string) => path.replaceAll(/\[(\d+)\]/g, '.$1')

function placeProblems(error: Error | null, form: HTMLFormElement | null) {
  const inputs = [...(form?.querySelectorAll<HTMLElement>('[data-path]') ?? [])].filter((input) =>
    input.checkVisibility(),
  )
  const problems = error instanceof ApiError ? error.problems : []
  const errors: Record<string, string> = {}
  const rest = error && problems.length === 0 ? [error.message] : []
  for (const { path, message } of problems) {
    const field = inputs
      .map((input) => input.dataset.path ?? '')
      .find((field) => `${fieldPath(path)}.`.startsWith(`${field}.`))
    if (field) errors[field] ??= sentence(message)
    else rest.push(path ? `${path}: ${message}` : message)
  }
  return { errors, rest, first: inputs.find((input) => Object.hasOwn(errors, input.dataset.path ?? '')) }
}

/** Asks before leaving the page, its tab or the dialog around it while there is something to lose. */
export function useLeaveGuard(unsaved: () => boolean) {
  const mayLeave = () => !unsaved() || window.confirm('You have unsaved changes. Leave and lose them?')
  useBlocker({
    shouldBlockFn: ({ current, next }) =>
      (current.pathname !== next.pathname || current.search.tab !== next.search.tab) && !mayLeave(),
    enableBeforeUnload: unsaved,
  })
  const guards = use(DialogContext)?.guards
  useEffect(() => {
    guards?.add(mayLeave)
    return () => void guards?.delete(mayLeave)
  })
}
