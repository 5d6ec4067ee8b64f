package stack

// Attach is a stack whose processes the test has started in a way of its own.
func Attach(t T, binary, url, adminToken string) *Stack {
	t.Helper()
	s := newStack(t, Options{Binary: binary})
	s.URL, s.Token = url, adminToken
	return s
}
