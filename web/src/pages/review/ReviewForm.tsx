import { useState } from 'react'
import type { Schemas } from '@/api/client'
import { Section } from '@/ui/Page'
import { HttpAuthFields } from './AuthFields'
import { FieldsTable } from './FieldsTable'
import { More, SwitchAt } from './inputs'
import { FirstInstance, TestValues } from './InstanceSection'
import { HealthFields, MetaFields } from './MetaFields'
import { Operations } from './Operations'
import { usePreview } from './preview'
import { SaveForm, useDraft, type SaveOptions } from './SaveForm'
import { Store, type Definition } from './store'

interface Props extends SaveOptions {
  definition: Definition
  /** The config values that the source gave. */
  values?: Record<string, string>
  /** A saved connector's instances. */
  instances?: Schemas['InstanceSpec'][]
}

/** The one form of every HTTP connector, new or saved. */
export function ReviewForm({ definition, values, instances, ...options }: Props) {
  const [store] = useState(() => new Store(definition, instances?.[0] ?? { config: values }))
  const preview = usePreview(useDraft(store))
  const saved = instances !== undefined
  return (
    <SaveForm store={store} live={preview.problems} {...options}>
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
      <Section title="Configs" description="What stays the same from call to call, such as an address or a key.">
        <FieldsTable at="definition.configs" kind="config" />
      </Section>
      {saved ? <TestValues instances={instances} /> : <FirstInstance />}
      <Operations preview={preview} saved={saved} />
    </SaveForm>
  )
}
