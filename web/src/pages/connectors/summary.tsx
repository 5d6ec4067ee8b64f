import { Group } from '@mantine/core'
import { IconPlus } from '@tabler/icons-react'
import type { Schemas } from '@/api/client'
import { useIsIn } from '@/app/rights'
import { ButtonLink } from '@/ui/links'
import { Empty } from '@/ui/states'
import { Status } from '@/ui/Status'

export const sourceNames: Record<Schemas['Source'], string> = {
  manual: 'Manual',
  curl: 'cURL',
  ai: 'AI paste',
  openapi: 'OpenAPI',
  postman: 'Postman',
  har: 'HAR',
  mcp: 'MCP server',
  go: 'Built in',
}

export function statusesOf({ disabled, needs_reload, server }: Schemas['ConnectorSummary']) {
  const connection = server && (server.connected ? 'connected' : 'disconnected')
  return [disabled ? 'disabled' : connection, needs_reload ? 'needs_reload' : undefined].filter(
    (status) => status !== undefined,
  )
}

export function ConnectorStatus({ summary }: { summary: Schemas['ConnectorSummary'] }) {
  return (
    <Group gap={4}>
      {statusesOf(summary).map((status) => (
        <Status key={status} of={status} />
      ))}
    </Group>
  )
}

export const NewConnectorButton = () =>
  useIsIn('owner') && (
    <ButtonLink to="/connectors/new" leftSection={<IconPlus size={16} />}>
      New connector
    </ButtonLink>
  )

export function NoConnectors() {
  return (
    <Empty title="Make your first tool" action={<NewConnectorButton />}>
      Paste a cURL command, import an API description or connect an MCP server.
    </Empty>
  )
}
