package api

func (s *Server) sqlRoutes() {}
