package check

import "aerie/internal/change"

// ChangedKeys lists the key paths that differ between the two sides of a YAML or JSON
// file. It returns none if they cannot all be told.
func ChangedKeys(change.File) []string { return nil }

// KeysWithin reports whether there are keys, and each is one of allowed or lies under one.
func KeysWithin(_, _ []string) bool { return false }
