package main

import (
	"fmt"
	"strings"
	"time"
)

const mostSamples = 1000

// A step is one thing to time.
type step struct {
	// before, if set, comes before each do and is not timed.
	before func()
	do     func() (answer string)
	// check fails the case on a wrong answer.
	check func(answer string)
}

// expect is a step whose answer must hold each of the parts.
func (b *bench) expect(do func() string, parts ...string) step {
	return step{do: do, check: func(answer string) { b.want(answer, parts...) }}
}

func (s step) after(before func()) step {
	s.before = before
	return s
}

// want looks for parts in an answer, where they may be inside a JSON string.
func (b *bench) want(answer string, parts ...string) {
	plain := strings.ReplaceAll(answer, `\"`, `"`)
	for _, part := range parts {
		if !strings.Contains(plain, part) {
			b.Fatalf("want %.200s in the answer: %.600s", part, answer)
		}
	}
}

func (s step) time() time.Duration {
	if s.before != nil {
		s.before()
	}
	began := time.Now()
	answer := s.do()
	took := time.Since(began)
	s.check(answer)
	return took
}

// compare warms the steps up, runs them in turns for about the given time, and returns their medians in milliseconds.
func (b *bench) compare(budget time.Duration, steps ...step) (medians []float64) {
	began := time.Now()
	for _, s := range steps {
		s.time()
	}
	samples := make([][]time.Duration, len(steps))
	for round := 0; round < b.rounds || round < mostSamples && time.Since(began) < budget; round++ {
		for i := range steps {
			n := (round + i) % len(steps)
			samples[n] = append(samples[n], steps[n].time())
		}
	}
	for _, times := range samples {
		medians = append(medians, median(times, milliseconds))
	}
	return medians
}

// millis keeps three digits or so.
func millis(ms float64) string {
	switch {
	case ms < 10:
		return fmt.Sprintf("%.2f ms", ms)
	case ms < 100:
		return fmt.Sprintf("%.1f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

// printHeading starts a Markdown table.
func printHeading(cells ...string) {
	fmt.Println()
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
