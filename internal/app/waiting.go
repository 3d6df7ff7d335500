package app

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"aerie/internal/change"
)

// proposeWaiting files the change that `aerie init --sample` left for the first start.
func (s *Service) proposeWaiting(ctx context.Context) error {
	b, err := os.ReadFile(s.Home.Waiting())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var req change.Request
	if err == nil {
		err = json.Unmarshal(b, &req)
	}
	if err == nil {
		req.Origin.Actor = change.Actor{ID: "sample"}
		_, _, err = s.Gate.Propose(ctx, req)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "the sample's first change could not be proposed", "err", err)
	}
	return os.Remove(s.Home.Waiting())
}
