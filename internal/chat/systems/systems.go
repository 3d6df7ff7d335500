// Package systems lists the chat systems, and sets one of them up.
package systems

import (
	"cmp"
	"context"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat/mattermost"
	"aerie/internal/chat/telegram"
	"aerie/internal/chat/transport"
	"aerie/internal/chat/zulip"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Offered has the systems in the order in which a new owner is offered them, the easiest first.
var Offered = []transport.System{telegram.System, zulip.System, mattermost.System}

func init() {
	// This order is that of a home's approvers and channels.
	for _, system := range []transport.System{zulip.System, mattermost.System, telegram.System} {
		config.RegisterChat(system.Name, system.Settings)
		homedir.RegisterLasting(system.Name + ".token")
	}
}

// Joined says what Join set up. Its JSON form is public.
type Joined struct {
	Chat      string             `json:"chat"`
	URL       string             `json:"url"`
	Channels  []string           `json:"channels"`
	Approvers []transport.Member `json:"approvers"`
	Settings  string             `json:"settings"`
}

// Join checks a server, posts a test message there, and only then writes the settings.
// A token that is given as itself goes into a file of its own, not into aerie.yaml.
func Join(ctx context.Context, home homedir.Home, system transport.System, s transport.Setup) (Joined, error) {
	settings, err := config.Load(home, nil)
	if err != nil {
		return Joined{}, err
	}
	if system.URL != "" { // Its cards go to a private chat.
		s.URL, s.Channels = cmp.Or(s.URL, system.URL), []string{}
	}
	address, ok := config.ServerURL(s.URL)
	if !ok {
		return Joined{}, change.Errorf(change.ErrInvalid, "%q is not a server's address", s.URL).Hintf("write it as https://chat.example.test")
	}
	if path, isFile := strings.CutPrefix(string(s.Token), "file:"); isFile && !s.Literal { // the service would start from the home
		path, err := fspath.Expand(path, ".")
		if err != nil {
			return Joined{}, err
		}
		s.Token = config.Secret("file:" + path)
	}
	token := string(s.Token)
	if !s.Literal {
		if token, err = s.Token.Reveal(ctx, home, "the token"); err != nil {
			return Joined{}, err
		}
	}
	tokenFile, isLiteral := system.Name+".token", token == string(s.Token)
	if token = strings.TrimSpace(token); isLiteral {
		s.Token = config.Secret("file:" + tokenFile)
	}
	for i, name := range s.Channels {
		s.Channels[i] = strings.TrimLeft(strings.TrimSpace(name), "#~")
	}

	s.URL, s.Home, s.Before = address, home, settings.Chat.Server(system.Name)
	section, members, err := system.Join(ctx, s, token)
	if err != nil && change.Hint(err) == "" {
		err = change.Errorf(change.ErrUnavailable, "%s cannot be used as a %s server: %v", address, system.Name, err).Hintf("check the address, and that this machine can reach it")
	}
	if err == nil && section != "" && isLiteral {
		err = home.Publish(home.Path(tokenFile), token, 0o600)
	}
	if err == nil && section != "" {
		err = amend.Set(home, "chat."+system.Name, section)
	}
	return Joined{Chat: system.Name, URL: address, Channels: s.Channels, Approvers: members, Settings: home.Settings()}, err
}
