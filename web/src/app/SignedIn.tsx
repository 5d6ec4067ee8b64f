import { Button, Text } from '@mantine/core'
import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react'
import { api } from '@/api/client'
import { isSignedOut, useApi, useChange } from '@/api/queries'
import { CardPage } from '@/ui/CardPage'
import { Failure } from '@/ui/states'
import { MeContext } from './me'

const SignIn = lazy(() => import('@/pages/signin/SignIn'))
const SignInAgain = lazy(() => import('@/pages/signin/SignInAgain'))

/** Shows its children to an approved user. Anyone else signs in, or waits, at the same address. */
export function SignedIn({ children }: { children: ReactNode }) {
  const {
    data: me,
    error,
    refetch,
  } = useApi('/me', undefined, {
    refetchInterval: ({ state }) => state.data?.user.status === 'pending' && 3000,
    // With no answer to keep, reading again would empty the sign-in form.
    refetchOnWindowFocus: ({ state }) => state.data !== undefined,
  })
  const firstUser = useFirstUser(me?.user.id)
  if (!me && isSignedOut(error))
    return (
      <Suspense>
        <SignIn />
      </Suspense>
    )
  if (!me)
    return (
      error && (
        <CardPage title="Something is wrong">
          <Failure error={error} retry={refetch} />
        </CardPage>
      )
    )
  if (me.user.id !== firstUser) return null
  if (me.user.status !== 'approved') return <Waiting email={me.user.email} />
  return (
    <MeContext value={me}>
      {children}
      <Suspense>{isSignedOut(error) && <SignInAgain />}</Suspense>
    </MeContext>
  )
}

/** Starts afresh when someone else signs in, who must not inherit what the first user read or typed. */
function useFirstUser(id?: string) {
  const [first, setFirst] = useState(id)
  if (first === undefined && id !== undefined) setFirst(id)
  useEffect(() => {
    if (id !== first) location.reload()
  }, [id, first])
  return first
}

function Waiting({ email }: { email: string }) {
  const signOut = useSignOut()
  return (
    <CardPage title="Waiting for approval">
      <Text>An admin has to approve {email}. This page goes on by itself when they have.</Text>
      <Button variant="default" onClick={() => signOut.mutate()}>
        Sign out
      </Button>
    </CardPage>
  )
}

/** Loading the page afresh leaves nothing of one user in memory for the next. */
export const useSignOut = () => useChange(() => api.delete('/session'), { onDone: () => location.reload() })
