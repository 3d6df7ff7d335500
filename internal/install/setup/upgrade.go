package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/google/renameio/v2"

	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/homedir"
)

// Upgrade brings settings that an earlier release wrote up to date, and returns the path of its copy of
// the old file. It returns "" if there was nothing to do. Settings that have the key `presets` keep their
// rules, and a file that does not load is left for config.Load to report. After an error the file is as it was.
func Upgrade(home homedir.Home) (kept string, err error) {
	source, _ := config.ReadText(home.Settings())
	settings, _ := config.Parse(home, source, nil)
	if settings == nil {
		return "", nil
	}
	var edit amend.Amendment
	if settings.Presets == nil {
		if edit, err = preset.Migration(settings); err != nil {
			return "", err
		}
	}
	narrowLinked(&edit, home, settings, source)
	if len(edit.Presets)+len(edit.OnlyNamed) == 0 {
		return "", nil
	}
	if kept, err = keepCopy(home); err != nil {
		return "", fmt.Errorf("keeping a copy of the settings: %w", err)
	}
	return kept, amend.Apply(home, edit)
}

// keepCopy never replaces an earlier copy, and makes no second one of the same bytes.
func keepCopy(home homedir.Home) (path string, _ error) {
	now, err := os.ReadFile(home.Settings())
	if err != nil {
		return "", err
	}
	path = home.EarlierSettings()
	for n := 2; ; n++ {
		earlier, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, renameio.WriteFile(path, now, 0o600, renameio.WithTempDir(string(home)))
		}
		if err != nil || bytes.Equal(earlier, now) {
			return path, err
		}
		path = fmt.Sprint(home.EarlierSettings(), "-", n)
	}
}

// FinishUpgrade has the settings of an earlier release's home say what it goes on asking about, and tells the
// owner once how to change that. Until it has succeeded, loading the settings fills in the same values.
func FinishUpgrade(ctx context.Context, home homedir.Home, notify func(context.Context, change.Notice) error) error {
	if !home.IsOfEarlierRelease() {
		return nil
	}
	settings, err := config.Load(home, nil)
	if err != nil {
		return err
	}
	asking := slices.DeleteFunc(slices.Clone(settings.Presets), func(p config.Preset) bool { return p.Memory != config.Ask && p.Reminders != config.Ask })
	if len(asking) == 0 {
		return home.MarkCurrent()
	}
	err = notify(ctx, change.Notice{
		Key: "memory can be recorded", Subject: "Fewer cards", Silent: true,
		Text: fmt.Sprintf("Aerie can now record what your agent remembers, and the reminders that it sets, with an undo in place of a card. "+
			"This home still asks. To change that, turn memory: ask and reminders: ask into record, under presets in %s, as in {name: %s, memory: record, reminders: record}. "+
			"Then run aerie reload, and restart the agent if it is guarded.", home.Settings(), asking[0].Name),
	})
	if err == nil {
		err = amend.SpellOut(home, settings.Presets)
	}
	if err != nil {
		return err
	}
	return home.MarkCurrent()
}
