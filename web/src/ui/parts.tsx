import { Badge, Box, Group, SimpleGrid, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { Section } from './Page'
import { useReadOnly } from '@/app/rights'

/** A table cell's name, with a quieter line under it. */
export function Titled({ note, children }: { note?: ReactNode; children: ReactNode }) {
  return (
    <Box miw={0}>
      <Text component="div" inherit fw={500}>
        {children}
      </Text>
      {note && (
        <Text c="dimmed" size="xs" lineClamp={2}>
          {note}
        </Text>
      )}
    </Box>
  )
}

export const Mono = ({ children }: { children: ReactNode }) => <span className="mono">{children}</span>

export const Quiet = ({ children }: { children: ReactNode }) => (
  <Text span inherit c="dimmed">
    {children}
  </Text>
)

const chipsShown = 4

/** The first few of a list of names. */
export function Chips({ names, none = 'None' }: { names: string[]; none?: string }) {
  if (names.length === 0) return <Quiet>{none}</Quiet>
  return (
    <Group gap={4}>
      {names.slice(0, chipsShown).map((name) => (
        <Badge key={name} color="gray" maw={200} styles={{ label: { overflow: 'hidden' } }}>
          {name}
        </Badge>
      ))}
      {names.length > chipsShown && <Quiet>+{names.length - chipsShown}</Quiet>}
    </Group>
  )
}

/** Named values side by side. Those that are missing are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <SimpleGrid component="dl" cols={{ base: 2, md: 4 }} m={0}>
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value))
        .map(([name, value]) => (
          <Box key={name} miw={0}>
            <Text component="dt" size="xs" c="dimmed">
              {name}
            </Text>
            <Text component="dd" size="sm">
              {value}
            </Text>
          </Box>
        ))}
    </SimpleGrid>
  )
}

/** One action of a danger zone, with what it does. */
export function DangerSection({ children }: { children: ReactNode }) {
  return !useReadOnly() && <Section title="Danger zone">{children}</Section>
}

export function Danger({ title, action, children }: { title: string; action: ReactNode; children: ReactNode }) {
  return (
    <Group justify="space-between" gap="sm">
      <Box flex="1 1 260px">
        <Text fw={500} size="sm">
          {title}
        </Text>
        <Text c="dimmed" size="sm">
          {children}
        </Text>
      </Box>
      {action}
    </Group>
  )
}
