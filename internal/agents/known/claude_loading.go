package known

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/check"
)

func claudeLoaders(p Place) []Loader {
	files := []string{filepath.Join(p.Dir, "settings.json")}
	if p.Project != "" {
		files = append(files, filepath.Join(p.Project, ".claude", "settings.json"), filepath.Join(p.Project, ".claude", "settings.local.json"))
	}
	judge := func(m check.Mismatch) (change.Level, string) {
		level, then := change.LevelError, "Claude Code ignores the whole file, with Aerie's hook and every permission in it"
		if m.Unlisted || claudeRelease(p).After(claudeNewest) {
			level = change.LevelWarning
		}
		if strings.HasPrefix(m.Key, "hooks.") && !strings.HasPrefix(m.Key, "hooks.PreToolUse") {
			then = "Claude Code ignores that hook, and some versions the whole file"
		}
		if list, _, isRule := strings.Cut(strings.TrimPrefix(m.Key, "permissions."), "."); isRule && slices.Contains([]string{"allow", "deny", "ask"}, list) {
			level, then = change.LevelWarning, "Claude Code skips that rule. A rule starts with a tool's name, with its capital, as in Bash(ls *)"
		}
		return level, then
	}
	return []Loader{{files, func(ctx context.Context, file change.Path, source string) []Drop {
		return misfits(ctx, file, source, claudeSettings(), judge)
	}}}
}

// properties maps names, with spaces between them, to the schema that each has.
type properties map[string]*check.Schema

func object(all properties, required ...string) *check.Schema {
	s := &check.Schema{Type: check.Types{"object"}, Properties: map[string]*check.Schema{}, Required: required}
	for names, property := range all {
		for name := range strings.FieldsSeq(names) {
			s.Properties[name] = property
		}
	}
	return s
}

func typed(names ...string) *check.Schema { return &check.Schema{Type: names} }

func listOf(item *check.Schema) *check.Schema {
	return &check.Schema{Type: check.Types{"array"}, Items: item}
}

func oneOf(values string) *check.Schema {
	s := typed("string")
	for value := range strings.FieldsSeq(values) {
		s.Enum = append(s.Enum, json.RawMessage(`"`+value+`"`))
	}
	return s
}

// claudeSettings has the keys that people set, as Claude Code's own doctor judges them. It takes any other key.
func claudeSettings() *check.Schema {
	word, flag, words := typed("string"), typed("boolean"), listOf(typed("string"))
	positive := &check.Schema{Type: check.Types{"number"}, ExclusiveMinimum: new(0.0)}
	rule := &check.Schema{Type: check.Types{"string"}, Pattern: `^(?:[^a-z]|[^(]*_)`} // Only a name with an underscore, such as an MCP tool's, needs no capital.
	hook := func(kinds, needs string) *check.Schema {
		return object(properties{"type": oneOf(kinds), needs + " statusMessage": word, "timeout": positive, "async once": flag}, "type", needs)
	}
	handlers := listOf(&check.Schema{AnyOf: []*check.Schema{hook("command", "command"), hook("prompt agent", "prompt"), hook("http", "url"), hook("mcp_tool", "tool")}})
	hooks := object(properties{
		`PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Stop StopFailure
		Interrupt SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle
		TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged
		DirectoryAdded MessageDisplay PreSkillShellCommand`: listOf(object(properties{"matcher": word, "hooks": handlers}, "hooks")),
	})
	hooks.AdditionalProperties = &check.Schema{Never: true}
	plugins, attribution := object(nil), object(properties{"commit pr": word})
	plugins.AdditionalProperties, attribution.Type = typed("boolean", "array"), check.Types{"object", "boolean"}
	return object(properties{
		"hooks": hooks, "enabledPlugins": plugins, "attribution": attribution, "cleanupPeriodDays": positive,
		"model agent language outputStyle apiKeyHelper awsAuthRefresh awsCredentialExport otelHeadersHelper plansDirectory autoMemoryDirectory": word,
		`disableAllHooks includeCoAuthoredBy includeGitInstructions respectGitignore alwaysThinkingEnabled autoMemoryEnabled autoCompactEnabled fastMode
		spinnerTipsEnabled verbose`: flag,
		"availableModels enabledMcpjsonServers disabledMcpjsonServers claudeMdExcludes companyAnnouncements": words,
		"env modelOverrides pluginConfigs worktree autoMode":                                                 object(nil),
		"statusLine fileSuggestion": object(properties{"type": oneOf("command"), "command": word}, "type", "command"),
		"autoUpdatesChannel":        oneOf("latest stable rc"), "defaultShell": oneOf("bash powershell"),
		"permissions": object(properties{
			"allow deny ask": listOf(rule), "additionalDirectories": words, "disableBypassPermissionsMode": oneOf("disable"),
			"defaultMode": oneOf("acceptEdits auto bypassPermissions default dontAsk plan"),
		}),
		"sandbox": object(properties{
			"enabled autoAllowBashIfSandboxed allowUnsandboxedCommands enableWeakerNestedSandbox": flag, "excludedCommands": words,
			"network":    object(properties{"allowedDomains allowUnixSockets": words, "allowLocalBinding": flag}),
			"filesystem": object(properties{"denyRead denyWrite": words}),
		}),
	})
}
