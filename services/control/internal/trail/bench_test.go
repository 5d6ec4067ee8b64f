package trail

import (
	"strings"
	"testing"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// BenchmarkIntake times one run from its message to its commit, with a 1 KB
// answer and as many runs a transaction as 10,000 calls a second bring. The
// work is all CPU, in this process or in Postgres, but for one sync a commit.
func BenchmarkIntake(b *testing.B) {
	const perCommit = 400
	answer := strings.Repeat("0123456789abcdef", 64)
	for _, kind := range []string{"reads", "quick writes", "slow writes"} {
		b.Run(kind, func(b *testing.B) {
			r := newRig(b)
			check(b, r.addPartitions(b.Context(), time.Now()))
			var messages [][]byte
			for done := 0; done < b.N; done += perCommit {
				var intents, outcomes []*pb.Run
				for range min(perCommit, b.N-done) {
					call := record(time.Now())
					call.Response = answer
					outcomes = append(outcomes, call)
					if kind != "reads" {
						intents = append(intents, intentOf(call))
					}
				}
				if kind == "slow writes" {
					messages = append(messages, r.encode(intents))
					intents = nil
				}
				messages = append(messages, r.encode(append(intents, outcomes...)))
			}
			b.ReportAllocs()
			b.ResetTimer()
			for _, data := range messages {
				check(b, r.store(b.Context(), decode(data, time.Now()), false))
			}
		})
	}
}

// BenchmarkVerify times the check of one run with a 1 KB answer.
func BenchmarkVerify(b *testing.B) {
	r := newRig(b)
	check(b, r.addPartitions(b.Context(), time.Now()))
	for done := 0; done < b.N; done += 400 {
		records := make([]*pb.Run, min(400, b.N-done))
		for i := range records {
			records[i] = record(time.Now())
			records[i].Response = strings.Repeat("0123456789abcdef", 64)
		}
		r.put(records...)
	}
	b.ResetTimer()
	r.finds(nil)
}
