import { SegmentedControl, Text } from '@mantine/core'
import { useState } from 'react'
import { api } from '@/api/client'
import { useApi, useChange } from '@/api/queries'
import { useMe } from '@/app/me'
import { ChangeButton } from '@/ui/ChangeButton'
import { CodeView } from '@/ui/CodeView'
import { Page, Section } from '@/ui/Page'
import { Picker } from '@/ui/pickers'
import { inDays, usualDays } from '../tokens/parts'
import { clients } from './clients'

const everything = '*'

export default function Setup() {
  const { mcp_url } = useMe()
  const instances = useApi('/me/tools').data ?? []
  const [name, setName] = useState(clients[0].name)
  const [scope, setScope] = useState(everything)
  const client = clients.find((client) => client.name === name) ?? clients[0]
  const issue = useChange(() => api.post('/tokens', { body: { name, expires_at: inDays(usualDays) } }))
  const secret = issue.data?.secret
  const url = scope === everything ? mcp_url : `${mcp_url}/instances/${scope}`
  const fill = !secret && <ChangeButton change={issue}>Fill in a new token</ChangeButton>
  return (
    <Page title="Connect a client" description="Give an MCP client your tools. Its calls run as you.">
      <Section title="Choose">
        <SegmentedControl
          aria-label="Client"
          size="xs"
          maw={560}
          data={clients.map(({ name }) => name)}
          value={name}
          onChange={setName}
        />
        <Picker
          label="Tools"
          description="With all of them, the model searches for what it needs. One instance lists its tools directly."
          maw={560}
          value={scope}
          onChange={(id) => setScope(id ?? everything)}
          data={[
            { value: everything, label: 'All of your tools' },
            ...instances.map(({ id, label }) => ({ value: id, label: `${label} (${id})` })),
          ]}
        />
      </Section>
      <Section title="Copy" description={client.where} actions={fill}>
        <CodeView label="Set-up" text={client.setup(url, secret && `Bearer ${secret}`)} />
        {!secret && (
          <Text size="sm" c="dimmed">
            The client will ask you to sign in. For one that can't, fill in a token.
          </Text>
        )}
        {secret && (
          <Text size="sm" c="dimmed" role="status">
            This holds a new token that lasts {usualDays} days. It is never shown again, so copy it now, and keep it out
            of repositories.
          </Text>
        )}
      </Section>
    </Page>
  )
}
