import { Group } from '@mantine/core'
import { api, type Schemas } from '@/api/client'
import { useApi } from '@/api/queries'
import { PagedTable, type Column } from '@/ui/DataTable'
import { DialogButton } from '@/ui/dialogs'
import { DiffView } from '@/ui/DiffView'
import { Time } from '@/ui/format'
import { Loaded } from '@/ui/states'
import { Status } from '@/ui/Status'
import { ServeForm } from './ServeForm'

export function Versions({ summary }: { summary: Schemas['ConnectorSummary'] }) {
  const path = { key: summary.key }
  const versions = useApi('/connectors/{key}/versions', { params: { path } })
  const before = (version: number) => versions.data?.find((older) => older.version < version)?.version
  const small = { size: 'compact-xs', variant: 'default', width: 'lg' } as const

  function actions({ version: to }: Schemas['Version']) {
    const from = before(to)
    const rollBack = (secrets: Schemas['Secrets']) =>
      api.post('/connectors/{key}/rollback', { params: { path }, body: { version: summary.version, to, secrets } })
    return (
      <Group gap="xs" justify="flex-end" wrap="nowrap">
        {to < summary.version && summary.source !== 'go' && (
          <DialogButton label="Roll back" title={`Roll back to version ${to}`} {...small}>
            {(close) => <ServeForm summary={summary} to={to} label="Roll back" serve={rollBack} close={close} />}
          </DialogButton>
        )}
        {from && (
          <DialogButton label="Changes" title={`What version ${to} changed`} reads {...small}>
            {() => <Changes connector={summary.key} from={from} to={to} />}
          </DialogButton>
        )}
      </Group>
    )
  }
  const columns: Column<Schemas['Version']>[] = [
    {
      title: 'Version',
      cell: ({ version, served }) => (
        <Group gap="xs">
          Version {version}
          {served && <Status of="serving" />}
        </Group>
      ),
    },
    { title: 'Saved by', wide: true, cell: ({ created_by }) => created_by },
    { title: 'Saved', wide: true, fit: true, cell: ({ created_at }) => <Time at={created_at} /> },
    { title: 'Actions', untitled: true, fit: true, cell: actions },
  ]
  return (
    <Loaded query={versions}>
      {(rows) => <PagedTable label="Versions" rows={rows} rowKey={({ version }) => version} columns={columns} />}
    </Loaded>
  )
}

function Changes({ connector: key, ...query }: { connector: string; from: number; to: number }) {
  const diff = useApi('/connectors/{key}/diff', { params: { path: { key }, query } })
  return <Loaded query={diff}>{({ differences }) => <DiffView differences={differences} />}</Loaded>
}
