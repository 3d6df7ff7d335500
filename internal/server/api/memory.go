package api

// Memory holds what the routes of memory and the journal call.
type Memory struct{}

func (s *Server) memoryRoutes() {}
