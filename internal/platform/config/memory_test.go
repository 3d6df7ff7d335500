package config_test

import (
	"strings"
	"testing"

	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

func TestHindsightVariablesWin(t *testing.T) {
	s, err := config.Parse(homedir.Home(t.TempDir()), "roots: [{name: os, path: "+t.TempDir()+"}]\nmemory: {hindsight: {bank_id: written, recall_budget: low}}\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	h, err := s.Memory.Hindsight.With([]string{"HINDSIGHT_BANK_ID=set", "HINDSIGHT_AUTO_RECALL=false", "HINDSIGHT_RETAIN_EVERY_N_TURNS=5", "HINDSIGHT_RECALL_BUDGET="})
	if err != nil || h.BankID != "set" || *h.AutoRecall || h.RetainEveryNTurns != 5 || h.RecallBudget != "low" || !*s.Memory.Hindsight.AutoRecall {
		t.Fatalf("got %+v, %v", h, err)
	}
	for _, name := range []string{"HINDSIGHT_DEBUG", "HINDSIGHT_RETAIN_MODE", "HINDSIGHT_RECALL_MAX_TOKENS"} {
		if _, err := s.Memory.Hindsight.With([]string{name + "=perhaps"}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("a bad %s gave %v", name, err)
		}
	}
}
