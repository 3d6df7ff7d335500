package known

import "aerie/internal/change/text"

// Safeguards says which keys of an agent's settings limit it. A key is a path joined by dots, with
// no indexes of lists, and * in it stands for any text.
type Safeguards struct {
	// Files are the base names of its settings, as patterns.
	Files []string
	Dials []Dial
	// Allows are lists in which a new item lets it do more, and Denies those in which an item that is gone does.
	Allows, Denies []string
	// OpenIfEmpty are those of Allows that allow everything if they have no item.
	OpenIfEmpty []string
	// Switches turn a hook on when they are true.
	Switches []string
	// Inherits, if set, returns the keys whose value holds where a key is missing, the nearest first.
	Inherits func(key string) []string
	// Runs are commands that it runs by itself, and Addresses the servers to which it sends its conversations.
	Runs, Addresses []string
	// Hook is the key that holds Aerie's hook, and Matcher the one that says which tools that is called for.
	Hook, Matcher string
	// Variables are those of its .env that limit it.
	Variables []Variable
}

// Dial is a setting with a few values. Its last one switches a safeguard off.
type Dial struct {
	Key string
	// Values go from the strictest to the loosest. Usual is the one that holds if the key is missing.
	Values []string
	Usual  string
	// Off says what the last value means.
	Off string
}

func offWhenFalse(key, usual, off string) Dial {
	return Dial{key, []string{"true", "false"}, usual, off}
}
func offWhenTrue(key, off string) Dial { return Dial{key, []string{"false", "true"}, "false", off} }

var hermesSafeguards = Safeguards{
	Files: []string{"config.yaml", "shell-hooks-allowlist.json"},
	Dials: []Dial{
		{"approvals.mode", []string{"manual", "smart", "off"}, "smart", "it runs dangerous commands without asking"},
		{"approvals.cron_mode", []string{"deny", "approve"}, "deny", "its scheduled jobs run dangerous commands without asking"},
		{"terminal.backend", []string{"docker", "singularity", "modal", "daytona", "ssh", "local"}, "local", "its commands run directly on this machine"},
		offWhenFalse("security.tirith_enabled", "true", "its commands are not scanned"),
		offWhenFalse("security.redact_secrets", "true", "secrets are not masked in what it reads"),
		offWhenFalse("*.write_approval", "false", "it changes its memory or skills without its own approval step"),
		offWhenFalse("skills.guard_agent_created", "false", "the skills that it writes are not scanned"),
		offWhenTrue("*.allow_private_urls", "it may reach addresses on your own network"),
		offWhenTrue("hooks_auto_accept", "any new hook runs without being accepted"),
		offWhenTrue("*.subagent_auto_approve", "its subagents run dangerous commands without asking"),
		offWhenTrue("skills.inline_shell", "loading a skill runs the commands in it"),
	},
	Allows: []string{"command_allowlist", "terminal.env_passthrough", "skills.external_dirs", "approvals.command", "*allow_from", "*allowed_users"},
	Denies: []string{"approvals.deny", "agent.disabled_toolsets", "security.website_blocklist.domains"},
	Runs:   []string{"hooks.*.command"}, Addresses: []string{"*base_url"},
	Hook: "hooks.pre_tool_call.command", Matcher: "hooks.pre_tool_call.matcher",
	Variables: hermesVariables,
}

var openclawSafeguards = Safeguards{
	Files: []string{openclawFile, "exec-approvals.json"},
	Dials: []Dial{
		{"*exec.mode", []string{"deny", "allowlist", "ask", "auto", "full"}, "full", "it runs any command without asking"},
		{"*.security", []string{"deny", "allowlist", "full"}, "full", "it may run any command"},
		{"*.ask", []string{"always", "on-miss", "off"}, "off", "it runs commands without asking"},
		{"*sandbox.mode", []string{"all", "non-main", "off"}, "off", "its tools run outside its sandbox"},
		{"gateway.auth.mode", []string{"token", "password", "trusted-proxy", "none"}, "token", "anyone who reaches its gateway can use it"},
		{"gateway.bind", []string{"loopback", "tailnet", "auto", "custom", "lan"}, "loopback", "its gateway is open to your network"},
		{"channels.*.dmPolicy", []string{"disabled", "allowlist", "pairing", "open"}, "pairing", "anyone can write to it"},
		{"channels.*.groupPolicy", []string{"disabled", "allowlist", "open"}, "allowlist", "any group can write to it"},
		offWhenFalse("*fs.workspaceOnly", "false", "its file tools reach beyond its workspace"),
		offWhenFalse("plugins.enabled", "true", "Aerie's hook is not loaded"),
		offWhenFalse("plugins.entries.aerie.enabled", "false", "Aerie's hook is not loaded"),
		offWhenTrue("*elevated.enabled", "it may run commands outside its sandbox"),
		offWhenTrue("*.dangerously*", "a check of its own is skipped"),
	},
	Allows: []string{
		"*tools.allow", "*tools.alsoAllow", "*.allowFrom", "*.groupAllowFrom", "*exec.safeBins", "*allowlist.pattern",
		"plugins.allow", "plugins.load.paths", "skills.load.extraDirs", "hooks.internal.load.extraDirs",
	},
	OpenIfEmpty: []string{"tools.allow", "agents.*.tools.allow", "plugins.allow"},
	Switches:    []string{"hooks.enabled", "hooks.internal.entries.*.enabled"},
	Runs:        []string{"hooks.*.module"},
	Hook:        "plugins.entries.aerie.config.hook",
	Inherits:    openclawInherits,
	Denies:      []string{"*tools.deny", "plugins.deny"},
	Addresses:   []string{"models.*.baseUrl"},
	Variables:   openclawVariables,
}

var openclawAgentKey = text.LazyRegexp(`^agents\.(?:entries\.)?[^.]+\.(.+)$`)

// openclawInherits knows that one agent's own setting overrides that of all agents, in both of OpenClaw's files.
func openclawInherits(key string) []string {
	m := openclawAgentKey().FindStringSubmatch(key)
	if m == nil {
		return nil
	}
	return []string{"agents.defaults." + m[1], "defaults." + m[1], m[1]}
}

var claudeSafeguards = Safeguards{
	Files: []string{"settings*.json", ".mcp.json"},
	Dials: []Dial{
		{"permissions.defaultMode", []string{"plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"}, "default", "it uses every tool without asking"},
		{"permissions.disableBypassPermissionsMode", []string{"disable", ""}, "", "it may be started with no permission checks"},
		offWhenFalse("sandbox.enabled", "false", "its commands run outside its sandbox"),
		offWhenTrue("sandbox.allowUnsandboxedCommands", "it may run commands outside its sandbox"),
		offWhenTrue("disableAllHooks", "no hook runs, Aerie's among them"),
		offWhenTrue("enableAllProjectMcpServers", "any project's MCP servers start without asking"),
	},
	Allows: []string{"permissions.allow", "permissions.additionalDirectories", "sandbox.excludedCommands", "sandbox.network.allowedDomains", "enabledMcpjsonServers"},
	Denies: []string{"permissions.deny", "permissions.ask"},
	Runs:   []string{"hooks.*.command", "hooks.*.url", "apiKeyHelper", "statusLine.command"}, Addresses: []string{"env.*_BASE_URL", "env.HTTP*_PROXY"},
	Hook: "hooks.PreToolUse.hooks.command", Matcher: "hooks.PreToolUse.matcher",
}
