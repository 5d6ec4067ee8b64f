import { Stack } from '@mantine/core'
import { api, invalid, type Schemas } from '@/api/client'
import { useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { CodeView } from '@/ui/CodeView'
import { ConfigFields, withBlanks } from '@/ui/ConfigFields'
import { ConfirmButton } from '@/ui/dialogs'
import { storedSecret } from '@/ui/FieldInput'
import { isSecret } from '@/ui/fields'
import { Form, useApiForm } from '@/ui/Form'
import { Section } from '@/ui/Page'
import { Banner, Failure } from '@/ui/states'
import { Status } from '@/ui/Status'

interface Props {
  session: string
  instance: Schemas['SessionInstance']
}

const act = ({ session, instance }: Props, action: string, values?: Record<string, string>) =>
  api.post('/me/workspace', { body: { action, session_id: session, connector_id: instance.id, values } })

export function SessionInstance(props: Props) {
  const { id, label, missing_keys, testable, waiting, asked_keys, reason } = props.instance
  const duplicate = useChange(() => act(props, 'duplicate'))
  const test = useChange(() => act(props, 'test') as Promise<{ ok: boolean; error?: string; response?: unknown }>)
  const small = { variant: 'default', size: 'xs' }
  const actions = (
    <>
      <Status of={missing_keys.length > 0 ? 'needs_setup' : 'ready'} />
      {testable && (
        <ChangeButton {...small} change={test}>
          Test
        </ChangeButton>
      )}
      <ChangeButton {...small} change={duplicate}>
        Duplicate
      </ChangeButton>
      <ConfirmButton label="Remove" title={`Remove ${label}?`} button={small} action={() => act(props, 'remove')}>
        Its config and credentials are deleted with it.
      </ConfirmButton>
    </>
  )
  return (
    <Section title={label} description={id} actions={actions}>
      {waiting && (
        <Banner color="blue">
          Your agent is waiting for {asked_keys.join(', ') || 'this config'}.{reason && ` It says: “${reason}”`}
        </Banner>
      )}
      <ConfigForm {...props} />
      {test.data?.ok === false && <Failure error={test.data.error} />}
      {test.data?.ok && <CodeView label="Test answer" text={JSON.stringify(test.data.response ?? null)} />}
    </Section>
  )
}

/** Shows every config, not only those asked for: a person must see the address that their secret will go to. */
function ConfigForm(props: Props) {
  const { fields, config } = props.instance
  const form = useApiForm({
    initial: { values: withBlanks(fields, config) },
    revision: JSON.stringify(config),
    done: 'Saved. Your agent can go on.',
    async save({ values }) {
      const missing = fields.find(({ key, required }) => required && !values[key])
      if (missing) throw invalid(`values.${missing.key}`, 'This is required.')
      await act(
        props,
        'set_config',
        Object.fromEntries(Object.entries(values).filter(([, value]) => value !== storedSecret)),
      )
      for (const field of fields)
        if (isSecret(field) && values[field.key]) form.setFieldValue(`values.${field.key}`, storedSecret)
    },
  })
  return (
    <Form form={form} submit="Save">
      <Stack maw={560}>
        <ConfigFields
          fields={fields.map((field) => ({
            ...field,
            hidden: field.hidden && !config[field.key] && !props.instance.asked_keys.includes(field.key),
          }))}
          inputProps={form.getInputProps}
          under="values"
        />
      </Stack>
    </Form>
  )
}
