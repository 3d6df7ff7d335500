package mattermost

import (
	"aerie/internal/chat/transport"
	"aerie/internal/platform/config"
)

// Settings is a bot's account on a Mattermost server. Team and Channels are named as in a URL.
type Settings struct {
	URL       string        `koanf:"url"`
	Token     config.Secret `koanf:"token"`
	Team      string        `koanf:"team"`
	Approvers config.Names  `koanf:"approvers"`
	Channels  config.Names  `koanf:"channels"`
}

// Complete implements transport.Settings, as do the methods below.
func (s *Settings) Complete(f *config.Faults) {
	f.Required("chat.mattermost", "url", s.URL, "token", string(s.Token), "team", s.Team)
	config.CompleteServer(f, "chat.mattermost", "url", &s.URL, len(s.Approvers))
	config.CompleteChannels(f, "chat.mattermost", s.Channels)
}

func (s *Settings) Secret() (string, config.Secret)                   { return "chat.mattermost.token", s.Token }
func (s *Settings) ApproverIDs() []string                             { return s.Approvers }
func (s *Settings) ChannelNames() []string                            { return s.Channels }
func (s *Settings) Connect(token string) (transport.Transport, error) { return New(*s, token), nil }
