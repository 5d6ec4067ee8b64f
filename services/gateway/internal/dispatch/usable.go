package dispatch

// Usable counts the workers that a call could go to now.
func (p *Pool) Usable() (workers int) {
	for _, l := range *p.links.Load() {
		if peer := l.peer.Load(); peer != nil && peer.Serving() {
			workers++
		}
	}
	return workers
}
