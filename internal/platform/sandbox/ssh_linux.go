package sandbox

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ssh refuses an included file of settings that belongs to neither root nor the user, and inside
// the sandbox root's files seem to be nobody's. These are the ones that distributions include.
const (
	sshIncludes  = "/etc/ssh/ssh_config.d"
	cryptoPolicy = "/etc/crypto-policies/back-ends/openssh.config"
)

// copySSHSettings covers those files with read-only copies that are the user's own.
func copySSHSettings() error {
	const policyCopy = sshIncludes + "/.crypto-policy"
	paths, _ := filepath.Glob(sshIncludes + "/*.conf") // The pattern is well formed.
	if len(paths) == 0 {
		return nil
	}
	copies := map[string][]byte{}
	for _, path := range append(paths, cryptoPolicy) {
		if content, err := os.ReadFile(path); err == nil && path == cryptoPolicy {
			copies[policyCopy] = content
		} else if err == nil {
			copies[path] = content
		}
	}
	if err := unix.Mount("tmpfs", sshIncludes, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700,size=1m"); err != nil {
		return err
	}
	var err error
	for path, content := range copies {
		err = errors.Join(err, os.WriteFile(path, content, 0o600))
	}
	err = errors.Join(err, unix.MountSetattr(unix.AT_FDCWD, sshIncludes, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
	if copies[policyCopy] != nil {
		err = errors.Join(err, unix.Mount(policyCopy, cryptoPolicy, "", unix.MS_BIND, ""))
	}
	return err
}
