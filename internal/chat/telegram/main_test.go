package telegram_test

import (
	"testing"

	"aerie/internal/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }
