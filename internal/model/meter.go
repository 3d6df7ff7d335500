package model

import "context"

// Meter adds up what a piece of work asks of models. Its runs of the loop must not overlap.
type Meter struct {
	Usage
	// Model is the name of the last one that was asked.
	Model string
}

type meterKey struct{}

// Metered returns a context under which Count adds to the returned meter.
func Metered(ctx context.Context) (context.Context, *Meter) {
	meter := new(Meter)
	return context.WithValue(ctx, meterKey{}, meter), meter
}

// Count adds to the context's meter, if it has one.
func Count(ctx context.Context, model string, used Usage) {
	if meter, ok := ctx.Value(meterKey{}).(*Meter); ok {
		meter.Model, meter.Input, meter.Output = model, meter.Input+used.Input, meter.Output+used.Output
	}
}
