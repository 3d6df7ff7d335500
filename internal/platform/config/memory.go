package config

// Memory is the setting of that name.
type Memory struct{}

func (s *Settings) completeMemory() []fault { return nil }

func (m Memory) secrets() []Secret { return nil }
