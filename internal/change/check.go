package change

import "io/fs"

// Subject is one file of a plan, as a check sees it.
type Subject struct {
	FileChange
	Verdict Verdict
	// All are the plan's files, this one among them.
	All []FileChange
	// FS shows the machine's files, by their absolute paths less the first slash, with
	// the whole proposal laid over them. A hidden file can be seen to exist, but not read.
	FS fs.FS
	// Rehearsed says that the files which read tables have been tried already, on a rehearsal of the plan's script.
	Rehearsed bool
	// PendingOn returns a pending proposal that touches the file at an absolute path, or 0.
	PendingOn func(path string) int64
}

// Report is what a check has to say: findings, and consequences for the card to show.
type Report struct {
	Findings []Finding
	Sections []Section
	// Destructive says that the change switches a safeguard off, so that its yes needs its number.
	Destructive bool
}
