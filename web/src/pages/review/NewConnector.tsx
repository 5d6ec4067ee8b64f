import { Button } from '@mantine/core'
import { useState } from 'react'
import type { Schemas } from '@/api/client'
import { useApi } from '@/api/queries'
import { useIsIn } from '@/app/rights'
import { TextLink } from '@/ui/links'
import { Page, PageTabs } from '@/ui/Page'
import { Loading } from '@/ui/states'
import { Builder } from './Builder'
import { blankServer, named } from './drafts'
import { Picker } from './Picker'
import { ReviewForm } from './ReviewForm'
import { ServerForm } from './ServerForm'
import { Notes } from './Skipped'
import { FileSource, PasteSource } from './sources'

type Imported = Schemas['ImportedDraft']

export default function NewConnector() {
  // Importing is for admins. An owner starts from a server or a blank form.
  const imports = useIsIn('admin')
  const pasteModel = useApi('/drafts/extract', undefined, { enabled: imports })
  const taken = useApi('/connectors').data?.map(({ key }) => key) ?? []
  const [paste, setPaste] = useState('')
  const [file, setFile] = useState<Imported>()
  const [draft, setDraft] = useState<Imported>()
  const parent = <TextLink to="/connectors">Connectors</TextLink>

  if (draft) {
    const definition = named(draft, taken)
    const back = (
      <Button variant="default" onClick={() => window.confirm('Go back and lose this draft?') && setDraft(undefined)}>
        Back
      </Button>
    )
    return (
      <Page
        key="review"
        title="Review the connector"
        description="Nothing is saved yet."
        parent={parent}
        actions={back}
      >
        <Notes notes={draft.notes} />
        <ReviewForm definition={definition} values={draft.values} imported={definition} />
      </Page>
    )
  }
  if (file) {
    return (
      <Page title="Pick operations" description="Each becomes a tool." parent={parent}>
        <Picker
          draft={file}
          back={() => setFile(undefined)}
          onPicked={(definition) => setDraft({ ...file, definition, notes: [] })}
        />
      </Page>
    )
  }

  const model = pasteModel.data?.model
  const pasted = { paste, onPaste: setPaste, onDraft: setDraft }
  const importers = [
    { value: 'curl', label: 'cURL', content: <PasteSource {...pasted} /> },
    ...(model ? [{ value: 'ai', label: 'AI paste', content: <PasteSource {...pasted} model={model} /> }] : []),
    { value: 'import', label: 'Import', content: <FileSource onDraft={setFile} /> },
  ]
  const tabs = [
    ...(imports ? importers : []),
    { value: 'mcp', label: 'MCP server', content: <ServerForm definition={blankServer} /> },
    { value: 'blank', label: 'Blank', content: <Builder /> },
  ]
  return (
    <Page
      title="New connector"
      description="Start from what you have. You review it before anything is saved."
      parent={parent}
    >
      {pasteModel.isLoading ? <Loading /> : <PageTabs tabs={tabs} />}
    </Page>
  )
}
