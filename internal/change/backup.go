package change

import "time"

// Backup is one of the automatic backups. Each has been restored on trial.
type Backup struct {
	Path  string
	Made  time.Time
	Bytes int64
}
