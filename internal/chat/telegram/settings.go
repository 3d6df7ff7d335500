package telegram

import (
	"cmp"
	"fmt"
	"strings"

	"aerie/internal/chat/transport"
	"aerie/internal/platform/config"
)

// Settings is a bot there. Cards go to the private chat of the first approver.
type Settings struct {
	Token     config.Secret `koanf:"token"`
	Approvers []int64       `koanf:"approvers"`
	URL       string        `koanf:"url"`
	Channels  []Channel     `koanf:"channels"`
}

// ownURL is the address of Telegram's own Bot API.
const ownURL = "https://api.telegram.org"

// Channel gives a group, or one of its topics, the name by which jobs and routes know it.
type Channel struct {
	Name  string `koanf:"name"`
	Chat  int64  `koanf:"chat"`
	Topic int64  `koanf:"topic"`
}

// Complete implements transport.Settings, as do the methods below.
func (s *Settings) Complete(f *config.Faults) {
	s.URL = cmp.Or(s.URL, ownURL)
	f.Required("chat.telegram", "token", string(s.Token))
	config.CompleteServer(f, "chat.telegram", "url", &s.URL, len(s.Approvers))
	for i := range s.Channels {
		c := &s.Channels[i]
		c.Name = strings.TrimLeft(c.Name, "#~")
		f.Check(c.Name != "" && c.Chat != 0, fmt.Sprintf("chat.telegram.channels[%d]", i), "needs a name and the id of a group, as in {name: daily, chat: -1001234567890}")
	}
}

func (s *Settings) Secret() (string, config.Secret) { return "chat.telegram.token", s.Token }
func (s *Settings) ApproverIDs() []string           { return transport.Decimals(s.Approvers) }

func (s *Settings) ChannelNames() (names []string) {
	for _, channel := range s.Channels {
		names = append(names, channel.Name)
	}
	return names
}

func (s *Settings) Connect(token string) (transport.Transport, error) {
	return New(*s, strings.TrimSpace(token))
}
