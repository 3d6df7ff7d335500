package backup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/doctor"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres/pgtest"
)

// keeper has a clock that stands at noon on Monday 4 January 2027 until the test moves it.
func keeper(t *testing.T, settings string, statements ...string) (*Keeper, *time.Time) {
	t.Parallel()
	o, database := livedIn(t, pgtest.Migrated(t), statements...)
	written, err := os.ReadFile(o.Home.Settings())
	must(t, err)
	must(t, os.WriteFile(o.Home.Settings(), append(written, settings...), 0o600))
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	live, err := config.LoadLive(o.Home, nil, func() time.Time { return now })
	must(t, err)
	k, err := NewKeeper(KeeperConfig{Live: live, Database: database, Log: o.Log})
	must(t, err)
	return k, &now
}

func days(k *Keeper) string {
	var names []string
	entries, _ := os.ReadDir(k.Settings().Backup.Dir)
	for _, entry := range entries {
		names = append(names, strings.TrimPrefix(entry.Name(), "aerie-")[:10])
	}
	return strings.Join(names, " ")
}

func report(t *testing.T, k *Keeper) string {
	return doctor.Examine(t.Context(), []doctor.Probe{{Name: "backup", Run: k.probe}}).String()
}

func TestABackupIsMadeWheneverTheNewestIsADayOld(t *testing.T) {
	k, now := keeper(t, "")
	assert.Contains(t, report(t, k), "there is none yet")
	must(t, k.BackUpIfDue(t.Context()))
	*now = now.Add(23 * time.Hour)
	must(t, k.BackUpIfDue(t.Context()))
	assert.Equal(t, days(k), "2027-01-04")
	assert.Contains(t, report(t, k), "✅ backup: the last good one was made 23 hours ago", k.Home.Path("backups"))

	t.Log("one that is dated ahead, by a wrong clock, does not pass for the newest")
	f := folderOf(k.Home, k.Settings())
	must(t, os.WriteFile(f.path(now.AddDate(3, 0, 0)), nil, 0o600))
	*now = now.Add(time.Hour)
	must(t, k.BackUpIfDue(t.Context()))
	assert.Equal(t, days(k), "2027-01-04 2027-01-05 2030-01-05")
	expect(t, k.Database, `SELECT count(*) FROM pg_database d, concat('aerie_scratch_', d.oid) s WHERE datname = current_database()
		AND (s IN (SELECT datname FROM pg_database) OR s || '_sql' IN (SELECT rolname FROM pg_roles))`, "0")
	assert.Equal(t, k.Home.Foreign(), "address")
}

func TestABackupThatDoesNotRestoreDoesNotCount(t *testing.T) {
	k, now := keeper(t, "", unrestorable)
	assert.Contains(t, fmt.Sprint(k.BackUpIfDue(t.Context())), "did not restore", "could not create unique index")
	assert.Equal(t, days(k), "")
	assert.Contains(t, report(t, k), "❌ backup: there is none yet", "the last try failed", "aerie do back up")

	pgtest.Exec(t, k.Database, "DROP TABLE public.twins")
	*now = now.Add(time.Minute)
	assert.Contains(t, fmt.Sprint(k.BackUpIfDue(t.Context())), "did not restore")
	*now = now.Add(time.Hour)
	must(t, k.BackUpIfDue(t.Context()))
	assert.Contains(t, report(t, k), "✅ backup")
}

func TestABackupNeverFillsTheDisk(t *testing.T) {
	elsewhere := t.TempDir()
	k, now := keeper(t, fmt.Sprintf("backup: {dir: %q, keep: 3}\n", elsewhere))
	f := folderOf(k.Home, k.Settings())
	for age := 1; age <= 3; age++ {
		must(t, os.WriteFile(f.path(now.AddDate(0, 0, -age)), nil, 0o600))
		must(t, os.Truncate(f.path(now.AddDate(0, 0, -age)), 1<<30))
	}
	must(t, os.WriteFile(filepath.Join(elsewhere, "aerie-2020-01-01T000000Z-another.backup"), nil, 0o600))
	k.room = func(string) int64 { return -2 << 30 }
	assert.Contains(t, fmt.Sprint(k.BackUpIfDue(t.Context())), "could fill the disk")
	assert.Equal(t, days(k), "2020-01-01 2027-01-01 2027-01-02 2027-01-03")

	k.room = func(string) int64 { return -1 << 30 }
	*now = now.Add(time.Hour)
	must(t, k.BackUpIfDue(t.Context()))
	assert.Equal(t, days(k), "2020-01-01 2027-01-03 2027-01-04")
}

func TestSevenDailyAndFourWeeklyBackupsStay(t *testing.T) {
	const form = "Jan 2 15h"
	after := func(keep int64, hours ...int) string {
		f, now := folder{dir: t.TempDir(), mark: ".backup"}, time.Date(2027, 1, 3, 12, 0, 0, 0, time.UTC)
		for _, h := range hours {
			now = now.Add(time.Duration(h) * time.Hour)
			must(t, os.WriteFile(f.path(now), nil, 0o600))
			all, err := f.list(now)
			must(t, err)
			must(t, remove(surplus(all, keep)))
		}
		all, _ := f.list(now)
		var made []string
		for _, k := range all {
			made = append(made, strings.TrimSuffix(k.made.Format(form), " 12h"))
		}
		return strings.Join(made, ", ")
	}
	daily := make([]int, 60)
	for i := range daily {
		daily[i] = 24
	}
	assert.Equal(t, after(11, daily...), "Mar 4, Mar 3, Mar 2, Mar 1, Feb 28, Feb 27, Feb 26, Feb 22, Feb 15, Feb 8, Feb 1")
	assert.Equal(t, after(11, append(daily, 1, 1)...), "Mar 4 14h, Mar 4, Mar 3, Mar 2, Mar 1, Feb 28, Feb 27, Feb 26, Feb 22, Feb 15, Feb 8, Feb 1")
	assert.Equal(t, after(2, daily...), "Mar 4, Mar 3")
	assert.Equal(t, after(11, 24, 24, 1, 1, 1, 1, 1, 1, 1, 1), "Jan 5 20h, Jan 5, Jan 4")
	assert.Equal(t, after(11, 24, 24, 24*365), "Jan 5, Jan 5, Jan 4")
}

func TestBackupsStayOutOfAnAgentsReach(t *testing.T) {
	home := homedir.Home(filepath.Join(t.TempDir(), "home"))
	_, err := config.Parse(home, "roots: [{name: os, path: ../os}]\nbackup: {dir: ../os/backups}", nil)
	assert.Contains(t, fmt.Sprint(err), "backup.dir lies in the root os")
	_, err = config.Parse(home, "roots: [{name: all, path: ..}]", nil)
	must(t, err)
	settings, err := config.Parse(home, "roots: [{name: os, path: ../os}]\nbackup: {dir: ../archive}", nil)
	must(t, err)
	assert.Equal(t, slices.Contains(guard.NewPlan(home, settings, []string{"HOME=" + t.TempDir()}).Hide, settings.Backup.Dir), true)
}
