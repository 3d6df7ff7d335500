package fspath

import "runtime"

// AllowReading says what the owner must do so that a program which runs as a service may read a folder.
// macOS refuses it Documents, Desktop, Downloads, iCloud Drive and other disks until they consent.
func AllowReading(program string) string {
	if runtime.GOOS == "darwin" {
		return "in System Settings, under Privacy & Security, allow " + program + " that folder in Files & Folders, or give it Full Disk Access; then restart the service"
	}
	return "let the account that Aerie runs as read that folder"
}
