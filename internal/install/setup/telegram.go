package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mdp/qrterminal/v3"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/telegram"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
)

// pairTelegram makes whoever opens a link the approver, once the owner has said that it was them.
// Approvers and channels that the settings have for this bot are kept. The entry is empty if it stays as it is.
func pairTelegram(ctx context.Context, home config.Home, s Server, token string, before *config.Telegram) (entry string, members []chat.Member, err error) {
	pairing, err := telegram.Pair(ctx, telegram.Account{URL: s.URL, Token: token})
	if err == nil && pairing.Webhook != "" {
		err = offerToRemoveWebhook(ctx, s.Dialog, pairing)
	}
	if err != nil {
		return "", nil, err
	}
	var ids, channels []string
	if before != nil {
		for _, c := range before.Channels {
			channels = append(channels, fmt.Sprintf("{name: %q, chat: %d, topic: %d}", c.Name, c.Chat, c.Topic))
		}
		if old, _ := before.Token.Reveal(ctx, home, "chat.telegram.token"); strings.TrimSpace(old) == token && process.Held(home.Lock()) {
			if pairing.Webhook != "" { // That was all there was to mend.
				return "", []chat.Member{}, nil
			}
			return "", nil, change.Errorf(change.ErrConflict, "Aerie is running, and is receiving this bot's messages already").
				Hintf("to add an approver, put their user id in chat.telegram.approvers in %s, and run aerie reload", home.Settings())
		}
	}
	var code strings.Builder
	qrterminal.GenerateHalfBlock(pairing.Link, qrterminal.L, &code)
	s.Dialog.Say("\n%s\nScan this with your phone, or open the link, and press Start:\n%s", code.String(), pairing.Link)
	member, err := awaitApprover(ctx, s.Dialog, "opened the link", pairing.Wait)
	if err != nil {
		return "", nil, err
	}
	if ids = []string{member.ID}; before != nil {
		ids = append(ids, slices.DeleteFunc(chat.Decimals(before.Approvers), func(id string) bool { return id == member.ID })...)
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

func offerToRemoveWebhook(ctx context.Context, d Dialog, pairing *telegram.Pairing) error {
	remove, err := d.Confirm(fmt.Sprintf("Another program has this bot's messages sent to a webhook at %s. Remove it? That program then gets none of them.", pairing.Webhook), false)
	if err != nil || !remove {
		return telegram.WebhookInTheWay(pairing.Webhook)
	}
	return pairing.RemoveWebhook(ctx)
}
