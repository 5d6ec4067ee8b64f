package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"

	"github.com/wickgate/wickgate/e2e/stack"
)

// guideProfile rewrites the CPU profile by which Go optimizes the wickgate command.
func (b *bench) guideProfile() {
	binary := stack.Build(b, "./bench/profiled")
	var profiles []*profile.Profile
	templated := func(u *upstream, s *stack.Stack) *subject { return u.wickgate("up", s, s.URL) }
	for _, load := range []struct {
		work
		setUp func(*upstream, *stack.Stack) *subject
	}{
		{work{method: http.MethodGet, kb: 1}, templated},
		{work{method: http.MethodGet, kb: 32}, templated},
		{work{method: http.MethodPost, kb: 1}, templated},
		{work{method: http.MethodPost, kb: 1}, (*upstream).proxied},
	} {
		u, address := b.startUpstream(load.work), stack.FreeAddress().String()
		s := stack.Up(b, stack.Options{Binary: binary, Env: []string{"PPROF_LISTEN=" + address}})
		subject := load.setUp(u, s)
		var sampling errgroup.Group
		sampling.Go(func() error {
			sampled, err := fetchProfile(fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%.0f", address, b.duration.Seconds()))
			profiles = append(profiles, sampled)
			return err
		})
		u.load(subject, 128, b.duration)
		b.check(sampling.Wait())
		s.Up.Stop(b)
	}
	merged, err := profile.Merge(profiles)
	b.check(err)
	// Go reads only functions' names and lines. The rest names this machine's folders.
	b.check(merged.Aggregate(true, true, false, true, false, false))
	for _, mapping := range merged.Mapping {
		mapping.File = filepath.Base(mapping.File)
	}
	file, err := os.Create(filepath.Join(stack.Root(b), "cmd/wickgate/default.pgo"))
	b.check(err)
	b.check(merged.Compact().Write(file))
	b.check(file.Close())
}

func fetchProfile(url string) (*profile.Profile, error) {
	response, err := http.Get(url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return profile.Parse(response.Body)
}
