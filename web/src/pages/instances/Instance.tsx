import { Group } from '@mantine/core'
import { useParams } from '@tanstack/react-router'
import { useApi } from '@/api/queries'
import { ReadOnly, useOwns } from '@/app/rights'
import { ButtonLink, TextLink } from '@/ui/links'
import { Page, PageTabs } from '@/ui/Page'
import { Quiet } from '@/ui/parts'
import { Banner, Failure, Loading } from '@/ui/states'
import { Status } from '@/ui/Status'
import { ConnectorBanners } from '../connectors/banners'
import { AccessTab } from './AccessTab'
import { ConfigTab } from './ConfigTab'
import { DuplicateButton } from './create'
import { OperationsTab } from './OperationsTab'
import { useServed } from './served'
import { SettingsTab } from './SettingsTab'

export default function Instance() {
  const { id } = useParams({ from: '/instances/$id' })
  const found = useApi('/instances/{id}', { params: { path: { id } } })
  const key = found.data?.spec.connector ?? ''
  const owns = useOwns(key)
  const connector = useApi('/connectors/{key}', { params: { path: { key } } }, { enabled: key !== '' })
  const { definition, error } = useServed(connector.data)
  const [instance, summary] = [found.data, connector.data?.summary]
  const failure = found.error ?? connector.error ?? error
  const failed = failure && <Failure error={failure} retry={() => location.reload()} />
  const parent = (
    <Group gap={6}>
      <TextLink to="/connectors">Connectors</TextLink>
      {summary && (
        <>
          <Quiet>/</Quiet>
          <TextLink to="/connectors/$key" params={{ key }}>
            {summary.name}
          </TextLink>
        </>
      )}
    </Group>
  )
  if (!instance || !summary || !definition)
    return (
      <Page title={id} parent={parent}>
        {failed ?? <Loading />}
      </Page>
    )

  const props = { instance, definition }
  const actions = (
    <>
      <ButtonLink variant="default" to="/runs" search={{ instance: id }}>
        Runs
      </ButtonLink>
      {!summary.single && <DuplicateButton id={id} />}
      {instance.status === 'ready' && (
        <ButtonLink to="/playground" search={{ instance: id }}>
          Try it
        </ButtonLink>
      )}
    </>
  )
  return (
    <ReadOnly value={!owns}>
      <Page
        title={instance.spec.label || id}
        description={`Tool ids start with conn:${id}/`}
        parent={parent}
        badges={<Status of={instance.status} />}
        actions={actions}
      >
        {failed}
        <ConnectorBanners summary={summary} />
        {instance.missing_keys.length > 0 && (
          <Banner color="yellow">Its tools stay hidden until it has {instance.missing_keys.join(', ')}.</Banner>
        )}
        <PageTabs
          tabs={[
            { value: 'config', label: 'Config', content: <ConfigTab {...props} /> },
            { value: 'operations', label: 'Operations', content: <OperationsTab {...props} /> },
            { value: 'access', label: 'Access', content: <AccessTab {...props} /> },
            { value: 'settings', label: 'Settings', content: <SettingsTab {...props} /> },
          ]}
        />
      </Page>
    </ReadOnly>
  )
}
