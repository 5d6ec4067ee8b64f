package worker

import "testing"

func TestUtilizationIsTheScarcerResourceOverTheWindow(t *testing.T) {
	var recent window
	for _, step := range []struct {
		load    load
		samples int
		want    float64
	}{
		{load{0, 1}, 1, 1.0 / samples},
		{load{0.5, 0.25}, samples, 0.5},
		{load{0.25, 0.75}, samples, 0.75},
		{load{3, 0}, samples, 1},
		{load{}, samples, 0},
	} {
		var got float64
		for range step.samples {
			got = recent.add(step.load)
		}
		if got != step.want {
			t.Errorf("after %d samples of %v: %v, want %v", step.samples, step.load, got, step.want)
		}
	}
}
