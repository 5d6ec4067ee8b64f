import { Stack, Switch } from '@mantine/core'
import { useNavigate } from '@tanstack/react-router'
import { api, type Schemas } from '@/api/client'
import { useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { ConfirmButton } from '@/ui/dialogs'
import { FieldInput } from '@/ui/FieldInput'
import type { Field } from '@/ui/fields'
import { Form } from '@/ui/Form'
import { Section } from '@/ui/Page'
import { Danger, DangerSection } from '@/ui/parts'
import { Limits } from './Limits'
import { useInstanceForm, type InstanceProps } from './useInstanceForm'

const tlsFields: Field[] = [
  { key: 'ca', label: 'Private CA', widget: 'textarea' },
  { key: 'cert', label: 'Client certificate', widget: 'textarea' },
  {
    key: 'key',
    label: 'Client key',
    widget: 'textarea',
    secret: true,
    desc: 'Stored encrypted. Clearing the certificate removes it.',
  },
]

export function SettingsTab(props: InstanceProps) {
  const form = useInstanceForm(props)
  return (
    <>
      <Form form={form} submit="Save" bar>
        <Limits form={form} operations={props.definition.ops ?? []} />
        <Section title="Privacy">
          <Switch
            label="Each user brings their own credentials"
            aria-label="Each user brings their own credentials"
            description="A call without one answers with the link to connect it. Turning this off deletes what users have connected."
            {...form.getInputProps('per_user', { type: 'checkbox' })}
          />
          <Switch
            label="Keep content out of the audit trail"
            aria-label="Keep content out of the audit trail"
            description="Runs record who called what and when, without arguments, answers or error texts. They can't be retried."
            {...form.getInputProps('omit_content', { type: 'checkbox' })}
          />
        </Section>
        <Section
          title="TLS"
          description="For an upstream with a private CA, or one that asks for a client certificate. Paste PEM."
        >
          <Stack maw={560}>
            {tlsFields.map((field) => (
              <FieldInput key={field.key} field={field} {...form.getInputProps(`tls.${field.key}`)} />
            ))}
          </Stack>
        </Section>
      </Form>
      <DangerZone instance={props.instance} />
    </>
  )
}

function DangerZone({ instance: { spec, revision } }: { instance: Schemas['Instance'] }) {
  const { id } = spec
  const navigate = useNavigate()
  const flip = () =>
    api.put('/instances/{id}', {
      params: { path: { id }, query: { revision } },
      body: { ...spec, disabled: !spec.disabled },
    })
  const enable = useChange(flip, { done: `${id} is enabled.` })
  const toggle = spec.disabled ? (
    <ChangeButton variant="default" change={enable}>
      Enable instance
    </ChangeButton>
  ) : (
    <ConfirmButton label="Disable instance" title={`Disable ${id}?`} done={`${id} is disabled.`} action={flip}>
      Its tools stop working for everyone at once, until you enable it again.
    </ConfirmButton>
  )
  const remove = (
    <ConfirmButton
      label="Delete instance"
      title={`Delete ${id}?`}
      typed={id}
      done={`${id} is deleted.`}
      action={() => api.delete('/instances/{id}', { params: { path: { id } } })}
      onDone={() => navigate({ to: '/connectors/$key', params: { key: spec.connector }, ignoreBlocker: true })}
    >
      Its config and credentials are deleted with it. This can't be undone.
    </ConfirmButton>
  )
  return (
    <DangerSection>
      <Danger title={spec.disabled ? 'Disabled' : 'Disable'} action={toggle}>
        A disabled instance keeps its config and serves no tools.
      </Danger>
      <Danger title="Delete" action={remove}>
        The run history stays.
      </Danger>
    </DangerSection>
  )
}
