import { Button, Group, Textarea, TextInput } from '@mantine/core'
import { useNavigate, useParams } from '@tanstack/react-router'
import { api, type Schemas } from '@/api/client'
import { useApi } from '@/api/queries'
import { CopyButton } from '@/ui/CopyButton'
import { PagedTable, type Column } from '@/ui/DataTable'
import { ConfirmButton } from '@/ui/dialogs'
import { Form, useApiForm } from '@/ui/Form'
import { TextLink } from '@/ui/links'
import { Page, Section } from '@/ui/Page'
import { Mono, Titled } from '@/ui/parts'
import { Empty, Loaded } from '@/ui/states'
import { ToolPicker } from './ToolPicker'

export default function Toolset() {
  const { key } = useParams({ from: '/toolsets/$key' })
  const at = { params: { path: { key } } }
  const toolset = useApi('/toolsets/{key}', at)
  const navigate = useNavigate()
  const remove = toolset.data && (
    <ConfirmButton
      label="Delete toolset"
      title={`Delete ${key}?`}
      done={`${key} is deleted.`}
      action={() => api.delete('/toolsets/{key}', at)}
      onDone={() => navigate({ to: '/toolsets', ignoreBlocker: true })}
    >
      Clients that use its address lose these tools. The operations themselves stay.
    </ConfirmButton>
  )
  return (
    <Page title={key} parent={<TextLink to="/toolsets">Toolsets</TextLink>} actions={remove}>
      <Loaded query={toolset}>{(toolset) => <ToolsetForm toolset={toolset} />}</Loaded>
    </Page>
  )
}

function ToolsetForm({ toolset: { spec, tools: served, revision } }: { toolset: Schemas['Toolset'] }) {
  const { key } = spec
  const form = useApiForm({
    initial: { description: spec.description ?? '', tools: spec.tools, names: spec.names ?? {} },
    revision,
    done: 'Saved.',
    save({ description, tools, names }, revision) {
      const chosen = Object.entries(names).filter(([id, name]) => name && tools.includes(id))
      const body = { key, description, tools, names: Object.fromEntries(chosen) }
      return api.put('/toolsets/{key}', { params: { path: { key }, query: { revision } }, body })
    },
  })
  const { tools, names } = form.values
  const saved = new Map(served.map((tool) => [tool.tool_id, tool]))
  const address = `${location.origin}/mcp/toolsets/${key}`
  const columns: Column<string>[] = [
    {
      title: 'Tool',
      cell: (id) => (
        <Titled note={saved.get(id)?.exists === false && 'There is no such tool now, so it is left out.'}>
          <Mono>{id}</Mono>
        </Titled>
      ),
    },
    {
      title: 'Name in clients',
      wide: true,
      cell: (id) => (
        <TextInput
          size="xs"
          aria-label={`Name of ${id}`}
          placeholder={saved.get(id)?.name ?? 'Given on saving'}
          disabled={form.readOnly}
          value={names[id] ?? ''}
          onChange={({ target }) => form.setFieldValue('names', { ...names, [id]: target.value })}
        />
      ),
    },
    {
      title: 'Remove',
      untitled: true,
      fit: true,
      cell: (id) =>
        !form.readOnly && (
          <Button
            size="compact-xs"
            variant="default"
            aria-label={`Remove ${id}`}
            onClick={() => form.removeListItem('tools', tools.indexOf(id))}
          >
            Remove
          </Button>
        ),
    },
  ]
  return (
    <Form form={form} submit="Save" bar>
      <Section title="Server">
        <Group gap={4} wrap="nowrap" style={{ overflowWrap: 'anywhere' }}>
          <Mono>{address}</Mono>
          <CopyButton text={address} what="the address" />
        </Group>
        <Textarea
          label="Description"
          description="Clients get it as the server's instructions."
          autosize
          maw={720}
          {...form.getInputProps('description')}
        />
      </Section>
      <Section title="Tools" plain>
        {!form.readOnly && <ToolPicker taken={tools} onPick={(id) => form.insertListItem('tools', id, 0)} />}
        <PagedTable
          label="Tools"
          rows={tools}
          rowKey={(id) => id}
          columns={columns}
          text={(id) => id}
          empty={<Empty title="No tools">A toolset needs at least one.</Empty>}
        />
      </Section>
    </Form>
  )
}
