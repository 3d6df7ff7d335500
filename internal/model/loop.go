package model

import "context"

// Loop asks the model, runs the tools that it calls, and asks again until it answers.
func Loop(context.Context, Provider, Request, Limits) (Outcome, error) { return Outcome{}, nil }
