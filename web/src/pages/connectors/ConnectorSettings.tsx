import { useNavigate } from '@tanstack/react-router'
import { api, type Schemas } from '@/api/client'
import { useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { ConfirmButton } from '@/ui/dialogs'
import { plural, Time } from '@/ui/format'
import { TextLink } from '@/ui/links'
import { Section } from '@/ui/Page'
import { Danger, DangerSection, Facts, Mono } from '@/ui/parts'
import { sourceNames } from './summary'

export function ConnectorSettings({ summary }: { summary: Schemas['ConnectorSummary'] }) {
  const { key, name } = summary
  const at = { params: { path: { key } } }
  const navigate = useNavigate()
  const enable = useChange(() => api.post('/connectors/{key}/enable', at), { done: `${name} is enabled.` })
  const builtIn = summary.source === 'go'
  const toggle = summary.disabled ? (
    <ChangeButton variant="default" change={enable}>
      Enable definition
    </ChangeButton>
  ) : (
    <ConfirmButton
      label="Disable definition"
      title={`Disable ${name}?`}
      done={`${name} is disabled.`}
      action={() => api.post('/connectors/{key}/disable', at)}
    >
      Its tools stop working for everyone at once, until you enable it again.
    </ConfirmButton>
  )
  const remove = (
    <ConfirmButton
      label="Delete connector"
      title={`Delete ${name}?`}
      typed={key}
      done={`${name} is deleted.`}
      action={() => api.delete('/connectors/{key}', at)}
      onDone={() => navigate({ to: '/connectors' })}
    >
      This deletes its versions and {plural(summary.instances, 'instance')}, with their credentials. It can't be undone.
    </ConfirmButton>
  )
  return (
    <>
      <Section title="Details">
        <Facts
          facts={{
            Key: <Mono>{key}</Mono>,
            Source: sourceNames[summary.source],
            Category: summary.category,
            Instances: summary.single ? 'One at most' : 'Any number',
            Tag: (
              <TextLink to="/admin/tags/$name" params={{ name: `custom:${key}` }}>
                custom:{key}
              </TextLink>
            ),
            History: (
              <TextLink to="/runs" search={{ connector: key }}>
                Runs
              </TextLink>
            ),
            Updated: <Time at={summary.updated_at} />,
          }}
        />
      </Section>
      <DangerSection>
        <Danger title={summary.disabled ? 'Disabled' : 'Disable'} action={toggle}>
          A disabled connector keeps its instances and serves no tools.
        </Danger>
        {!builtIn && (
          <Danger title="Delete" action={remove}>
            The run history stays. So does the tag, so a new connector with this key gets the same grants.
          </Danger>
        )}
      </DangerSection>
    </>
  )
}
