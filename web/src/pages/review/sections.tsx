import { Section } from '@/ui/Page'
import { HttpAuthFields } from './AuthFields'
import { FieldsTable } from './FieldsTable'
import { More, SwitchAt } from './inputs'
import { HealthFields, MetaFields } from './MetaFields'

export function ConnectorSection({ saved }: { saved: boolean }) {
  return (
    <Section title="Connector">
      <MetaFields saved={saved} />
      <SwitchAt at="definition.allow_session_config" label="Allow per-session config override" />
      <More
        label="OAuth, SSO and health check"
        paths={['definition.auth', 'definition.health_op', 'definition.health_expect']}
      >
        <HttpAuthFields />
        <HealthFields />
      </More>
    </Section>
  )
}

export function ConfigsSection() {
  return (
    <Section title="Configs" description="What stays the same from call to call, such as an address or a key.">
      <FieldsTable at="definition.configs" kind="config" />
    </Section>
  )
}
