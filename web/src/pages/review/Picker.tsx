import { Badge, Button, Checkbox, Group, NativeSelect, Stack, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import { api, type Schemas } from '@/api/client'
import { ChangeButton } from '@/ui/ChangeButton'
import { PagedTable, SearchInput, type Column } from '@/ui/DataTable'
import { useLeaveGuard } from '@/ui/Form'
import { count, plural } from '@/ui/format'
import { Mono, Quiet, Titled } from '@/ui/parts'
import { Failure } from '@/ui/states'
import { Status } from '@/ui/Status'
import { Notes, Skipped } from './Skipped'

type Row = Schemas['ImportedOperation']

interface Props {
  draft: Schemas['ImportedDraft']
  /** The keys of the operations that the connector has. Only those start ticked. */
  existing?: Set<string>
  onPicked: (definition: Schemas['Definition']) => unknown
  back: () => void
}

/** Chooses among a source's operations by tag, method, path or one by one. */
export function Picker({ draft, existing, onPicked, back }: Props) {
  const { definition, operations } = draft
  const [picked, setPicked] = useState(
    () => new Set(operations.map(({ key }) => key).filter((key) => existing?.has(key) ?? true)),
  )
  const [filter, setFilter] = useState({ category: '', method: '', text: '' })
  const next = useMutation({
    mutationFn: async () =>
      onPicked(
        picked.size === operations.length
          ? definition
          : await api.post('/drafts/edit', { body: { definition, action: 'keep', keys: [...picked] } }),
      ),
  })
  useLeaveGuard(() => true)

  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean)
  const found = operations.filter(
    ({ category, method, path, name }) =>
      [category, ''].includes(filter.category) &&
      [method, ''].includes(filter.method) &&
      words.every((word) => `${path} ${name}`.toLowerCase().includes(word)),
  )
  const keysOf = (rows: Row[]) => new Set(rows.map(({ key }) => key))
  const tick = (rows: Row[], on: boolean) =>
    setPicked(on ? picked.union(keysOf(rows)) : picked.difference(keysOf(rows)))
  const select = (by: 'category' | 'method', label: string) => (
    <NativeSelect
      aria-label={label}
      maw={220}
      data={[
        { value: '', label: `Any ${label.toLowerCase()}` },
        ...[...new Set(operations.map((row) => row[by]))].filter(Boolean).sort(),
      ]}
      value={filter[by]}
      onChange={({ target }) => setFilter({ ...filter, [by]: target.value })}
    />
  )
  const columns: Column<Row>[] = [
    {
      title: 'Import',
      fit: true,
      cell: (row) => (
        <Checkbox
          aria-label={`Import ${row.name}`}
          checked={picked.has(row.key)}
          onChange={({ target }) => tick([row], target.checked)}
        />
      ),
    },
    {
      title: 'Operation',
      cell: ({ name, method, path }) => <Titled note={<Mono>{`${method} ${path}`}</Mono>}>{name}</Titled>,
    },
    { title: 'Tag', wide: true, cell: ({ category }) => <Quiet>{category}</Quiet> },
    {
      title: 'Marks',
      untitled: true,
      fit: true,
      cell: ({ key, destructive }) => (
        <Stack gap={4}>
          {existing?.has(key) === false && <Badge color="blue">New</Badge>}
          {destructive && <Status of="destructive" />}
        </Stack>
      ),
    },
  ]
  return (
    <Stack>
      <Notes notes={draft.notes} />
      <Group gap="xs">
        <SearchInput
          label="Path or name"
          value={filter.text}
          delay={0}
          onChange={(text) => setFilter({ ...filter, text })}
        />
        {select('category', 'Tag')}
        {select('method', 'Method')}
      </Group>
      <Group gap="xs">
        <Text size="sm" c="dimmed">
          {count(found.length)} matching:
        </Text>
        <Button variant="default" size="xs" onClick={() => setPicked(keysOf(found))}>
          Only these
        </Button>
        <Button variant="default" size="xs" onClick={() => tick(found, true)}>
          Add these
        </Button>
        <Button variant="default" size="xs" onClick={() => tick(found, false)}>
          Leave these out
        </Button>
      </Group>
      <PagedTable
        key={JSON.stringify(filter)}
        label="Operations"
        rows={found}
        rowKey={({ key }) => key}
        columns={columns}
      />
      <Skipped rows={draft.skipped} />
      <Stack className="save-bar" gap="xs">
        {next.error && <Failure error={next.error} />}
        <Group gap="xs">
          <Text size="sm" c="dimmed" flex={1} role="status">
            {count(picked.size)} of {plural(operations.length, 'operation')}
            {draft.skipped.length > 0 && `, and ${count(draft.skipped.length)} skipped`}
          </Text>
          <Button variant="default" onClick={back}>
            Back
          </Button>
          <ChangeButton disabled={picked.size === 0} change={next}>
            Review
          </ChangeButton>
        </Group>
      </Stack>
    </Stack>
  )
}
