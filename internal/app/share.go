package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/google/renameio/v2"

	"aerie/internal/app/connect"
	"aerie/internal/change"
	"aerie/internal/platform/config"
)

// publishPolicy leaves the roots and rules where the hook reads them.
func (s *Service) publishPolicy() error {
	policy, err := json.MarshalIndent(s.Gate.Policy(), "", "  ")
	if err == nil {
		err = publish(s.Home, s.Home.Policy(), string(policy), 0o600)
	}
	if share := config.Home(s.started.Share); err == nil && share != "" {
		err = publish(share, share.Policy(), string(policy), 0o640)
	}
	if err != nil {
		return fmt.Errorf("write the hook's policy: %w", err)
	}
	return nil
}

func publish(home config.Home, path, line string, mode fs.FileMode) error {
	return renameio.WriteFile(path, []byte(line+"\n"), mode, renameio.WithTempDir(string(home)), renameio.IgnoreUmask())
}

// openShare makes the folder `share` a home for an agent on another account: it has the agent's
// token and the service's address, for the folder's group to read, and nothing of the owner's.
func (s *Service) openShare(ctx context.Context) error {
	share := config.Home(s.started.Share)
	if share == "" {
		return nil
	}
	info, err := os.Stat(string(share))
	if err != nil || !info.IsDir() || info.Mode()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() { //nolint:forcetypeassert // so on every Unix
		return change.Errorf(change.ErrInvalid, "the share %s is not a folder that only Aerie's account can write to", share).
			Hintf("make it so: install -d -m 2750 -o <Aerie's account> -g <the agent's group> %s", share)
	}
	if err := s.claim(ctx, share); err != nil {
		return err
	}
	token, err := s.Home.Token("agent")
	if err != nil {
		return err
	}
	err = errors.Join(os.Chmod(share.Lock(), 0o640), publish(share, share.Path("agent.token"), token, 0o640), publish(share, share.Address(), s.URL, 0o640)) //nolint:gosec // for the group
	for _, agent := range []string{connect.ClaudeCode.Name, connect.Hermes.Name} {
		called, openErr := os.OpenFile(share.HookCall(agent), os.O_CREATE|os.O_WRONLY, 0o600)
		if err = errors.Join(err, openErr); openErr == nil {
			err = errors.Join(err, called.Chmod(0o660), called.Close())
		}
	}
	return err
}
