package fspath

// surelyHasNoLink is never sure, since macOS can tell only by opening the file.
func surelyHasNoLink(string) bool { return false }
