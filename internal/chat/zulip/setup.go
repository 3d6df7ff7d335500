package zulip

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/ini.v1"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/poll"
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

// System is Zulip.
var System = transport.System{
	Name: "zulip", Title: "Zulip", Settings: &Settings{}, CheckFlags: checkFlags, Ask: ask, Join: join,
	Help:    "On Zulip, with no --approver or an address that the server hides, show a code to send to the bot.",
	Example: "--zuliprc ~/Downloads/zuliprc --approver me@example.test --channel eagle",
	Flags:   map[string]string{"zuliprc": "the Zulip bot's zuliprc `FILE`", "email": "the Zulip bot's e-mail address"},
}

func checkFlags(s *transport.Setup) error {
	if path := s.Flags["zuliprc"]; path != "" {
		if err := readZuliprc(s, path); err != nil {
			return err
		}
	}
	if s.URL == "" || s.Flags["email"] == "" || s.Token == "" || s.HasFlagBut("zuliprc", "url", "email", "token", "approver", "channel") {
		return change.Errorf(transport.ErrFlags, "zulip takes --zuliprc, or --url, --email and --token")
	}
	return nil
}

func ask(s *transport.Setup) error {
	path := "~/Downloads/zuliprc"
	if err := s.AskForChannel(dialog.Field{Question: "Make a Generic bot in Zulip's settings. Where is its zuliprc file", Answer: &path}); err != nil {
		return err
	}
	path, _ = fspath.Expand(path, ".") // One that cannot be found is reported by its reader.
	return readZuliprc(s, path)
}

func join(ctx context.Context, s transport.Setup, key string) (string, []transport.Member, error) {
	t := New(Settings{Site: s.URL, Email: s.Flags["email"], Channels: s.Channels}, key)
	members, err := t.introduce(ctx, s)
	return fmt.Sprintf("{site: %q, email: %q, key: %q, approvers: [%s], channels: %s}", s.URL, t.account.Email, string(s.Token), strings.Join(t.Approvers(), ", "), t.account.Channels), members, err
}

// introduce looks up the approvers, who are given by full name, e-mail address or id. With no name, or for
// an address that the server may be hiding, it asks for a code. It checks the channels, and posts a greeting in the first.
func (t *Transport) introduce(ctx context.Context, s transport.Setup) ([]transport.Member, error) {
	if err := t.login(ctx); err != nil {
		return nil, err
	}
	everyone, err := call[struct{ Members []user }](ctx, t, rest.Get("/users"))
	if err != nil {
		return nil, err
	}
	if len(s.Approvers) == 0 {
		s.Approvers = []string{""}
	}
	var members []transport.Member
	for _, name := range s.Approvers {
		m, err := t.identify(ctx, name, everyone.Members, s)
		if err != nil {
			return nil, err
		}
		id, _ := strconv.ParseInt(m.ID, 10, 64) // It was written from a number.
		if members, t.account.Approvers = append(members, m), append(t.account.Approvers, id); id == t.server.Get().self {
			return nil, transport.OwnAccount(m.Name)
		}
	}
	problem, err := t.inspect(ctx)
	if err := cmp.Or(err, problem); err != nil {
		return nil, err
	}
	_, err = t.post(ctx, destination{stream: t.server.Get().home, topic: "Aerie"}, transport.Greeting)
	return members, err
}

func (t *Transport) identify(ctx context.Context, name string, everyone []user, s transport.Setup) (transport.Member, error) {
	var matches []transport.Member
	bare := strings.Trim(name, "@*")
	for _, u := range everyone {
		if slices.ContainsFunc([]string{u.Name, u.Email, u.Delivery, decimal(u.ID)}, func(known string) bool { return known != "" && strings.EqualFold(known, bare) }) {
			matches = append(matches, u.member())
		}
	}
	hidden := strings.Contains(bare, "@") && slices.ContainsFunc(everyone, func(u user) bool { return !u.Bot && u.Delivery == "" })
	if matches != nil || (name != "" && !hidden) {
		return transport.OnlyHuman(name, matches)
	}
	after, err := t.newestID(ctx, 0)
	if err != nil {
		return transport.Member{}, err
	}
	code := rand.Text()[:8]
	s.Dialog.Say("Zulip does not tell the bot who you are. Send this code to %s in a direct message there:\n%s", text.Line(t.server.Get().name, 100), code)
	return s.AwaitApprover(ctx, "sent the code", func(ctx context.Context) (transport.Member, error) { return t.senderOf(ctx, code, after) })
}

// senderOf waits for a person to send the bot a code, in a direct message that is newer than another.
func (t *Transport) senderOf(ctx context.Context, code string, after int64) (transport.Member, error) {
	for {
		messages, err := t.since(ctx, after, 0)
		if err != nil {
			return transport.Member{}, err
		}
		for _, m := range messages {
			if after = m.ID; !m.direct() || !strings.Contains(strings.ToUpper(m.Content), code) || t.said(m).Taint != "" {
				continue
			}
			if person, err := t.Person(ctx, decimal(m.Sender)); err != nil || !person.Bot {
				return transport.Member{ID: decimal(m.Sender), Person: person}, err
			}
		}
		if err := poll.Sleep(ctx, time.Second); err != nil {
			return transport.Member{}, err
		}
	}
}

// readZuliprc fills in what s lacks from a zuliprc file, over which Zulip's own variables win.
func readZuliprc(s *transport.Setup, path string) error {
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
	var missing []string
	value := func(given, key, variable string) string {
		found := cmp.Or(given, os.Getenv(variable), api.Key(key).String())
		if found == "" {
			missing = append(missing, key)
		}
		return found
	}
	s.Literal = s.Token == ""
	s.URL, s.Flags["email"] = value(s.URL, "site", "ZULIP_SITE"), value(s.Flags["email"], "email", "ZULIP_EMAIL")
	if s.Token = config.Secret(value(string(s.Token), "key", "ZULIP_API_KEY")); missing != nil {
		return bad("has no %s under [api]", missing[0])
	}
	return nil
}
