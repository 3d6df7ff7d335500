package homedir_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"aerie/internal/platform/homedir"
)

func TestHomeAndTokens(t *testing.T) {
	user := homedir.Home(t.TempDir())
	t.Setenv("HOME", string(user))
	t.Setenv("AERIE_HOME", "")
	home, err := homedir.Find("")
	if err := errors.Join(err, os.Mkdir(user.Path(".aerie"), 0o755), home.Make()); err != nil {
		t.Fatal(err)
	}
	first, err := home.MakeToken("owner")
	if err != nil {
		t.Fatal(err)
	}
	if again, err := home.MakeToken("owner"); again != first || !strings.HasPrefix(first, "aerie_owner_") || err != nil {
		t.Errorf("the token was %q, and then %q, %v", first, again, err)
	}
	for path, want := range map[string]os.FileMode{".aerie": 0o700, ".aerie/owner.token": 0o600} {
		if info, err := os.Stat(user.Path(path)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is %v, %v; want mode %o", path, info, err, want)
		}
	}
}
