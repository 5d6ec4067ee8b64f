import { useState } from 'react'
import type { Schemas } from '@/api/client'
import { FirstInstance, TestValues } from './InstanceSection'
import { Operations } from './Operations'
import { usePreview } from './preview'
import { SaveForm, useDraft, type SaveOptions } from './SaveForm'
import { ConfigsSection, ConnectorSection } from './sections'
import { Store, type Definition } from './store'

interface Props extends SaveOptions {
  definition: Definition
  /** The config values that the source gave. */
  values?: Record<string, string>
  /** A saved connector's instances. */
  instances?: Schemas['InstanceSpec'][]
}

/** The form of an HTTP connector that was imported or saved. */
export function ReviewForm({ definition, values, instances, ...options }: Props) {
  const [store] = useState(() => new Store(definition, instances?.[0] ?? { config: values }))
  const preview = usePreview(useDraft(store))
  const saved = instances !== undefined
  return (
    <SaveForm store={store} live={preview.problems} {...options}>
      <ConnectorSection saved={saved} />
      <ConfigsSection />
      {saved ? <TestValues instances={instances} /> : <FirstInstance />}
      <Operations preview={preview} saved={saved} />
    </SaveForm>
  )
}
