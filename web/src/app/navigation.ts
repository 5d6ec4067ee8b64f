import {
  IconActivity,
  IconBox,
  IconChartLine,
  IconChecklist,
  IconFingerprint,
  IconFlask,
  IconHistory,
  IconId,
  IconKey,
  IconLock,
  IconPlug,
  IconPlugConnected,
  IconSearch,
  IconShieldCheck,
  IconStack2,
  IconTag,
  IconTool,
  IconUser,
  IconUsersGroup,
  type Icon,
} from '@tabler/icons-react'
import type { Audience } from './rights'

interface NavGroup {
  title?: string
  audience?: Audience
  links: { to: string; label: string; icon: Icon; also?: string; audience?: Audience; userOnly?: boolean }[]
}

export const navigation: NavGroup[] = [
  {
    audience: 'auditor',
    links: [
      { to: '/', label: 'Overview', icon: IconChartLine },
      { to: '/connectors', label: 'Connectors', icon: IconPlug, also: '/instances', audience: 'reader' },
      { to: '/toolsets', label: 'Toolsets', icon: IconStack2 },
      { to: '/runs', label: 'Runs', icon: IconActivity },
      { to: '/searches', label: 'Searches', icon: IconSearch },
    ],
  },
  {
    title: 'Access',
    audience: 'auditor',
    links: [
      { to: '/admin/users', label: 'Users', icon: IconUser },
      { to: '/admin/groups', label: 'Groups', icon: IconUsersGroup },
      { to: '/admin/tags', label: 'Tags', icon: IconTag },
      { to: '/admin/providers', label: 'Identity providers', icon: IconId },
      { to: '/admin/changes', label: 'Changes', icon: IconHistory },
      { to: '/admin/trail', label: 'Audit trail', icon: IconShieldCheck },
    ],
  },
  {
    title: 'You',
    links: [
      { to: '/tools', label: 'Tools', icon: IconTool },
      { to: '/playground', label: 'Playground', icon: IconFlask },
      { to: '/approvals', label: 'Approvals', icon: IconChecklist, also: '/admin/webhooks' },
      { to: '/runs', label: 'Runs', icon: IconActivity, userOnly: true },
      { to: '/setup', label: 'Connect a client', icon: IconPlugConnected },
      { to: '/tokens', label: 'Tokens', icon: IconKey },
      { to: '/credentials', label: 'Credentials', icon: IconFingerprint },
      { to: '/tools/encfields', label: 'Encrypt', icon: IconLock },
      { to: '/workspace', label: 'Workspace', icon: IconBox },
    ],
  },
]

/** The address of the link that a page lies under: the longest that fits. */
export function sectionOf(pathname: string) {
  const under = (prefix?: string) => prefix !== undefined && (pathname + '/').startsWith(prefix + '/')
  const links = navigation
    .flatMap((group) => group.links)
    .filter(({ to, also }) => to === pathname || under(to) || under(also))
  return links.sort((a, b) => b.to.length - a.to.length)[0]?.to
}
