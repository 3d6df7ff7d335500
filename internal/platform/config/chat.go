package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Chat lists the chat servers. One that is nil is not set up.
type Chat struct {
	Zulip      *Zulip      `koanf:"zulip"`
	Mattermost *Mattermost `koanf:"mattermost"`
	Telegram   *Telegram   `koanf:"telegram"`
	// QuietHours is a span of local time, as in "22:00-07:00".
	QuietHours string `koanf:"quiet_hours"`
}

// Quiet reports whether a local time is within the quiet hours.
func (c Chat) Quiet(at time.Time) bool {
	from, to, ok := clockSpan(c.QuietHours)
	now := at.Format("15:04")
	if from > to {
		return ok && (now >= from || now < to)
	}
	return ok && now >= from && now < to
}

// clockSpan returns both ends as HH:MM.
func clockSpan(written string) (from, to string, ok bool) {
	first, second, _ := strings.Cut(strings.ReplaceAll(written, "–", "-"), "-")
	start, startErr := time.Parse("15:04", strings.TrimSpace(first))
	end, endErr := time.Parse("15:04", strings.TrimSpace(second))
	return start.Format("15:04"), end.Format("15:04"), startErr == nil && endErr == nil && !start.Equal(end)
}

// Telegram is a bot there. Cards go to the private chat of the first approver.
type Telegram struct {
	Token     Secret            `koanf:"token"`
	Approvers []int64           `koanf:"approvers"`
	URL       string            `koanf:"url"`
	Channels  []TelegramChannel `koanf:"channels"`
}

// TelegramURL is the address of Telegram's own Bot API.
const TelegramURL = "https://api.telegram.org"

// TelegramChannel gives a group, or one of its topics, the name by which jobs and routes know it.
type TelegramChannel struct {
	Name  string `koanf:"name"`
	Chat  int64  `koanf:"chat"`
	Topic int64  `koanf:"topic"`
}

// Zulip is a bot's account on a Zulip server.
type Zulip struct {
	Site      string  `koanf:"site"`
	Email     string  `koanf:"email"`
	Key       Secret  `koanf:"key"`
	Approvers []int64 `koanf:"approvers"`
	Channels  Names   `koanf:"channels"`
}

// Mattermost is a bot's account on a Mattermost server. Team and Channels are named as in a URL.
type Mattermost struct {
	URL       string `koanf:"url"`
	Token     Secret `koanf:"token"`
	Team      string `koanf:"team"`
	Approvers Names  `koanf:"approvers"`
	Channels  Names  `koanf:"channels"`
}

// MayApproveLocally reports whether the terminal and HTTP may confirm. By default
// they may only while no chat is set up, since an agent with a shell could use them.
func (s *Settings) MayApproveLocally() bool {
	if s.LocalApprovals != nil {
		return *s.LocalApprovals
	}
	return s.Chat == Chat{QuietHours: s.Chat.QuietHours}
}

// Channels lists the channels of every chat server.
func (s *Settings) Channels() (channels []string) {
	if s.Chat.Zulip != nil {
		channels = append(channels, s.Chat.Zulip.Channels...)
	}
	if s.Chat.Mattermost != nil {
		channels = append(channels, s.Chat.Mattermost.Channels...)
	}
	if s.Chat.Telegram != nil {
		for _, channel := range s.Chat.Telegram.Channels {
			channels = append(channels, channel.Name)
		}
	}
	return channels
}

// Approvers lists the approvers of every chat server in order, as actors' ids.
func (s *Settings) Approvers() (ids []string) {
	if s.Chat.Zulip != nil {
		for _, id := range s.Chat.Zulip.Approvers {
			ids = append(ids, fmt.Sprint("zulip:", id))
		}
	}
	if s.Chat.Mattermost != nil {
		for _, id := range s.Chat.Mattermost.Approvers {
			ids = append(ids, "mattermost:"+id)
		}
	}
	if s.Chat.Telegram != nil {
		for _, id := range s.Chat.Telegram.Approvers {
			ids = append(ids, fmt.Sprint("telegram:", id))
		}
	}
	return ids
}

func (s *Settings) completeChats() (faults []fault) {
	if z := s.Chat.Zulip; z != nil {
		faults = append(faults, required("chat.zulip", "site", z.Site, "email", z.Email, "key", string(z.Key))...)
		faults = slices.Concat(faults, completeServer("chat.zulip", "site", &z.Site, len(z.Approvers)), completeChannels("chat.zulip", z.Channels))
	}
	if m := s.Chat.Mattermost; m != nil {
		faults = append(faults, required("chat.mattermost", "url", m.URL, "token", string(m.Token), "team", m.Team)...)
		faults = slices.Concat(faults, completeServer("chat.mattermost", "url", &m.URL, len(m.Approvers)), completeChannels("chat.mattermost", m.Channels))
	}
	if t := s.Chat.Telegram; t != nil {
		t.URL = cmp.Or(t.URL, TelegramURL)
		faults = slices.Concat(faults, required("chat.telegram", "token", string(t.Token)), completeServer("chat.telegram", "url", &t.URL, len(t.Approvers)))
		for i := range t.Channels {
			c := &t.Channels[i]
			if c.Name = strings.TrimLeft(c.Name, "#~"); c.Name == "" || c.Chat == 0 {
				faults = append(faults, faultAt(fmt.Sprintf("chat.telegram.channels[%d]", i), "needs a name and the id of a group, as in {name: daily, chat: -1001234567890}"))
			}
		}
	}
	if _, _, ok := clockSpan(s.Chat.QuietHours); !ok && s.Chat.QuietHours != "" {
		faults = append(faults, faultAt("chat.quiet_hours", `must be two different times of day, as in "22:00-07:00"`))
	}
	return faults
}

func completeServer(section, addressKey string, address *string, approvers int) (faults []fault) {
	if *address != "" {
		var ok bool
		if *address, ok = ServerURL(*address); !ok {
			faults = append(faults, faultAt(section+"."+addressKey, "must be an address such as https://chat.example.test"))
		}
	}
	if approvers == 0 {
		faults = append(faults, faultAt(section+".approvers", "is missing; list the user ids that may confirm"))
	}
	return faults
}

func completeChannels(section string, channels Names) (faults []fault) {
	for i, name := range channels {
		channels[i] = strings.TrimLeft(name, "#~")
	}
	if len(channels) == 0 || slices.Contains(channels, "") {
		faults = append(faults, faultAt(section+".channels", "must name at least one channel, without its #; cards go to the first"))
	}
	return faults
}
