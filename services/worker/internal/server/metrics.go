package server

// Busy counts the calls that run, wait for a slot, or wait to be collected.
func (s *Server) Busy() int64 { return s.busy.Load() }

// Fullness is the share of the slots that they want, and at least 1 while answers wait for memory.
func (s *Server) Fullness() float64 {
	share := float64(s.Busy()) / float64(cap(s.slots))
	if s.answers.Waiting() > 0 {
		return max(share, 1)
	}
	return share
}
