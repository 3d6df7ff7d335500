package daily

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"aerie/internal/change"
)

// sampleRows adds tasks and a week of activity around the day $1, unless there are tasks.
//
//go:embed sample.sql
var sampleRows string

// startSample gives a new sample home its tasks and activity, and files the change that
// `aerie init --sample` left for the first start.
func (d *Daily) startSample(ctx context.Context) error {
	b, err := os.ReadFile(d.Home.Waiting())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, err := d.DB.SQL.Exec(ctx, sampleRows, d.LocalNow().Format(time.DateOnly)); err != nil {
		d.Log.WarnContext(ctx, "the sample starts with empty tables", "err", err)
	}
	var req change.Request
	if err == nil {
		err = json.Unmarshal(b, &req)
	}
	if err == nil {
		req.Origin.Actor = change.Actor{ID: "sample"}
		_, _, err = d.Gate.Propose(ctx, req)
	}
	if err != nil {
		d.Log.WarnContext(ctx, "the sample's first change could not be proposed", "err", err)
	}
	return os.Remove(d.Home.Waiting())
}
