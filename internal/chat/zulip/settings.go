package zulip

import (
	"aerie/internal/chat/transport"
	"aerie/internal/platform/config"
)

// Settings is a bot's account on a Zulip server.
type Settings struct {
	Site      string        `koanf:"site"`
	Email     string        `koanf:"email"`
	Key       config.Secret `koanf:"key"`
	Approvers []int64       `koanf:"approvers"`
	Channels  config.Names  `koanf:"channels"`
}

// Complete implements transport.Settings, as do the methods below.
func (s *Settings) Complete(f *config.Faults) {
	f.Required("chat.zulip", "site", s.Site, "email", s.Email, "key", string(s.Key))
	config.CompleteServer(f, "chat.zulip", "site", &s.Site, len(s.Approvers))
	config.CompleteChannels(f, "chat.zulip", s.Channels)
}

func (s *Settings) Secret() (string, config.Secret)                 { return "chat.zulip.key", s.Key }
func (s *Settings) ApproverIDs() []string                           { return transport.Decimals(s.Approvers) }
func (s *Settings) ChannelNames() []string                          { return s.Channels }
func (s *Settings) Connect(key string) (transport.Transport, error) { return New(*s, key), nil }
