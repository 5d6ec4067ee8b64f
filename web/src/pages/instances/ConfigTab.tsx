import { Button, Group, Stack, Text, Textarea, TextInput } from '@mantine/core'
import { api, type Schemas } from '@/api/client'
import { useChange } from '@/api/queries'
import { useReadOnly } from '@/app/rights'
import { CallResultView } from '@/ui/CallResultView'
import { ChangeButton } from '@/ui/ChangeButton'
import { ConfigFields } from '@/ui/ConfigFields'
import { ConfirmButton } from '@/ui/dialogs'
import { Form } from '@/ui/Form'
import { Time } from '@/ui/format'
import { connectAccount } from '@/ui/login'
import { Section } from '@/ui/Page'
import { Failure } from '@/ui/states'
import { Status } from '@/ui/Status'
import { useInstanceForm, type InstanceProps } from './useInstanceForm'

export function ConfigTab(props: InstanceProps) {
  const {
    instance,
    definition: { configs = [], health_op },
  } = props
  const form = useInstanceForm(props)
  return (
    <>
      {instance.account && <Account id={instance.spec.id} account={instance.account} />}
      <Form form={form} submit="Save" bar>
        {configs.length > 0 && (
          <Section title="Config" description="Secrets are stored encrypted and never shown again.">
            <Stack maw={560}>
              <ConfigFields fields={configs} inputProps={form.getInputProps} under="config" />
            </Stack>
          </Section>
        )}
        <Section title="What the model sees">
          <Stack maw={560}>
            <TextInput label="Label" placeholder={props.definition.name} {...form.getInputProps('label')} />
            <Textarea
              label="Note"
              description="When to use this instance rather than another."
              rows={3}
              {...form.getInputProps('note')}
            />
          </Stack>
        </Section>
      </Form>
      {health_op && <Health id={instance.spec.id} operation={health_op} />}
    </>
  )
}

function Account({ id, account }: { id: string; account: Schemas['Account'] }) {
  const connect = useChange(() => connectAccount({ instance: id }), { done: 'The account is connected.', inline: true })
  const connected = account.status === 'connected'
  const actions = !useReadOnly() && (
    <>
      {account.status !== 'not_connected' && (
        <ConfirmButton
          label="Disconnect"
          title="Disconnect the account?"
          action={() => api.delete('/instances/{id}/account', { params: { path: { id } } })}
        >
          Calls to this instance fail until someone connects an account again.
        </ConfirmButton>
      )}
      <Button variant={connected ? 'default' : 'filled'} onClick={() => connect.mutate()}>
        {connected ? 'Reconnect' : 'Connect account'}
      </Button>
    </>
  )
  return (
    <Section title="Account" description="Every call to this instance uses this OAuth account." actions={actions}>
      <Group gap="xs">
        <Status of={account.status} />
        <Text size="sm" c="dimmed" role="status">
          {connect.isPending
            ? 'Finish signing in in the other window.'
            : (account.reason ??
              (account.connected_at && (
                <>
                  By {account.connected_by}, <Time at={account.connected_at} />
                </>
              )))}
        </Text>
      </Group>
      {connect.error && <Failure error={connect.error} />}
    </Section>
  )
}

function Health({ id, operation }: { id: string; operation: string }) {
  const check = useChange(() => api.post('/instances/{id}/check', { params: { path: { id } } }))
  const run = (
    <ChangeButton variant="default" change={check}>
      Check now
    </ChangeButton>
  )
  return (
    <Section title="Health" description={`Runs ${operation} with the saved config.`} actions={run}>
      {check.data && <CallResultView result={check.data} />}
    </Section>
  )
}
