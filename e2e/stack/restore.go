package stack

import "github.com/wickgate/wickgate/internal/datadir"

// Passphrase is that of every backup that a stack makes.
const Passphrase = "the passphrase of a test"

// BackUp streams a backup, as "kubectl exec" does in a cluster's control.
func (s *Stack) BackUp(t T) string {
	t.Helper()
	command := Command{Args: []string{"backup", "-", "--passphrase-stdin"}, Stdin: Passphrase}
	if s.Control != nil {
		command.Env = s.Control.Env
	}
	output := s.Run(t, command)
	if output.Code != 0 {
		t.Fatalf("backup exited with %d:\n%s", output.Code, output.Stderr)
	}
	return output.Stdout
}

// Restored starts "wickgate up" on a new folder that a backup has filled.
func Restored(t T, backup string) *Stack {
	t.Helper()
	s := newStack(t, Options{})
	s.Pipe(t, Passphrase+"\n"+backup, "restore", "-", "--passphrase-stdin")
	s.Up = s.launch(t, "up", "WICKGATE_DATA_DIR="+s.Dir).AwaitReady(t)
	s.URL = s.Up.URL
	var err error
	s.Token, err = datadir.Dir(s.Dir).AdminToken()
	check(t, err)
	return s
}
