import { notifications } from '@mantine/notifications'
import {
  MutationCache,
  QueryCache,
  QueryClient,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from '@tanstack/react-query'
import { ApiError, send, type Answer, type Init, type Path, type Schemas } from './client'

export const isSignedOut = (error: unknown) => error instanceof ApiError && error.code === 'unauthenticated'

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError(error, query) {
      if (query.queryKey[0] !== '/me') noticeSignOut(error)
    },
  }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
})

function noticeSignOut(error: Error) {
  if (isSignedOut(error))
    void queryClient.invalidateQueries({ queryKey: ['/me'], predicate: ({ state }) => state.data !== undefined })
}

type Options<T> = Omit<UseQueryOptions<T>, 'queryKey' | 'queryFn'>

/** Reads a route of the API, and again after every change. */
export function useApi<P extends Path<'get'>>(path: P, init?: Init<'get', P>, options?: Options<Answer<'get', P>>) {
  return useQuery({
    queryKey: [path, init],
    queryFn: ({ signal }) => send('get', path, { ...init, signal }) as Promise<Answer<'get', P>>,
    ...options,
  })
}

export interface ChangeOptions<Result> {
  /** What a notice says when it worked. */
  done?: string
  /** Runs before the page reads again, so it may leave a page whose subject is gone. */
  onDone?: (result: Result) => unknown
  /** The caller shows the error itself. Otherwise a notice does. */
  inline?: boolean
}

/** Changes something, passes on its warnings, and stays pending until the page has read again. */
export function useChange<Result, Input = void>(
  change: (input: Input) => Promise<Result>,
  options: ChangeOptions<Result> = {},
) {
  return useMutation({
    mutationFn: change,
    async onSuccess(result) {
      if (options.done) notify(options.done, 'green')
      if (isOutcome(result)) warnOf(result)
      await options.onDone?.(result)
      await queryClient.invalidateQueries()
    },
    onError(error) {
      if (!options.inline) notify(sentence(error.message), 'red')
      if (error instanceof ApiError && error.code === 'conflict') void queryClient.invalidateQueries()
    },
  })
}

const isOutcome = (result: unknown): result is Schemas['Outcome'] => result instanceof Object && 'lagging' in result

function warnOf({ warnings, lagging }: Schemas['Outcome']) {
  for (const warning of warnings) notify(sentence(warning.message), 'yellow')
  if (lagging.length > 0) notify(`Saved, but these replicas don't serve it yet: ${lagging.join(', ')}.`, 'yellow')
}

export function notify(message: string, color: 'green' | 'yellow' | 'red') {
  const autoClose = color === 'green' ? 3000 : 10000
  notifications.show({ message, color, autoClose, withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } })
}

/** The API's messages start in lower case. One that starts with a key or an address is left so. */
export const sentence = (message: string) => message.replace(/^[a-z](?=[a-z']*[ ,])/, (first) => first.toUpperCase())
