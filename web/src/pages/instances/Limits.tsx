import { NumberInput, SimpleGrid } from '@mantine/core'
import type { Schemas } from '@/api/client'
import { PagedTable, type Column } from '@/ui/DataTable'
import { wholeNumber } from '@/ui/fields'
import { Section } from '@/ui/Page'
import { Mono } from '@/ui/parts'
import { Empty } from '@/ui/states'
import type { useInstanceForm } from './useInstanceForm'

type Operation = Schemas['Operation']

const limits = [
  ['timeout_seconds', 'Timeout in seconds', 'Default'],
  ['max_concurrency', 'Calls at once', '512 on each gateway'],
  ['rate_limit_rpm', 'Calls a minute', 'No limit'],
  ['user_rate_limit_rpm', 'Calls a minute, each user', 'No limit'],
  ['approval_ttl_seconds', 'Seconds until an approval expires', '3600'],
] as const

export function Limits({ form, operations }: { form: ReturnType<typeof useInstanceForm>; operations: Operation[] }) {
  const switches = form.values.ops
  const limitOf = ({ key }: Operation) => (
    <NumberInput
      aria-label={`Calls a minute: ${key}`}
      placeholder="No limit"
      size="xs"
      w={110}
      disabled={form.readOnly}
      {...wholeNumber}
      value={switches[key]?.rate_limit_rpm ?? ''}
      onChange={(typed) =>
        form.setFieldValue('ops', {
          ...switches,
          [key]: { ...switches[key], rate_limit_rpm: Number(typed) || undefined },
        })
      }
    />
  )
  const columns: Column<Operation>[] = [
    { title: 'Operation', cell: ({ key }) => <Mono>{key}</Mono> },
    { title: 'Calls a minute', fit: true, cell: limitOf },
  ]
  return (
    <Section title="Limits" description="Calls are counted across all gateways.">
      <SimpleGrid cols={{ base: 1, xs: 2 }} maw={560}>
        {limits.map(([name, label, placeholder]) => (
          <NumberInput
            key={name}
            label={label}
            placeholder={placeholder}
            {...wholeNumber}
            {...form.getInputProps(name)}
          />
        ))}
      </SimpleGrid>
      <PagedTable
        label="Limits of operations"
        rows={operations}
        rowKey={({ key }) => key}
        columns={columns}
        text={({ key, name }) => `${key} ${name}`}
        empty={<Empty title="No operations" />}
      />
    </Section>
  )
}
