package app

import "context"

// review is the task of that name.
func (s *Service) review(context.Context) (string, error) { return "", nil }

// wikiIngest is the task of that name.
func (s *Service) wikiIngest(context.Context) (string, error) { return "", nil }
