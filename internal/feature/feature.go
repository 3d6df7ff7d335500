// Package feature is the contract between the features and the service. Each feature is given a
// Core and returns an Offer; app joins the offers and hands each part to whatever runs it. So
// features need not import each other. Start reading at Offer.
package feature

import (
	"context"
	"log/slog"
	"maps"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/gate"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/target/files"
)

// Core is what every feature is given.
type Core struct {
	*config.Live
	DB    *postgres.DB
	Queue *postgres.Queue
	Gate  *gate.Gate
	Files *files.Target
	Log   *slog.Logger
	// Pace is stirred by each queued job and each reload. A feature stirs it for any other work that its loops must see to.
	Pace *poll.Pace
}

// Offer is all that a feature adds to the service. Any field may be empty.
type Offer struct {
	Targets     map[change.Kind]gate.Target
	Checks      []gate.Check
	Subscribers []gate.Subscriber
	Commands    []Command
	// Tasks can be put on the schedule, by these names.
	Tasks map[string]Task
	// Tools are for a model that acts as from.
	Tools  []func(from change.Origin) []model.Tool
	Probes []doctor.Probe
	// Workers add River workers, and return how many each of their queues needs.
	Workers []func(*river.Workers) map[string]int
	// Starts run once, when the gate and chat are up, and before the jobs and the loops.
	Starts []func(context.Context) error
	// Loops run in the background until their context ends.
	Loops []func(context.Context)
}

// Task is a built-in job. It returns a few words on what it did.
type Task func(context.Context) (string, error)

// Join makes one offer of several, in their order.
func Join(offers ...Offer) Offer {
	all := Offer{Targets: map[change.Kind]gate.Target{}, Tasks: map[string]Task{}}
	for _, o := range offers {
		maps.Copy(all.Targets, o.Targets)
		maps.Copy(all.Tasks, o.Tasks)
		all.Checks, all.Subscribers = append(all.Checks, o.Checks...), append(all.Subscribers, o.Subscribers...)
		all.Commands, all.Tools, all.Probes = append(all.Commands, o.Commands...), append(all.Tools, o.Tools...), append(all.Probes, o.Probes...)
		all.Workers, all.Starts, all.Loops = append(all.Workers, o.Workers...), append(all.Starts, o.Starts...), append(all.Loops, o.Loops...)
	}
	return all
}

// ToolsFor returns the offer's tools. They never have an owner's or an approver's rights, whoever from is.
func (o Offer) ToolsFor(from change.Origin) (tools []model.Tool) {
	from.Actor.Owner, from.Actor.Approver = false, false
	for _, some := range o.Tools {
		tools = append(tools, some(from)...)
	}
	return tools
}

// Sandbox returns what starts a child in the guard's sandbox, or what refuses to if the system has none.
// If the owner does without one, it returns nil and the reason why there is none.
// worktree is empty, or a run's own copy of checkout, which is then read-only.
type Sandbox func(ctx context.Context, checkout, worktree string) (_ process.Starter, unavailable error)

// Unapproved notes an edit, made outside the gate, of a file whose approved version Aerie acts on.
func (c Core) Unapproved(ctx context.Context, place string) []doctor.Diagnosis {
	path, err := c.Files.Locate(place)
	if err != nil || !c.Gate.Approved.Drifted(ctx, path) {
		return nil
	}
	return []doctor.Diagnosis{doctor.Found(doctor.Note, "propose any change to it: the card shows that edit too, and a yes approves both",
		"%s was edited outside the gate, and Aerie goes by the last approved version", place)}
}
