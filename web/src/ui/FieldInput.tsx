import { ColorInput, NativeSelect, Textarea, TextInput } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Schemas } from '@/api/client'
import { isBoolean, isSecret, takesJson, type Field } from './fields'

/** How the API shows a stored secret. Sent back as it is, it keeps the secret. */
export const storedSecret = '********'

interface Props {
  field: Field
  value?: string
  onChange: (value: string) => void
  error?: ReactNode
  disabled?: boolean
  'data-path'?: string
}

const hints: Partial<Record<Schemas['Widget'], string>> = {
  url: 'https://',
  datetime: '2030-01-31T09:00:00Z',
  kvlist: '[{"key": "name", "value": "text"}]',
}

/** The input that a field's widget asks for. Its value is text, and empty means not given. */
export function FieldInput({ field, value = '', onChange, error, disabled, 'data-path': path }: Props) {
  const common = {
    label: field.label || field.key,
    description: field.desc,
    required: field.required && !field.default,
    placeholder: field.default || (field.widget && hints[field.widget]),
    value,
    error,
    disabled,
    'data-path': path,
  }
  const input = { ...common, onChange: ({ target }: { target: { value: string } }) => onChange(target.value) }
  if (isSecret(field) && field.widget !== 'textarea') {
    // Typing replaces a stored secret's stars and never adds to them.
    return (
      <TextInput
        type="password"
        {...input}
        autoComplete="new-password"
        onFocus={({ target }) => value === storedSecret && target.select()}
        onChange={({ target }) => onChange(value === storedSecret ? replaceStars(target.value) : target.value)}
      />
    )
  }
  const choices = isBoolean(field) ? ['true', 'false'] : field.options?.split('|').map((choice) => choice.trim())
  if (choices && field.options !== '' && (isBoolean(field) || field.widget === 'dropdown')) {
    const unset = { value: '', label: field.default ? `Default (${field.default})` : 'Not set' }
    return <NativeSelect {...input} data={[unset, ...new Set([...choices, value].filter(Boolean))]} />
  }
  if (field.widget === 'color') return <ColorInput {...common} onChange={onChange} withEyeDropper={false} />
  if (takesJson(field) || ['textarea', 'kvlist', 'html'].includes(field.widget ?? '')) {
    return (
      <Textarea
        {...input}
        placeholder={common.placeholder || (takesJson(field) ? 'JSON' : undefined)}
        rows={3}
        resize="vertical"
        spellCheck={false}
        classNames={{ input: 'mono' }}
      />
    )
  }
  // A number is typed as text: a number input would round a 64-bit id.
  const inputMode = ({ number: 'decimal', email: 'email', url: 'url' } as const)[field.widget as string]
  return (
    <TextInput
      {...input}
      type={field.widget === 'date' ? 'date' : 'text'}
      inputMode={inputMode}
      autoComplete="off"
      spellCheck={false}
    />
  )
}

const replaceStars = (typed: string) => (/^\*{0,8}$/.test(typed) ? '' : typed.replace(storedSecret, ''))
