import { Group, Text } from '@mantine/core'
import { api, type Schemas } from '@/api/client'
import { useApi, useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { PagedTable, type Column } from '@/ui/DataTable'
import { DialogButton } from '@/ui/dialogs'
import { Form, useApiForm } from '@/ui/Form'
import { count, Time } from '@/ui/format'
import { Page } from '@/ui/Page'
import { Titled } from '@/ui/parts'
import { Empty, Loaded } from '@/ui/states'
import { ToolPicker } from '../toolsets/ToolPicker'

type Miss = Schemas['Miss']

const learn = (id: string, tool_id: string) =>
  api.post('/searches/{id}/phrase', { params: { path: { id } }, body: { tool_id } })

const learned = 'The phrase is added, and search uses it now.'

function story({ found_nothing, tool_id, rank }: Miss) {
  if (!tool_id) return 'Found nothing.'
  if (found_nothing) return `Found nothing. Then ran ${tool_id}.`
  return `Then ran ${tool_id}, which was ${rank > 0 ? `hit ${rank}` : 'not among the hits'}.`
}

const columns: Column<Miss>[] = [
  { title: 'Search', cell: (miss) => <Titled note={story(miss)}>{miss.query}</Titled> },
  { title: 'Times', fit: true, right: true, wide: true, cell: ({ times }) => count(times) },
  { title: 'Last', fit: true, wide: true, cell: ({ last_at }) => <Time at={last_at} /> },
  { title: 'Actions', untitled: true, right: true, cell: (miss) => <Actions miss={miss} /> },
]

export default function Searches() {
  const misses = useApi('/searches')
  const empty = <Empty title="No search has missed">Those that do appear here for 30 days.</Empty>
  return (
    <Page
      title="Searches"
      description="Searches that found nothing, or whose best hit was passed over. Add one to the right tool as a phrase."
    >
      <Loaded query={misses}>
        {(rows) => (
          <PagedTable
            label="Searches"
            rows={rows}
            rowKey={({ id }) => id}
            columns={columns}
            text={({ query, tool_id }) => `${query} ${tool_id}`}
            empty={empty}
          />
        )}
      </Loaded>
    </Page>
  )
}

function Actions({ miss: { id, query, tool_id } }: { miss: Miss }) {
  const add = useChange(() => learn(id, tool_id), { done: learned })
  const dismiss = useChange(() => api.delete('/searches/{id}', { params: { path: { id } } }))
  return (
    <Group gap="xs" justify="flex-end">
      {tool_id && (
        <ChangeButton size="compact-xs" change={add}>
          Add phrase
        </ChangeButton>
      )}
      <DialogButton label="Pick a tool" size="compact-xs" variant="default">
        {(close) => <PickTool id={id} query={query} close={close} />}
      </DialogButton>
      <ChangeButton size="compact-xs" variant="default" change={dismiss}>
        Dismiss
      </ChangeButton>
    </Group>
  )
}

function PickTool({ id, query, close }: { id: string; query: string; close: () => void }) {
  const form = useApiForm({
    initial: { tool: '' },
    save: ({ tool }) => learn(id, tool),
    done: learned,
    onDone: close,
  })
  return (
    <Form form={form} submit="Add phrase" unguarded>
      <Text size="sm">Which tool should “{query}” find?</Text>
      <ToolPicker value={form.values.tool} onPick={(tool) => form.setFieldValue('tool', tool)} />
    </Form>
  )
}
