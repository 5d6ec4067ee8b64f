package importer

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on an imported file.
const (
	MaxFileBytes = 64 << 20
	MaxNesting   = 100
)

// Decode returns a file's text as UTF-8 with no byte order mark.
func Decode(data []byte) ([]byte, error) {
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MB: export a smaller part of it", MaxFileBytes>>20)
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the input is not UTF-8 text, nor UTF-16 with a byte order mark: save it as UTF-8")
	}
	return text, nil
}

// ReadAll reads one byte past the limit, so that a larger source is refused and not read in part.
func ReadAll(source io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(source, MaxFileBytes+1))
}

// DecodeFile is Decode for a file that may be gzipped.
func DecodeFile(data []byte) ([]byte, error) {
	if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil && len(data) <= MaxFileBytes {
		if data, err = ReadAll(packed); err != nil {
			return nil, errors.New("the gzip file is damaged or cut short: download it again")
		}
	}
	return Decode(data)
}

// ReadJSON decodes a JSON file into v. Its errors give the line, and quote no value.
func ReadJSON(data []byte, v any) error {
	text, err := DecodeFile(data)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty")
	}
	if nesting(text) > MaxNesting {
		return fmt.Errorf("the file nests deeper than the limit of %d levels", MaxNesting)
	}
	err = json.Unmarshal(text, v, Lenient)
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: the file is not valid JSON (%w): check that it is of the format named, or export it again", line(bad.ByteOffset), bad.Err)
	}
	if bad, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("line %d: the value at %q has the wrong type for this format", line(bad.ByteOffset), bad.JSONPointer)
	}
	return err
}

// Lenient accepts what other programs write: repeated names and lone surrogates.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// nesting returns the depth of JSON text, as far as it is valid and within the limit.
func nesting(text []byte) int {
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), Lenient)
	deepest := 0
	for deepest <= MaxNesting {
		if _, err := dec.ReadToken(); err != nil {
			break
		}
		deepest = max(deepest, dec.StackDepth())
	}
	return deepest
}
