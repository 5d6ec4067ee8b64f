import { Group } from '@mantine/core'
import { IconRefresh } from '@tabler/icons-react'
import { useParams } from '@tanstack/react-router'
import { api, type Schemas } from '@/api/client'
import { notify, useApi, useChange } from '@/api/queries'
import { ReadOnly, useOwns } from '@/app/rights'
import { ChangeButton } from '@/ui/ChangeButton'
import { PagedTable, type Column } from '@/ui/DataTable'
import { plural } from '@/ui/format'
import { ButtonLink, RowLink, TextLink } from '@/ui/links'
import { Page, PageTabs } from '@/ui/Page'
import { Chips, Mono, Titled } from '@/ui/parts'
import { Empty, Loaded } from '@/ui/states'
import { Status } from '@/ui/Status'
import { NewRowButton } from '../instances/create'
import { ConnectorBanners } from './banners'
import { ConnectorSettings } from './ConnectorSettings'
import { ConnectorStatus } from './summary'
import { Versions } from './Versions'

export default function Connector() {
  const { key } = useParams({ from: '/connectors/$key' })
  const connector = useApi('/connectors/{key}', { params: { path: { key } } })
  const instances = useApi('/instances', { params: { query: { connector: key } } })
  const owns = useOwns(key)
  const parent = <TextLink to="/connectors">Connectors</TextLink>
  if (!connector.data)
    return (
      <Page title={key} parent={parent}>
        <Loaded query={connector}>{() => null}</Loaded>
      </Page>
    )

  const { summary, definition } = connector.data
  const actions = owns && (
    <>
      {summary.server && <ResyncButton connector={key} />}
      {summary.source !== 'go' && (
        <ButtonLink variant="default" to="/connectors/$key/edit" params={{ key }}>
          Edit definition
        </ButtonLink>
      )}
      {!(summary.single && summary.instances > 0) && (
        <NewRowButton connector={connector.data} taken={instances.data?.map(({ spec }) => spec.id) ?? []} />
      )}
    </>
  )
  return (
    <ReadOnly value={!owns}>
      <Page
        title={summary.name}
        description={summary.description}
        parent={parent}
        badges={<ConnectorStatus summary={summary} />}
        actions={actions}
      >
        <ConnectorBanners summary={summary} />
        <PageTabs
          tabs={[
            {
              value: 'instances',
              label: 'Instances',
              content: <Loaded query={instances}>{(rows) => <Instances rows={rows} />}</Loaded>,
            },
            {
              value: 'operations',
              label: 'Operations',
              content: <Operations operations={definition.ops ?? []} skipped={summary.server?.skipped ?? []} />,
            },
            { value: 'versions', label: 'Versions', content: <Versions summary={summary} /> },
            { value: 'settings', label: 'Settings', content: <ConnectorSettings summary={summary} /> },
          ]}
        />
      </Page>
    </ReadOnly>
  )
}

function ResyncButton({ connector: key }: { connector: string }) {
  const sync = useChange(() => api.post('/connectors/{key}/sync', { params: { path: { key } } }), {
    onDone: ({ server, operations }) =>
      server.connected
        ? notify(`Synced ${plural(operations, 'tool')}.`, 'green')
        : notify('The server is disconnected.', 'red'),
  })
  return (
    <ChangeButton variant="default" leftSection={<IconRefresh size={16} />} change={sync}>
      Re-sync tools
    </ChangeButton>
  )
}

const instanceColumns: Column<Schemas['Instance']>[] = [
  {
    title: 'Instance',
    cell: ({ spec: { id, label } }) => (
      <Titled note={label && id}>
        <RowLink to="/instances/$id" params={{ id }}>
          {label || id}
        </RowLink>
      </Titled>
    ),
  },
  { title: 'Tags', wide: true, cell: ({ spec }) => <Chips names={spec.tags ?? []} none="Open to all" /> },
  {
    title: 'Status',
    fit: true,
    cell: ({ status, account }) => (
      <Group gap={4}>
        <Status of={status} />
        {account && account.status !== 'connected' && <Status of={account.status} />}
      </Group>
    ),
  },
]

function Instances({ rows }: { rows: Schemas['Instance'][] }) {
  const empty = (
    <Empty title="No instances yet">
      An instance holds one account's address and credentials. Add the first with New row.
    </Empty>
  )
  return (
    <PagedTable
      label="Instances"
      rows={rows}
      rowKey={({ spec }) => spec.id}
      columns={instanceColumns}
      text={({ spec }) => `${spec.id} ${spec.label ?? ''}`}
      empty={empty}
    />
  )
}

const operationColumns: Column<Schemas['Operation']>[] = [
  { title: 'Operation', cell: ({ name, description }) => <Titled note={description}>{name}</Titled> },
  { title: 'Key', wide: true, cell: ({ key }) => <Mono>{key}</Mono> },
  { title: 'Method', wide: true, fit: true, cell: ({ request }) => <Mono>{request?.method ?? '–'}</Mono> },
  { title: 'Risk', untitled: true, fit: true, cell: ({ destructive }) => destructive && <Status of="destructive" /> },
]

const skippedColumns: Column<Schemas['SkippedTool']>[] = [
  { title: 'Skipped tool', cell: ({ name }) => <Mono>{name}</Mono> },
  { title: 'Why', cell: ({ reason }) => reason },
]

function Operations({
  operations,
  skipped,
}: {
  operations: Schemas['Operation'][]
  skipped: Schemas['SkippedTool'][]
}) {
  return (
    <>
      <PagedTable
        label="Operations"
        rows={operations}
        rowKey={({ key }) => key}
        columns={operationColumns}
        text={({ key, name, description }) => `${key} ${name} ${description}`}
        empty={<Empty title="No operations" />}
      />
      {skipped.length > 0 && (
        <PagedTable label="Skipped tools" rows={skipped} rowKey={(_, index) => index} columns={skippedColumns} />
      )}
    </>
  )
}
