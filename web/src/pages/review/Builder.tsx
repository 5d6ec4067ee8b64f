import { Badge, Button, Stack, UnstyledButton } from '@mantine/core'
import { useDidUpdate } from '@mantine/hooks'
import { useRef, useState, type ReactNode } from 'react'
import { blank } from './drafts'
import { useEditor } from './editor'
import { FirstInstance } from './InstanceSection'
import { Operations } from './Operations'
import { usePreview } from './preview'
import { firstInvalid, SaveForm, useDraft } from './SaveForm'
import { ConfigsSection, ConnectorSection } from './sections'
import { stepOf, Store } from './store'

const steps = ['Meta', 'Configs', 'Operations']

/** The review form's sections in three steps, for a connector that starts from nothing. */
export function Builder() {
  const [store] = useState(() => new Store(blank))
  const draft = useDraft(store)
  const preview = usePreview(draft)
  const { step } = draft
  const buttons = (save: ReactNode) => (
    <>
      {step > 0 && (
        <Button flex="none" variant="default" onClick={() => store.set('step', step - 1)}>
          Back
        </Button>
      )}
      {step < steps.length - 1 && (
        <Button flex="none" onClick={() => store.set('step', step + 1)}>
          Next
        </Button>
      )}
      {step === steps.length - 1 && save}
    </>
  )
  return (
    <SaveForm store={store} live={preview.problems} buttons={buttons}>
      <StepList />
      <Step index={0}>
        <ConnectorSection saved={false} />
      </Step>
      <Step index={1}>
        <ConfigsSection />
        <FirstInstance />
      </Step>
      <Step index={2}>
        <Operations preview={preview} saved={false} />
      </Step>
    </SaveForm>
  )
}

function StepList() {
  const { store, draft, problems } = useEditor()
  return (
    <nav className="steps" aria-label="Steps">
      {steps.map((name, index) => (
        <UnstyledButton
          key={name}
          aria-current={index === draft.step && 'step'}
          data-faulty={problems.some(({ path }) => stepOf(path) === index) || undefined}
          onClick={() => store.set('step', index)}
        >
          {index + 1}. {name} <Badge color="red">Fix</Badge>
        </UnstyledButton>
      ))}
    </nav>
  )
}

/** A step out of view stays mounted, so that it keeps a refused text and a test's result. */
function Step({ index, children }: { index: number; children: ReactNode }) {
  const shown = useEditor().draft.step === index
  const panel = useRef<HTMLDivElement>(null)
  useDidUpdate(() => {
    if (!shown) return
    window.scrollTo(0, 0)
    const invalid = firstInvalid(panel.current)
    if (invalid) invalid.focus()
    else panel.current?.focus({ preventScroll: true })
  }, [shown])
  const label = `Step ${index + 1} of ${steps.length}: ${steps[index]}`
  return (
    <div ref={panel} role="group" aria-label={label} tabIndex={-1} data-step={index} hidden={!shown}>
      <Stack gap="lg">{children}</Stack>
    </div>
  )
}
