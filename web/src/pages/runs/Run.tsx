import { Paper } from '@mantine/core'
import { useParams } from '@tanstack/react-router'
import { useState } from 'react'
import { api, type Schemas } from '@/api/client'
import { useApi, useChange } from '@/api/queries'
import { useMe } from '@/app/me'
import { useIsIn } from '@/app/rights'
import { CallResultView } from '@/ui/CallResultView'
import { ChangeButton } from '@/ui/ChangeButton'
import { CodeView } from '@/ui/CodeView'
import { ConfirmButton } from '@/ui/dialogs'
import { count, duration, Time } from '@/ui/format'
import { TextLink } from '@/ui/links'
import { Page, Section } from '@/ui/Page'
import { Facts, Mono } from '@/ui/parts'
import { Banner, Failure, Loaded } from '@/ui/states'
import { Status } from '@/ui/Status'

export default function Run() {
  const path = useParams({ from: '/runs/$id' })
  const query = useApi(
    '/runs/{id}',
    { params: { path } },
    { refetchInterval: ({ state }) => state.data?.status === 'running' && 1000 },
  )
  const [retried, setRetried] = useState<Schemas['CallResult']>()
  const run = query.data
  return (
    <Page
      title={run ? `${run.instance}/${run.operation}` : 'Run'}
      parent={<TextLink to="/runs">Runs</TextLink>}
      badges={run && <Status of={run.status} />}
      actions={run && run.status !== 'running' && <RetryButton run={run} onDone={setRetried} />}
    >
      {retried && (
        <Section title="Retry">
          <CallResultView result={retried} />
        </Section>
      )}
      <Loaded query={query}>{(run) => <Details run={run} />}</Loaded>
    </Page>
  )
}

function RetryButton({ run, onDone }: { run: Schemas['Run']; onDone: (result: Schemas['CallResult']) => void }) {
  const action = () => api.post('/runs/{id}/retry', { params: { path: { id: run.id } } })
  const retry = useChange(action, { onDone })
  const { user } = useMe()
  if (!user.admin && user.id !== run.user_id) return null
  if (!run.write)
    return (
      <ChangeButton variant="default" change={retry}>
        Retry
      </ChangeButton>
    )
  return (
    <ConfirmButton
      label="Retry"
      title="Send this write again?"
      button={{ c: undefined }}
      action={action}
      onDone={onDone}
    >
      It runs as you, with the same arguments. If the first call took effect, it will take effect twice.
    </ConfirmButton>
  )
}

function Details({ run }: { run: Schemas['Run'] }) {
  const seesAll = useIsIn('auditor')
  return (
    <>
      {run.error && <Failure error={run.error} />}
      {run.status === 'unknown' && (
        <Banner color="yellow">
          The outcome was lost. Check upstream whether the call took effect before you retry.
        </Banner>
      )}
      <Paper withBorder p="lg">
        <Facts
          facts={{
            Started: <Time at={run.started_at} />,
            Took: run.status !== 'running' && duration(run.latency_ms),
            'HTTP status': run.http_status,
            Source: run.source,
            User: seesAll ? (
              <TextLink to="/admin/users/$user" params={{ user: run.user_id }}>
                {run.user}
              </TextLink>
            ) : (
              run.user
            ),
            Instance:
              seesAll && run.connector && !run.instance.startsWith('sw_') ? (
                <TextLink to="/instances/$id" params={{ id: run.instance }}>
                  {run.instance}
                </TextLink>
              ) : (
                run.instance
              ),
            Connector: run.connector && `${run.connector}, version ${run.version}`,
            'IP address': run.ip_address,
            'Run id': <Mono>{run.id}</Mono>,
            'Retry of': run.parent_run_id && (
              <TextLink to="/runs/$id" params={{ id: run.parent_run_id }}>
                <Mono>{run.parent_run_id}</Mono>
              </TextLink>
            ),
            Token: run.token_id && <Mono>{run.token_id}</Mono>,
            Session: run.session_id,
            Client: run.user_agent,
          }}
        />
      </Paper>
      <Excerpt title="Arguments" text={run.request} of={run.request_truncated && run.request_size} />
      <Excerpt title="Answer" text={run.response} of={run.response_truncated && run.response_size} />
    </>
  )
}

function Excerpt({ title, text, of }: { title: string; text: string; of?: number | false }) {
  if (!text && !of) return null
  return (
    <Section title={title} description={of && `The history keeps only the start of these ${count(of)} bytes.`} plain>
      <CodeView label={title} text={text} />
    </Section>
  )
}
