import { Navigate, Outlet, useMatches } from '@tanstack/react-router'
import { Empty } from '@/ui/states'
import { ReadOnly, useIsIn, type Audience } from './rights'
import { Shell } from './Shell'
import { SignedIn } from './SignedIn'

export function Root() {
  const page = useMatches({
    select: (matches) => ({ audience: matches.at(-1)?.staticData.audience, home: matches.at(-1)?.pathname === '/' }),
  })
  if (page.audience === 'public') return <Outlet />
  return (
    <SignedIn>
      <InShell audience={page.audience ?? 'user'} home={page.home} />
    </SignedIn>
  )
}

function InShell({ audience, home }: { audience: Audience; home: boolean }) {
  const closed = !useIsIn(audience)
  const readOnly = !useIsIn('admin') && audience === 'auditor'
  if (closed && home) return <Navigate to="/tools" replace />
  return (
    <Shell>
      {closed ? (
        <Empty title="This page is for admins">Ask an admin if you need something from it.</Empty>
      ) : (
        <ReadOnly value={readOnly}>
          <Outlet />
        </ReadOnly>
      )}
    </Shell>
  )
}
