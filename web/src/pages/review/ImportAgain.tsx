import { Button, Group, Stack, Text } from '@mantine/core'
import { useNavigate } from '@tanstack/react-router'
import { useState } from 'react'
import { api, type Schemas } from '@/api/client'
import { sentence, useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { DiffView } from '@/ui/DiffView'
import { Section } from '@/ui/Page'
import { Failure } from '@/ui/states'
import { Picker } from './Picker'
import { Notes } from './Skipped'
import { FileSource } from './sources'
import type { Definition } from './store'

type Plan = Schemas['ImportOutcome'] & { request: Schemas['Import'] }

/** Reads a connector's source again, and shows what that would change before it does. */
export function ImportAgain({ current }: { current: Definition }) {
  const [draft, setDraft] = useState<Schemas['ImportedDraft']>()
  const [plan, setPlan] = useState<Plan>()
  const params = { path: { key: current.key } }
  if (plan) return <Changes plan={plan} back={() => setPlan(undefined)} />
  if (!draft) return <FileSource into={current} onDraft={setDraft} />
  return (
    <Picker
      draft={draft}
      existing={new Set(current.ops?.map(({ key }) => key))}
      back={() => setDraft(undefined)}
      onPicked={async (definition) => {
        const request = { definition, skipped: draft.skipped }
        setPlan({
          request,
          ...(await api.post('/connectors/{key}/import', { params, body: { ...request, dry_run: true } })),
        })
      }}
    />
  )
}

function Changes({
  plan: { request, version, differences, conflicts, outcome },
  back,
}: {
  plan: Plan
  back: () => void
}) {
  const { key } = request.definition
  const navigate = useNavigate()
  const apply = useChange(
    async () =>
      (await api.post('/connectors/{key}/import', { params: { path: { key } }, body: { ...request, version } }))
        .outcome,
    {
      inline: true,
      done: 'The import is saved and served.',
      onDone: () => navigate({ to: '/connectors/$key', params: { key } }),
    },
  )
  return (
    <>
      <Notes notes={outcome.warnings.map(({ message }) => sentence(message))} />
      <Section
        title="What changes"
        description="What the source changed since the last import. Admins' edits stay."
        plain
      >
        <DiffView differences={differences} />
      </Section>
      {conflicts.length > 0 && (
        <Section
          title="Changed on both sides"
          description="The admin's value (−) is kept, and the source's (+) is not taken."
          plain
        >
          <DiffView differences={conflicts} />
        </Section>
      )}
      <Stack className="save-bar" gap="xs">
        {apply.error && <Failure error={apply.error} />}
        <Group gap="xs">
          <Text size="sm" c="dimmed" flex={1}>
            It is served at once.
          </Text>
          <Button variant="default" onClick={back}>
            Back
          </Button>
          <ChangeButton change={apply}>Import</ChangeButton>
        </Group>
      </Stack>
    </>
  )
}
