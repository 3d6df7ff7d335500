package postgres

// UsedColumns lists, for each of the owner's tables, the columns that Aerie itself reads or writes.
func UsedColumns() map[string][]string { return nil }
