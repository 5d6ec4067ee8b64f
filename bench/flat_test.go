package main

import "testing"

func TestALeakIsNotFlatButAWarmUpAndASawtoothAre(t *testing.T) {
	for name, c := range map[string]struct {
		at   func(i int) int
		flat bool
	}{
		"leak":     {func(i int) int { return 100 + i }, false},
		"warm-up":  {func(i int) int { return 10 * min(i, soakSamples/4) }, true},
		"sawtooth": {func(i int) int { return 100 + i%5*50 }, true},
	} {
		series := make([]float64, soakSamples)
		for i := range series {
			series[i] = float64(c.at(i))
		}
		if early, late, flat := (gauge{slack: 40}).trend(series); flat != c.flat {
			t.Errorf("%s: %v then %v is flat: %v", name, early, late, flat)
		}
	}
}
