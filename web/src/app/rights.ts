import { createContext, use } from 'react'
import type { Schemas } from '@/api/client'
import { useMe } from './me'

/** Who may open a page. A public page has no shell around it. The API enforces the same. */
export type Audience = 'public' | 'user' | 'reader' | 'owner' | 'auditor' | 'admin'

/** An admin is in every audience. Readers, who see connectors, are auditors and owners. */
export function isIn(audience: Audience, { admin, effective_roles: roles = [] }: Schemas['User']) {
  const auditor = roles.includes('auditor')
  const owner = roles.some((role) => role.startsWith('owner:'))
  return admin || { public: true, user: true, reader: auditor || owner, owner, auditor, admin }[audience]
}

export const useIsIn = (audience: Audience) => isIn(audience, useMe().user)

/** Whether the user may change a connector and its instances. */
export function useOwns(key: string) {
  const { admin, effective_roles: roles = [] } = useMe().user
  return admin || roles.includes(`owner:${key}`)
}

/** Where it is true, the buttons that change something are left out and forms are locked. */
export const ReadOnly = createContext(false)

export const useReadOnly = () => use(ReadOnly)
