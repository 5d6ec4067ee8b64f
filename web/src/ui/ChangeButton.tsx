import { Button, type ButtonProps } from '@mantine/core'
import { useReadOnly } from '@/app/rights'

/** A button that makes a change of useChange at once. */
export function ChangeButton({
  change,
  ...button
}: ButtonProps & { change: { isPending: boolean; mutate: () => void } }) {
  return !useReadOnly() && <Button {...button} loading={change.isPending} onClick={() => change.mutate()} />
}
