package remote

import "context"

// Suspend prepares for a planned outage. It catches up on every kind, and until Resume, Kinds, Subscribe and Sync
// answer from that without waiting for the server.
func (s *Server) Suspend(ctx context.Context) error {
	kinds, err := s.Kinds(ctx)
	if err != nil {
		return err
	}
	s.calls.Lock()
	defer s.calls.Unlock()
	if s.suspended {
		return nil
	}
	var feeds []*feed
	for _, kind := range kinds {
		if kind.Watchable {
			feeds = append(feeds, s.follow(kind))
		}
	}
	err = s.catchUpAll(ctx, feeds)
	s.suspended = err == nil
	return err
}

// Resume returns once the server is ready again.
func (s *Server) Resume(ctx context.Context) error {
	// After a partition, an old connection would wait for TCP's next retransmission, which may be minutes away.
	s.dialer.CloseAll()
	if err := s.WaitReady(ctx); err != nil {
		return err
	}
	s.calls.Lock()
	defer s.calls.Unlock()
	s.suspended = false
	return nil
}
