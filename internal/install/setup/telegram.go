package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mdp/qrterminal/v3"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat"
	"aerie/internal/chat/telegram"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
)

const pairingTime = 10 * time.Minute

// pairTelegram makes whoever opens a link the approver, once the owner has said that it was them.
// Approvers and channels that the settings have for this bot are kept.
func pairTelegram(ctx context.Context, home config.Home, s Server, token string, before *config.Telegram) (entry string, members []chat.Member, err error) {
	var ids, channels []string
	if before != nil {
		for _, c := range before.Channels {
			channels = append(channels, fmt.Sprintf("{name: %q, chat: %d, topic: %d}", c.Name, c.Chat, c.Topic))
		}
		if old, _ := before.Token.Reveal(ctx, home, "chat.telegram.token"); strings.TrimSpace(old) == token && process.Held(home.Lock()) {
			return "", nil, change.Errorf(change.ErrConflict, "Aerie is running, and is receiving this bot's messages already").
				Hintf("to add an approver, put their user id in chat.telegram.approvers in %s, and run aerie reload", home.Settings())
		}
	}
	pairing, err := telegram.Pair(ctx, telegram.Account{URL: s.URL, Token: token})
	if err != nil {
		return "", nil, err
	}
	var code strings.Builder
	qrterminal.GenerateHalfBlock(pairing.Link, qrterminal.L, &code)
	s.Dialog.Say("\n%s\nScan this with your phone, or open the link, and press Start:\n%s", code.String(), pairing.Link)
	waiting, cancel := context.WithTimeout(ctx, pairingTime)
	defer cancel()
	member, err := pairing.Wait(waiting)
	if errors.Is(waiting.Err(), context.DeadlineExceeded) {
		err = change.Errorf(change.ErrUnavailable, "nobody opened the link within %.0f minutes", pairingTime.Minutes()).Hintf("run the command again for a new one")
	}
	if err != nil {
		return "", nil, err
	}
	mine, err := s.Dialog.Confirm(fmt.Sprintf("%s, with the id %s, opened the link. Is that you?", text.Line(member.Name, 100), member.ID), false)
	if err != nil {
		return "", nil, err
	}
	if !mine {
		return "", nil, change.Errorf(change.ErrConflict, "nobody was made an approver").Hintf("run the command again for a new link")
	}
	if ids = []string{member.ID}; before != nil {
		for _, id := range before.Approvers {
			if fmt.Sprint(id) != member.ID {
				ids = append(ids, fmt.Sprint(id))
			}
		}
	}
	entry = fmt.Sprintf("token: %q, approvers: [%s]", string(s.Token), strings.Join(ids, ", "))
	if s.URL != config.TelegramURL {
		entry += fmt.Sprintf(", url: %q", s.URL)
	}
	if channels != nil {
		entry += ", channels: [" + strings.Join(channels, ", ") + "]"
	}
	return "{" + entry + "}", []chat.Member{member}, pairing.Greet(ctx, member, "Aerie is set up. Proposals will appear here. Say `help` for the answers.")
}
