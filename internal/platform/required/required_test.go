package required_test

import (
	"fmt"
	"io"
	"testing"
	"time"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/required"
)

func TestAMissingFieldIsNamed(t *testing.T) {
	type Core struct{ Zone *time.Location }
	type Config struct {
		Core
		Now    func() time.Time
		Out    io.Writer
		Notify func() `optional:""`
		Name   string
	}
	core := Core{Zone: time.UTC}
	assert.Equal(t, required.Fields(Config{Core: core, Now: time.Now, Out: io.Discard}), nil)
	assert.Contains(t, fmt.Sprint(required.Fields(Config{Core: core, Out: io.Discard})), "Config lacks its Now")
	assert.Contains(t, fmt.Sprint(required.Fields(Config{Core: core, Now: time.Now})), "Config lacks its Out")
	assert.Contains(t, fmt.Sprint(required.Fields(Config{Now: time.Now, Out: io.Discard})), "Core lacks its Zone")
}
