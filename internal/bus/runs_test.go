package bus

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestABatchOfAnySizeIsUnpackedAsItWasPacked(t *testing.T) {
	var message []byte
	rapid.Check(t, func(t *rapid.T) {
		run := append([]byte{0x0a}, rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "run")...)
		batch := bytes.Repeat(run, rapid.IntRange(1, 2000).Draw(t, "runs"))
		message = PackRuns(message, batch)
		if got, err := UnpackRuns(message); err != nil || !bytes.Equal(got, batch) {
			t.Fatalf("%d bytes came back as %d: %v", len(batch), len(got), err)
		}
	})
}

func TestAMessageThatUnpacksToMoreThanAnyBatchIsRefused(t *testing.T) {
	if got, err := UnpackRuns(PackRuns(nil, make([]byte, MaxMessageBytes+1))); err == nil {
		t.Errorf("unpacked %d bytes", len(got))
	}
}
