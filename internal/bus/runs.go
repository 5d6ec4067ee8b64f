package bus

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/golang/snappy"
)

// packedMark starts a compressed message of the audit stream. No RunBatch starts with it.
var packedMark = []byte{0}

// packFrom is the size from which a batch has several runs, which have much in common.
const packFrom = 4 << 10

// PackRuns makes an encoded RunBatch a message of the audit stream, reusing the room of buffer.
// NATS copies, hashes and syncs every byte, which costs more than compressing it.
func PackRuns(buffer, batch []byte) []byte {
	if len(batch) < packFrom {
		return append(buffer[:0], batch...)
	}
	buffer = slices.Grow(append(buffer[:0], packedMark...), snappy.MaxEncodedLen(len(batch)))
	return append(buffer, snappy.Encode(buffer[len(buffer):cap(buffer)], batch)...)
}

// UnpackRuns returns the encoded RunBatch of a message of the audit stream.
func UnpackRuns(message []byte) ([]byte, error) {
	packed, ok := bytes.CutPrefix(message, packedMark)
	if !ok {
		return message, nil
	}
	if size, _ := snappy.DecodedLen(packed); size > MaxMessageBytes {
		return nil, fmt.Errorf("it claims to unpack to %d bytes", size)
	}
	return snappy.Decode(nil, packed)
}
