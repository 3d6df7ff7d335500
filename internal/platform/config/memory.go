package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
)

// The values of memory.backend.
const (
	MemoryOff       = "off"
	MemoryLocal     = "local"
	MemoryHindsight = "hindsight"
)

// MemoryBackends lists the values of memory.backend.
var MemoryBackends = []string{MemoryOff, MemoryLocal, MemoryHindsight}

// Memory says what Eagle remembers with. SummaryTokens is the local summary's room in the prompt.
type Memory struct {
	Backend        string    `koanf:"backend"`
	SummaryTokens  int64     `koanf:"summary_tokens"`
	CuriositySteps int64     `koanf:"curiosity_steps"`
	Hindsight      Hindsight `koanf:"hindsight"`
}

// Memories is the older form of memory.backend. Only amend.MigrateMemory reads it.
type Memories struct {
	Enabled *bool `koanf:"enabled"`
	// Replaced says that memory.backend is written too.
	Replaced bool `koanf:"-"`
}

// Hindsight is how that server is used. After loading, no pointer is nil.
type Hindsight struct {
	APIURL            string `koanf:"api_url"`
	APIToken          Secret `koanf:"api_token"`
	BankID            string `koanf:"bank_id"`
	AgentName         string `koanf:"agent_name"`
	DynamicBankID     bool   `koanf:"dynamic_bank_id"`
	AutoRecall        *bool  `koanf:"auto_recall"`
	AutoRetain        *bool  `koanf:"auto_retain"`
	RetainMode        string `koanf:"retain_mode"`
	RetainEveryNTurns int64  `koanf:"retain_every_n_turns"`
	RecallBudget      string `koanf:"recall_budget"`
	RecallMaxTokens   int64  `koanf:"recall_max_tokens"`
	BankMission       string `koanf:"bank_mission"`
	Debug             bool   `koanf:"debug"`
}

func (s *Settings) completeMemory(f *Faults) {
	m, h := &s.Memory, &s.Memory.Hindsight
	s.Memories.Replaced = s.Memories.Enabled != nil && m.Backend != ""
	m.Backend, m.SummaryTokens, m.CuriositySteps = cmp.Or(m.Backend, MemoryOff), cmp.Or(m.SummaryTokens, 1000), cmp.Or(m.CuriositySteps, 12)
	h.APIURL, h.AgentName = cmp.Or(h.APIURL, "http://localhost:8888"), cmp.Or(h.AgentName, "eagle")
	h.AutoRecall, h.AutoRetain = cmp.Or(h.AutoRecall, new(true)), cmp.Or(h.AutoRetain, new(true))
	h.RetainMode, h.RetainEveryNTurns = cmp.Or(h.RetainMode, "full-session"), cmp.Or(h.RetainEveryNTurns, 3)
	h.RecallBudget, h.RecallMaxTokens = cmp.Or(h.RecallBudget, "mid"), cmp.Or(h.RecallMaxTokens, 1024)
	f.Check(slices.Contains(MemoryBackends, m.Backend), "memory.backend", "is %q; it must be off, local or hindsight", m.Backend)
	f.Check(m.SummaryTokens > 0, "memory.summary_tokens", "must be above zero")
	f.Check(m.CuriositySteps > 0, "memory.curiosity_steps", "must be above zero")
	h.check(f, func(name string) string { return "memory.hindsight." + name })
}

func (h *Hindsight) check(f *Faults, key func(name string) string) {
	var ok bool
	h.APIURL, ok = ServerURL(h.APIURL)
	f.Check(ok, key("api_url"), "must be an address such as http://localhost:8888")
	f.Check(h.RetainMode == "full-session" || h.RetainMode == "last-turn", key("retain_mode"), "must be full-session or last-turn")
	f.Check(slices.Contains([]string{"low", "mid", "high"}, h.RecallBudget), key("recall_budget"), "must be low, mid or high")
	f.Check(h.RetainEveryNTurns > 0, key("retain_every_n_turns"), "must be a whole number above zero")
	f.Check(h.RecallMaxTokens > 0, key("recall_max_tokens"), "must be a whole number above zero")
}

// With returns h under the HINDSIGHT_ variables in environ. An empty one counts as unset.
func (h Hindsight) With(environ []string) (Hindsight, error) {
	h.AutoRecall, h.AutoRetain = new(*h.AutoRecall), new(*h.AutoRetain)
	texts := map[string]*string{
		"API_URL": &h.APIURL, "API_TOKEN": (*string)(&h.APIToken), "BANK_ID": &h.BankID, "AGENT_NAME": &h.AgentName,
		"RETAIN_MODE": &h.RetainMode, "RECALL_BUDGET": &h.RecallBudget, "BANK_MISSION": &h.BankMission,
	}
	switches := map[string]*bool{"DYNAMIC_BANK_ID": &h.DynamicBankID, "AUTO_RECALL": h.AutoRecall, "AUTO_RETAIN": h.AutoRetain, "DEBUG": &h.Debug}
	numbers := map[string]*int64{"RETAIN_EVERY_N_TURNS": &h.RetainEveryNTurns, "RECALL_MAX_TOKENS": &h.RecallMaxTokens}
	var faults Faults
	for _, entry := range environ {
		variable, value, _ := strings.Cut(entry, "=")
		name, ours := strings.CutPrefix(variable, "HINDSIGHT_")
		switch value = strings.TrimSpace(value); {
		case !ours || value == "":
		case texts[name] != nil:
			*texts[name] = value
		case numbers[name] != nil:
			*numbers[name], _ = strconv.ParseInt(value, 10, 64) // check refuses the zero
		case switches[name] != nil:
			var err error
			*switches[name], err = truth(value)
			faults.Check(err == nil, variable, "%v", err)
		}
	}
	h.check(&faults, func(name string) string { return "HINDSIGHT_" + strings.ToUpper(name) })
	if len(faults) > 0 {
		return h, change.Errorf(change.ErrInvalid, "%s", faults[0].message).Hintf("correct or unset that variable, and restart aerie serve")
	}
	return h, nil
}
