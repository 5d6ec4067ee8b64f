//go:build deploy

package deploy

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wickgate/wickgate/e2e/stack"
)

// places maps the hosts, ports and paths of a container to this machine's. Nothing
// else differs between a local process and what the deployment's files say.
type places map[string]string

// apply prefers the longest match.
func (p places) apply(text string) string {
	var pairs []string
	for _, from := range slices.SortedFunc(maps.Keys(p), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, from, p[from])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (p places) applyAll(texts []string) (mapped []string) {
	for _, text := range texts {
		mapped = append(mapped, p.apply(text))
	}
	return mapped
}

// listen moves a port that a container opens on all its addresses.
func (p places) listen(port int, address string) {
	p[":"+strconv.Itoa(port)], p["0.0.0.0:"+strconv.Itoa(port)] = address, address
}

func freePort() string { return strconv.Itoa(stack.FreeAddress().Port) }

// A container is a command with its variables, as a deployment's files give them.
type container struct {
	*stack.Process
	command, env []string
	places       places
}

// line is the command line that runs a command with the container's variables and no others.
func (c *container) line(t stack.T, command []string) []string {
	path := "PATH=" + filepath.Dir(theImage(t).binary) + ":" + os.Getenv("PATH")
	return slices.Concat([]string{"env", "-i", path}, c.places.applyAll(c.env), c.places.applyAll(command))
}

func (c *container) start(t stack.T, name string) *container {
	c.Process = stack.Launch(t, &stack.Process{Name: name, Args: c.line(t, c.command), Dir: tempDir(t)})
	t.Cleanup(c.Kill) // spares the drain delay
	return c
}

func (c *container) url(port int) string { return "http://" + c.places[":"+strconv.Itoa(port)] }
