package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"gopkg.in/ini.v1"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat"
	"aerie/internal/chat/mattermost"
	"aerie/internal/chat/zulip"
	"aerie/internal/platform/config"
)

const greeting = "Aerie is set up. Proposals will appear in this channel, each in a thread of its own. Say `help` for the answers."

// Server is what the owner knows of a chat server.
type Server struct {
	// Name is "telegram", "zulip" or "mattermost".
	Name string
	URL  string
	// Email is a Zulip bot's, and Team a Mattermost bot's, which may be left to be found.
	Email, Team string
	Token       config.Secret
	// literal says that Token is the token itself, whatever it looks like.
	literal bool
	// Approvers are names, addresses or ids.
	Approvers, Channels []string
	// Dialog has an approver prove who they are.
	Dialog Dialog
}

// Joined says what Chat set up. Its JSON form is public.
type Joined struct {
	Chat      string        `json:"chat"`
	URL       string        `json:"url"`
	Channels  []string      `json:"channels"`
	Approvers []chat.Member `json:"approvers"`
	Settings  string        `json:"settings"`
}

// Chat checks a server, posts a test message there, and only then writes the settings.
// A token that is given as itself goes into a file of its own, not into aerie.yaml.
func Chat(ctx context.Context, home config.Home, s Server) (Joined, error) {
	settings, err := config.Load(home, nil)
	if err != nil {
		return Joined{}, err
	}
	if s.Name == "telegram" {
		s.URL, s.Channels = cmp.Or(s.URL, config.TelegramURL), []string{}
	}
	address, ok := config.ServerURL(s.URL)
	if !ok {
		return Joined{}, change.Errorf(change.ErrInvalid, "%q is not a server's address", s.URL).Hintf("write it as https://chat.example.test")
	}
	if path, isFile := strings.CutPrefix(string(s.Token), "file:"); isFile && !s.literal { // the service would start from the home
		path, err := config.Expand(path, ".")
		if err != nil {
			return Joined{}, err
		}
		s.Token = config.Secret("file:" + path)
	}
	token := string(s.Token)
	if !s.literal {
		if token, err = s.Token.Reveal(ctx, home, "the token"); err != nil {
			return Joined{}, err
		}
	}
	tokenFile, isLiteral := s.Name+".token", token == string(s.Token)
	if token = strings.TrimSpace(token); isLiteral {
		s.Token = config.Secret("file:" + tokenFile)
	}
	for i, name := range s.Channels {
		s.Channels[i] = strings.TrimLeft(strings.TrimSpace(name), "#~")
	}

	s.URL = address
	var entry string
	var members []chat.Member
	if s.Name == "telegram" {
		entry, members, err = pairTelegram(ctx, home, s, token, settings.Chat.Telegram)
	} else {
		entry, members, err = introduce(ctx, s, token)
	}
	if err != nil && change.Hint(err) == "" {
		err = change.Errorf(change.ErrUnavailable, "%s cannot be used as a %s server: %v", address, s.Name, err).Hintf("check the address, and that this machine can reach it")
	}
	if err == nil && entry != "" && isLiteral {
		err = home.Publish(home.Path(tokenFile), token, 0o600)
	}
	if err == nil && entry != "" {
		err = config.Set(home, "chat."+s.Name, entry)
	}
	return Joined{Chat: s.Name, URL: address, Channels: s.Channels, Approvers: members, Settings: home.Settings()}, err
}

// introduce returns the server's entry for the settings.
func introduce(ctx context.Context, s Server, token string) (entry string, members []chat.Member, err error) {
	var ids []string
	secret := strconv.Quote(string(s.Token))
	if s.Name == "zulip" {
		prove := func(code, bot string, wait func(context.Context) (chat.Member, error)) (chat.Member, error) {
			s.Dialog.Say("Zulip does not tell the bot who you are. Send this code to %s in a direct message there:\n%s", text.Line(bot, 100), code)
			return awaitApprover(ctx, s.Dialog, "sent the code", wait)
		}
		members, err = zulip.Introduce(ctx, zulip.Account{Site: s.URL, Email: s.Email, Key: token, Channels: s.Channels}, s.Approvers, prove, greeting)
		for _, m := range members {
			ids = append(ids, m.ID)
		}
		return fmt.Sprintf("{site: %q, email: %q, key: %s, approvers: [%s], channels: %s}", s.URL, s.Email, secret, strings.Join(ids, ", "), list(s.Channels)), members, err
	}
	a, members, err := mattermost.Introduce(ctx, mattermost.Account{URL: s.URL, Token: token, Team: s.Team, Channels: s.Channels}, s.Approvers, greeting)
	return fmt.Sprintf("{url: %q, token: %s, team: %q, approvers: %s, channels: %s}", s.URL, secret, a.Team, list(a.Approvers), list(s.Channels)), members, err
}

const pairingTime = 10 * time.Minute

// awaitApprover returns whoever does what the owner has just been asked to, once the owner has said that it was them.
func awaitApprover(ctx context.Context, d Dialog, did string, wait func(context.Context) (chat.Member, error)) (chat.Member, error) {
	const again = "run the command again for a new one"
	waiting, cancel := context.WithTimeout(ctx, pairingTime)
	defer cancel()
	member, err := wait(waiting)
	if errors.Is(waiting.Err(), context.DeadlineExceeded) {
		err = change.Errorf(change.ErrUnavailable, "nobody %s within %.0f minutes", did, pairingTime.Minutes()).Hintf(again)
	}
	if err != nil {
		return member, err
	}
	mine, err := d.Confirm(fmt.Sprintf("%s, with the id %s, %s. Is that you?", text.Line(member.Name, 100), member.ID, did), false)
	if err == nil && !mine {
		err = change.Errorf(change.ErrConflict, "nobody was made an approver").Hintf(again)
	}
	return member, err
}

func list(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// ReadZuliprc fills in what s lacks from a zuliprc file, over which Zulip's own variables win.
func (s *Server) ReadZuliprc(path string) error {
	bad := func(format string, args ...any) *change.Error {
		return change.Errorf(change.ErrInvalid, "%s %s", path, fmt.Sprintf(format, args...)).
			Hintf("download the bot's zuliprc from Zulip's settings: it has email, key and site under [api]")
	}
	source, err := config.ReadText(path)
	if err != nil {
		return bad("cannot be read: %v", err)
	}
	file, err := ini.LoadSources(ini.LoadOptions{Insensitive: true, SpaceBeforeInlineComment: true}, []byte(source))
	if err != nil { // its text would quote the line, which may be the key
		return bad("is not an INI file")
	}
	api := file.Section("api")
	if api.Key("insecure").MustBool() || api.Key("cert_bundle").String() != "" || api.Key("client_cert").String() != "" {
		return bad("sets insecure, cert_bundle or client_cert, and Aerie takes none of them").
			Hintf("add the server's certificate to those that this machine trusts, and remove that line")
	}
	s.literal = s.Token == ""
	values := map[string]*string{"site": &s.URL, "email": &s.Email, "key": (*string)(&s.Token)}
	for _, setting := range [][2]string{{"site", "ZULIP_SITE"}, {"email", "ZULIP_EMAIL"}, {"key", "ZULIP_API_KEY"}} {
		value := values[setting[0]]
		if *value = cmp.Or(*value, os.Getenv(setting[1]), api.Key(setting[0]).String()); *value == "" {
			return bad("has no %s under [api]", setting[0])
		}
	}
	return nil
}
