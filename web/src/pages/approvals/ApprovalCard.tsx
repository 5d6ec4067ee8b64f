import { Group, Text, TextInput } from '@mantine/core'
import { api, type Schemas } from '@/api/client'
import { useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { CodeView } from '@/ui/CodeView'
import { DialogButton } from '@/ui/dialogs'
import { DiffView } from '@/ui/DiffView'
import { Form, useApiForm } from '@/ui/Form'
import { Time } from '@/ui/format'
import { Section } from '@/ui/Page'
import { Facts, Mono } from '@/ui/parts'
import { Banner } from '@/ui/states'

interface Props {
  approval: Schemas['Approval']
}

/** Spells out the characters that can't be seen or that reorder text, since a model reads them all the same. */
const spelledOut = (text: string) =>
  text.replaceAll(/[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (hidden) =>
    hidden.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )

const shown = (value: unknown) =>
  value === undefined ? value : spelledOut(typeof value === 'string' ? value : JSON.stringify(value, null, 2))

export function ApprovalCard({ approval }: Props) {
  const { id, kind, instance, connector, operation, user, requested_at, expires_at, ran_at, session_origins } = approval
  const differences = approval.differences?.map(({ path, before, after }) => ({
    path: spelledOut(path),
    before: shown(before),
    after: shown(after),
  }))
  const title =
    kind === 'call' ? `Call of ${operation}` : `${approval.new ? 'New' : 'Changed'} tool ${operation} of ${connector}`
  return (
    <Section title={title} description={<Mono>{id}</Mono>}>
      <Facts
        facts={{
          Caller: user,
          Instance: instance,
          Since: <Time at={requested_at} />,
          Expires: expires_at && <Time at={expires_at} />,
        }}
      />
      {ran_at && (
        <Banner color="yellow">
          The same call already ran, <Time at={ran_at} />. Approving this lets it run again.
        </Banner>
      )}
      {session_origins && (
        <Banner color="yellow">
          It goes to the caller's own copy of the instance, at {session_origins.join(', ')}.
        </Banner>
      )}
      {differences ? (
        <DiffView differences={differences} />
      ) : (
        <CodeView label={`Arguments of ${id}`} text={spelledOut(JSON.stringify(approval.arguments))} />
      )}
      {approval.decidable ? (
        <Decision approval={approval} />
      ) : (
        <Text size="sm" c="dimmed">
          This call is your own, so another person must decide. Once it is approved, repeat it.
        </Text>
      )}
    </Section>
  )
}

function Decision({ approval }: Props) {
  const isCall = approval.kind === 'call'
  const approve = useChange(() => api.post('/approvals/{id}/approve', { params: { path: { id: approval.id } } }), {
    done: isCall ? 'Approved. It runs once, when the caller repeats it.' : 'Accepted. The tool is served.',
  })
  return (
    <Group gap="xs">
      <ChangeButton change={approve}>{isCall ? 'Approve' : 'Accept'}</ChangeButton>
      <DialogButton label="Deny" title={`Deny ${approval.operation}?`} variant="default">
        {(close) => <Denial approval={approval} close={close} />}
      </DialogButton>
    </Group>
  )
}

function Denial({ approval: { id, kind }, close }: Props & { close: () => void }) {
  const form = useApiForm({
    initial: { reason: '' },
    done: 'Denied.',
    onDone: close,
    save: (body) => api.post('/approvals/{id}/deny', { params: { path: { id } }, body }),
  })
  return (
    <Form form={form} submit="Deny" unguarded>
      <TextInput
        label="Reason"
        description={kind === 'call' ? 'The caller is told it.' : 'The tool stays withheld until it changes again.'}
        data-autofocus
        {...form.getInputProps('reason')}
      />
    </Form>
  )
}
