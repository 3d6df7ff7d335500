package api

import (
	"context"
	"net/http"
	"time"

	"aerie/internal/chat"
)

// Typed is a line from the terminal.
type Typed struct {
	Text string `json:"text" maxLength:"10000"`
	Seen int64  `json:"seen" doc:"The position of the last post that was on the screen"`
}

// ChatStatus says how each transport is doing.
type ChatStatus struct {
	Transports []chat.Status `json:"transports"`
}

func (s *Server) chatRoutes() {
	const longestPoll = 25 * time.Second
	route(s, http.MethodGet, "/v1/chat/status", "Say how each chat is doing", forOwner(s, func(context.Context, *struct{}) (ChatStatus, error) {
		return ChatStatus{s.Chat.Statuses()}, nil
	}))
	route(s, http.MethodPost, "/v1/chat/join", "Begin a terminal session", forOwner(s, func(ctx context.Context, _ *struct{}) (chat.Page, error) {
		return s.Chat.Join(ctx)
	}))
	route(s, http.MethodGet, "/v1/chat/posts", "Wait for the terminal's next posts", forOwner(s, func(ctx context.Context, in *struct {
		After int64 `query:"after" minimum:"0"`
	}) (chat.Page, error) {
		ctx, cancel := context.WithTimeout(ctx, longestPoll)
		defer cancel()
		ctx, cancel = s.untilStopping(ctx)
		defer cancel()
		return s.Chat.Read(ctx, in.After)
	}))
	route(s, http.MethodPost, "/v1/chat/posts", "Type a line in the terminal", forOwner(s, func(ctx context.Context, in *struct{ Body Typed }) (chat.Page, error) {
		return s.Chat.Say(ctx, in.Body.Text, in.Body.Seen)
	}))
}
