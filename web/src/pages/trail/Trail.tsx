import { Group, Text, TextInput } from '@mantine/core'
import { api, type Schemas } from '@/api/client'
import { sentence, useApi } from '@/api/queries'
import { ReadOnly } from '@/app/rights'
import { CopyButton } from '@/ui/CopyButton'
import { DataTable } from '@/ui/DataTable'
import { Form, useApiForm } from '@/ui/Form'
import { count, plural } from '@/ui/format'
import { Page, Section } from '@/ui/Page'
import { Mono, Titled } from '@/ui/parts'
import { Banner, Empty, Loaded } from '@/ui/states'
import { inWords, Status } from '@/ui/Status'

export default function Trail() {
  const head = useApi('/runs/head', {}, { refetchInterval: 5000 })
  return (
    <Page
      title="Audit trail"
      description="Runs and admin changes are signed with a key that the database doesn't hold."
    >
      <ReadOnly value={false}>
        <Verify />
      </ReadOnly>
      <Loaded query={head}>
        {({ checkpoint, sinks }) => (
          <>
            <Section
              title="Checkpoint"
              description="Keep it outside the database. Verifying against it later shows whether the newest rows were cut off."
            >
              <Group gap="xs" wrap="nowrap">
                <Text size="sm" miw={0} style={{ overflowWrap: 'anywhere' }}>
                  <Mono>{checkpoint}</Mono>
                </Text>
                <CopyButton text={checkpoint} what="the checkpoint" />
              </Group>
            </Section>
            <Sinks sinks={sinks} />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Verify() {
  const form = useApiForm({
    initial: { checkpoint: '' },
    save: ({ checkpoint }) =>
      api.get('/runs/verify', { params: { query: { checkpoint: checkpoint.trim() || undefined } } }),
  })
  return (
    <Section title="Verify" description="Reads every row, so a long trail takes a while.">
      <Form form={form} submit="Verify" unguarded>
        <TextInput label="Earlier checkpoint" placeholder="Optional" maw={560} {...form.getInputProps('checkpoint')} />
      </Form>
      {form.change.data && <Report report={form.change.data} />}
    </Section>
  )
}

function Report({ report: { intact, runs, changes, problems, findings, notes } }: { report: Schemas['TrailReport'] }) {
  const verdict = intact
    ? `The trail is intact: ${plural(runs, 'run')} and ${plural(changes, 'change')}.`
    : `The trail was tampered with: ${plural(problems, 'problem')}.`
  return (
    <>
      <Banner color={intact ? 'blue' : 'red'}>{[verdict, ...notes.map(sentence)].join('\n')}</Banner>
      {!intact && (
        <DataTable
          label="Problems"
          rows={findings}
          rowKey={(_, index) => index}
          columns={[
            {
              title: 'Problem',
              cell: ({ subject, id, problem }) => (
                <Titled note={<Mono>{`${subject} ${id}`}</Mono>}>{inWords(problem)}</Titled>
              ),
            },
          ]}
        />
      )}
    </>
  )
}

function Sinks({ sinks }: { sinks: Schemas['TrailSink'][] }) {
  return (
    <Section title="Streams to a SIEM" plain>
      <DataTable
        label="Streams"
        rows={sinks}
        rowKey={({ format }) => format}
        empty={<Empty title="Nothing is streamed">Start control with --siem-otlp-url or --siem-jsonl-url.</Empty>}
        columns={[
          {
            title: 'Endpoint',
            cell: ({ host, format, error }) => (
              <Titled note={error ?? (format === 'otlp' ? 'OTLP logs' : 'JSON Lines')}>{host}</Titled>
            ),
          },
          { title: 'Status', fit: true, cell: ({ error }) => <Status of={error ? 'error' : 'connected'} /> },
          { title: 'Batches behind', right: true, cell: ({ behind }) => count(behind) },
        ]}
      />
    </Section>
  )
}
