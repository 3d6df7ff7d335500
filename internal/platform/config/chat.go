package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Chat is the section of that name. It has a key for each chat system that is set up.
type Chat struct {
	// Servers are in the order in which their systems were registered.
	Servers []ChatServer `koanf:"-"`
	// QuietHours is a span of local time, as in "22:00-07:00".
	QuietHours string `koanf:"quiet_hours"`
	// Undecoded holds the other keys while the file is loaded.
	Undecoded map[string]any `koanf:",remain"`
}

// ChatSettings is a pointer to the struct into which one chat system's section is decoded.
type ChatSettings interface {
	// Complete tidies the written values, and adds their mistakes to the faults.
	Complete(*Faults)
	// Secret returns the bot's token, and its whole key in the settings.
	Secret() (key string, _ Secret)
	ApproverIDs() []string
	ChannelNames() []string
}

// ChatServer is the settings of one chat system.
type ChatServer struct {
	Name string
	ChatSettings
}

// chatSystems has the empty settings of each system.
var chatSystems []ChatServer

// RegisterChat makes a name usable under `chat`. The package that lists the systems calls it from an init function.
func RegisterChat(name string, empty ChatSettings) {
	chatSystems = append(chatSystems, ChatServer{name, empty})
}

// Server returns the settings of the system with that name, or nil if it is not set up.
func (c Chat) Server(name string) ChatSettings {
	if i := slices.IndexFunc(c.Servers, func(s ChatServer) bool { return s.Name == name }); i >= 0 {
		return c.Servers[i].ChatSettings
	}
	return nil
}

// decodeServers turns Undecoded into Servers.
func (c *Chat) decodeServers() (faults []Fault) {
	for _, system := range chatSystems {
		for key, written := range c.Undecoded {
			if !strings.EqualFold(key, system.Name) {
				continue
			}
			if delete(c.Undecoded, key); written != nil {
				system.ChatSettings = reflect.New(reflect.TypeOf(system.ChatSettings).Elem()).Interface().(ChatSettings)
				c.Servers = append(c.Servers, system)
				faults = append(faults, decodeInto(system.ChatSettings, "chat."+system.Name, written)...)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Undecoded)) {
		faults = append(faults, unknownKey("chat."+key))
	}
	c.Undecoded = nil
	return faults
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

// MayApproveLocally reports whether the terminal and HTTP may confirm. By default
// they may only while no chat is set up, since an agent with a shell could use them.
func (s *Settings) MayApproveLocally() bool {
	if s.LocalApprovals != nil {
		return *s.LocalApprovals
	}
	return len(s.Chat.Servers) == 0
}

// Channels lists the channels of every chat server.
func (s *Settings) Channels() (channels []string) {
	for _, server := range s.Chat.Servers {
		channels = append(channels, server.ChannelNames()...)
	}
	return channels
}

// Approvers lists the approvers of every chat server in order, as actors' ids.
func (s *Settings) Approvers() (ids []string) {
	for _, server := range s.Chat.Servers {
		for _, id := range server.ApproverIDs() {
			ids = append(ids, server.Name+":"+id)
		}
	}
	return ids
}

func (s *Settings) completeChats(f *Faults) {
	for _, server := range s.Chat.Servers {
		server.Complete(f)
	}
	_, _, isSpan := clockSpan(s.Chat.QuietHours)
	f.Check(isSpan || s.Chat.QuietHours == "", "chat.quiet_hours", `must be two different times of day, as in "22:00-07:00"`)
}

// CompleteServer tidies a chat server's address, and checks that it has approvers.
func CompleteServer(f *Faults, section, addressKey string, address *string, approvers int) {
	if *address != "" {
		var ok bool
		*address, ok = ServerURL(*address)
		f.Check(ok, section+"."+addressKey, "must be an address such as https://chat.example.test")
	}
	f.Check(approvers > 0, section+".approvers", "is missing; list the user ids that may confirm")
}

// CompleteChannels tidies the names of a chat server's channels, and checks that there is one.
func CompleteChannels(f *Faults, section string, channels Names) {
	for i, name := range channels {
		channels[i] = strings.TrimLeft(name, "#~")
	}
	f.Check(len(channels) > 0 && !slices.Contains(channels, ""), section+".channels", "must name at least one channel, without its #; cards go to the first")
}
