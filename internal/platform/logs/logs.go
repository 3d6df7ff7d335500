// Package logs makes the log of a service or a worker.
package logs

import (
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"gopkg.in/natefinch/lumberjack.v2"

	"aerie/internal/change/text"
	"aerie/internal/platform/homedir"
)

// New writes to logs/aerie.log, which is bounded in size, and from a level up to
// screen too. Credentials are masked in both.
func New(home homedir.Home, screen io.Writer, screenLevel slog.Level) *slog.Logger {
	masked := func(_ []string, a slog.Attr) slog.Attr {
		if _, isError := a.Value.Any().(error); isError || a.Value.Kind() == slog.KindString {
			return slog.String(a.Key, text.Mask(a.Value.String()))
		}
		return a
	}
	file := &lumberjack.Logger{Filename: home.Path("logs", "aerie.log"), MaxSize: 8, MaxBackups: 2}
	return slog.New(slog.NewMultiHandler(
		slog.NewTextHandler(file, &slog.HandlerOptions{ReplaceAttr: masked}),
		slog.NewTextHandler(screen, &slog.HandlerOptions{ReplaceAttr: masked, Level: screenLevel}),
	))
}

// CatchPanic logs a panic in work and turns it into its error, so that one bad item cannot end the service at every start.
func CatchPanic(log *slog.Logger, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("recovered from a panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in Aerie: %v", cause)
		}
	}()
	return work()
}
