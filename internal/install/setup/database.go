package setup

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres"
)

// Database is one that the owner already has, with what it would take to adopt it.
type Database struct {
	*postgres.Adoption
	// reference is the env:, file: or cmd: that named it, if one did.
	reference string
}

// LocalDatabase looks for personal_os where psql would.
func LocalDatabase(ctx context.Context) (Database, error) {
	adoption, err := postgres.PlanAdoption(ctx, "dbname="+postgres.DatabaseName)
	return Database{Adoption: adoption}, err
}

// NamedDatabase looks at the one at an address, which may be a secret's reference.
func NamedDatabase(ctx context.Context, home homedir.Home, written string) (d Database, err error) {
	if path, isFile := strings.CutPrefix(written, "file:"); isFile { // the service would start from the home
		if path, err = fspath.Expand(path, "."); err != nil {
			return d, err
		}
		written = "file:" + path
	}
	if err := home.Make(); err != nil { // a command runs there
		return d, err
	}
	address, err := config.Secret(written).Reveal(ctx, home, "database.url")
	if err != nil {
		return d, err
	}
	if address != written {
		d.reference = written
	}
	d.Adoption, err = postgres.PlanAdoption(ctx, address)
	return d, err
}

// HomeDatabase looks at the one that the home's settings name.
func HomeDatabase(ctx context.Context, home homedir.Home, environ []string) (*postgres.Adoption, error) {
	settings, err := config.Load(home, environ)
	if err != nil {
		return nil, err
	}
	address, err := settings.Database.URL.Reveal(ctx, home, "database.url")
	if err != nil {
		return nil, err
	}
	if address == "" {
		return nil, change.Errorf(change.ErrInvalid, "this home uses a private Postgres, which needs no adopting").
			Hintf("to use a database of your own, set database.url in %s, then run aerie adopt", home.Settings())
	}
	return postgres.PlanAdoption(ctx, address)
}

// Use adds the database to the settings that Preset has just written. An address with a
// password goes into a file of its own.
func (d Database) Use(home homedir.Home) error {
	const file = "database.url"
	setting, hasSecret := d.URL()
	if d.reference != "" {
		setting = d.reference
	} else if hasSecret {
		if err := renameio.WriteFile(home.Path(file), []byte(setting+"\n"), 0o600, renameio.WithTempDir(string(home))); err != nil {
			return err
		}
		setting = "file:" + file
	}
	settings, err := os.ReadFile(home.Settings())
	if err != nil {
		return err
	}
	return renameio.WriteFile(home.Settings(), fmt.Appendf(settings, "\ndatabase:\n  url: %q\n", setting), 0o600, renameio.WithTempDir(string(home)))
}
