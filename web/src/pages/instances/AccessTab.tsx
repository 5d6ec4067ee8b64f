import { Button, Group, Switch, Text } from '@mantine/core'
import { useApi } from '@/api/queries'
import { ReadOnly, useIsIn } from '@/app/rights'
import { Form } from '@/ui/Form'
import { Section } from '@/ui/Page'
import { Chips } from '@/ui/parts'
import { TagPicker } from '@/ui/pickers'
import { Banner } from '@/ui/states'
import { TagHolders } from '../tags/TagHolders'
import { useInstanceForm, type InstanceProps } from './useInstanceForm'

export function AccessTab(props: InstanceProps) {
  const { instance, definition } = props
  const form = useInstanceForm(props)
  const admin = useIsIn('admin')
  const readsTags = useIsIn('auditor')
  const known = useApi('/tags', {}, { enabled: readsTags }).data
  const restricts = (name: string) => (known?.find((tag) => tag.name === name)?.kind ?? 'filter') === 'filter'
  const { tags } = form.values
  const open = !tags.some(restricts)
  const flip = (
    <Button
      variant="default"
      onClick={() =>
        form.setFieldValue('tags', open ? [...tags, `custom:${definition.key}`] : tags.filter((tag) => !restricts(tag)))
      }
    >
      {open ? 'Restrict' : 'Open to all'}
    </Button>
  )
  return (
    <>
      <Form form={form} submit="Save" bar>
        <Section
          title="Access"
          description="Admins can use this instance, and so can anyone who has one of its filter tags."
          actions={admin && flip}
        >
          {admin ? (
            <TagPicker maw={560} {...form.getInputProps('tags')} />
          ) : (
            <>
              <Chips names={tags} />
              <Text size="sm" c="dimmed">
                Only an admin changes who may use it.
              </Text>
            </>
          )}
          {open && <Banner color="yellow">With no filter tag, every approved user can use this instance.</Banner>}
          <Group gap="xs">
            <Text size="sm" c="dimmed">
              From the connector
            </Text>
            <Chips names={instance.linked_tags} />
          </Group>
        </Section>
        <Section title="Sessions">
          <Switch
            label="Per-session config"
            disabled={!definition.allow_session_config && !instance.spec.allow_session_config}
            description={
              definition.allow_session_config
                ? 'Its users may make a throwaway copy with their own address and credentials, for one agent session.'
                : 'First allow per-session config in the definition.'
            }
            {...form.getInputProps('allow_session_config', { type: 'checkbox' })}
          />
        </Section>
      </Form>
      <ReadOnly value={!admin}>
        {readsTags &&
          instance.spec.tags
            ?.filter(restricts)
            .map((name) => <TagHolders key={name} name={name} title={`Who has ${name}`} />)}
      </ReadOnly>
    </>
  )
}
