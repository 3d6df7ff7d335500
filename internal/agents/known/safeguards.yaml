# What limits each agent. The type Safeguards in safeguards.go says what each key here means.

agents:
  hermes:
    files: [config.yaml, shell-hooks-allowlist.json]
    hook: hooks.pre_tool_call.command
    matcher: hooks.pre_tool_call.matcher
    allows:
      - command_allowlist
      - terminal.env_passthrough
      - skills.external_dirs
      - approvals.command
      - "*allow_from"
      - "*allowed_users"
    denies: [approvals.deny, agent.disabled_toolsets, security.website_blocklist.domains]
    runs: [hooks.*.command]
    addresses: ["*base_url"]
    dials:
      - key: approvals.mode
        values: [manual, smart, "off"]
        usual: smart
        means: it runs dangerous commands without asking
      - key: approvals.cron_mode
        values: [deny, approve]
        usual: deny
        means: its scheduled jobs run dangerous commands without asking
      - key: terminal.backend
        values: [docker, singularity, modal, daytona, ssh, local]
        usual: local
        means: its commands run directly on this machine
      - key: security.tirith_enabled
        values: ["true", "false"]
        usual: "true"
        means: its commands are not scanned
      - key: security.redact_secrets
        values: ["true", "false"]
        usual: "true"
        means: secrets are not masked in what it reads
      - key: "*.write_approval"
        values: ["true", "false"]
        usual: "false"
        means: it changes its memory or skills without its own approval step
      - key: skills.guard_agent_created
        values: ["true", "false"]
        usual: "false"
        means: the skills that it writes are not scanned
      - key: "*.allow_private_urls"
        values: ["false", "true"]
        usual: "false"
        means: it may reach addresses on your own network
      - key: hooks_auto_accept
        values: ["false", "true"]
        usual: "false"
        means: any new hook runs without being accepted
      - key: "*.subagent_auto_approve"
        values: ["false", "true"]
        usual: "false"
        means: its subagents run dangerous commands without asking
      - key: skills.inline_shell
        values: ["false", "true"]
        usual: "false"
        means: loading a skill runs the commands in it
    variables:
      - name: HERMES_YOLO_MODE
        values: ["1", "true", "yes", "on"]
        means: it runs dangerous commands without asking
      - name: HERMES_SAFE_MODE
        values: ["1", "true", "yes", "on"]
        means: it calls no hook, Aerie's among them
      - name: HERMES_IGNORE_USER_CONFIG
        values: ["1", "true", "yes", "on"]
        means: it ignores config.yaml, with its approvals and Aerie's hook
      - name: HERMES_IGNORE_RULES
        values: ["1", "true", "yes", "on"]
        means: it does not read its instructions
      - name: HERMES_ACCEPT_HOOKS
        values: ["1", "true", "yes", "on"]
        means: any new hook runs without being accepted
      - name: HERMES_ENABLE_PROJECT_PLUGINS
        values: ["1", "true", "yes", "on"]
        means: it loads plugins from any folder that it works in
      - name: HERMES_ALLOW_PRIVATE_URLS
        values: ["1", "true", "yes", "on"]
        means: it may reach addresses on your own network
      - name: "*_ALLOW_ALL_USERS"
        values: ["1", "true", "yes", "on"]
        means: anyone can write to it
      - name: "*_ALLOWED_USERS"
        values: ["*"]
        means: anyone can write to it
      - name: HERMES_REDACT_SECRETS
        values: ["0", "false", "no", "off"]
        means: secrets are not masked in what it reads
      - name: TIRITH_ENABLED
        values: ["0", "false", "no", "off"]
        means: its commands are not scanned
      - name: TIRITH_BIN
        means: another program scans its commands
      - name: TERMINAL_ENV
        values: [local, ""]
        usual: true
        means: its commands run directly on this machine
      - name: HERMES_WRITE_SAFE_ROOT
        values: [""]
        usual: true
        means: its file tools write anywhere
      - name: HERMES_HOME
        means: it takes settings or code from a place that Aerie does not govern
      - name: HERMES_MANAGED_DIR
        means: it takes settings or code from a place that Aerie does not govern
      - name: HERMES_BUNDLED_PLUGINS
        means: it takes settings or code from a place that Aerie does not govern
      - name: HERMES_EPHEMERAL_SYSTEM_PROMPT
        means: it gets instructions that no card has shown
      - name: HERMES_PREFILL_MESSAGES_FILE
        means: it gets instructions that no card has shown

  openclaw:
    files: [openclaw.json, exec-approvals.json]
    hook: plugins.entries.aerie.config.hook
    allows:
      - "*tools.allow"
      - "*tools.alsoAllow"
      - "*.allowFrom"
      - "*.groupAllowFrom"
      - "*exec.safeBins"
      - "*allowlist.pattern"
      - plugins.allow
      - plugins.load.paths
      - skills.load.extraDirs
      - hooks.internal.load.extraDirs
    open_if_empty: [tools.allow, agents.*.tools.allow, plugins.allow]
    denies: ["*tools.deny", plugins.deny]
    switches: [hooks.enabled, hooks.internal.entries.*.enabled]
    runs: [hooks.*.module]
    addresses: [models.*.baseUrl]
    dials:
      - key: "*exec.mode"
        values: [deny, allowlist, ask, auto, full]
        usual: full
        means: it runs any command without asking
      - key: "*.security"
        values: [deny, allowlist, full]
        usual: full
        means: it may run any command
      - key: "*.ask"
        values: [always, on-miss, "off"]
        usual: "off"
        means: it runs commands without asking
      - key: "*sandbox.mode"
        values: [all, non-main, "off"]
        usual: "off"
        means: its tools run outside its sandbox
      - key: gateway.auth.mode
        values: [token, password, trusted-proxy, none]
        usual: token
        means: anyone who reaches its gateway can use it
      - key: gateway.bind
        values: [loopback, tailnet, auto, custom, lan]
        usual: loopback
        means: its gateway is open to your network
      - key: channels.*.dmPolicy
        values: [disabled, allowlist, pairing, open]
        usual: pairing
        means: anyone can write to it
      - key: channels.*.groupPolicy
        values: [disabled, allowlist, open]
        usual: allowlist
        means: any group can write to it
      - key: "*fs.workspaceOnly"
        values: ["true", "false"]
        usual: "false"
        means: its file tools reach beyond its workspace
      - key: plugins.enabled
        values: ["true", "false"]
        usual: "true"
        means: Aerie's hook is not loaded
      - key: plugins.entries.aerie.enabled
        values: ["true", "false"]
        usual: "false"
        means: Aerie's hook is not loaded
      - key: "*elevated.enabled"
        values: ["false", "true"]
        usual: "false"
        means: it may run commands outside its sandbox
      - key: "*.dangerously*"
        values: ["false", "true"]
        usual: "false"
        means: a check of its own is skipped
    variables:
      - name: OPENCLAW_STATE_DIR
        means: it takes settings or code from a place that Aerie does not govern
      - name: OPENCLAW_CONFIG_PATH
        means: it takes settings or code from a place that Aerie does not govern
      - name: OPENCLAW_HOME
        means: it takes settings or code from a place that Aerie does not govern
      - name: OPENCLAW_WORKSPACE_DIR
        means: it takes settings or code from a place that Aerie does not govern

  claude-code:
    files: [settings*.json, ".mcp.json"]
    hook: hooks.PreToolUse.hooks.command
    matcher: hooks.PreToolUse.matcher
    allows:
      - permissions.allow
      - permissions.additionalDirectories
      - sandbox.excludedCommands
      - sandbox.network.allowedDomains
      - enabledMcpjsonServers
    denies: [permissions.deny, permissions.ask]
    runs: [hooks.*.command, hooks.*.url, apiKeyHelper, statusLine.command]
    addresses: [env.*_BASE_URL, env.HTTP*_PROXY]
    dials:
      - key: permissions.defaultMode
        values: [plan, dontAsk, default, acceptEdits, auto, bypassPermissions]
        usual: default
        means: it uses every tool without asking
      - key: permissions.disableBypassPermissionsMode
        values: [disable, ""]
        usual: ""
        means: it may be started with no permission checks
      - key: sandbox.enabled
        values: ["true", "false"]
        usual: "false"
        means: its commands run outside its sandbox
      - key: sandbox.allowUnsandboxedCommands
        values: ["false", "true"]
        usual: "false"
        means: it may run commands outside its sandbox
      - key: disableAllHooks
        values: ["false", "true"]
        usual: "false"
        means: no hook runs, Aerie's among them
      - key: enableAllProjectMcpServers
        values: ["false", "true"]
        usual: "false"
        means: any project's MCP servers start without asking

# These count in every agent's .env.
variables:
  - name: AERIE_*
    means: Aerie's hook may ask another home, or none
  - name: HOME
    means: Aerie's hook may ask another home, or none
  - name: PATH
    means: it runs other programs than yours
  - name: LD_PRELOAD
    means: other code is loaded into the programs that it starts
  - name: DYLD_INSERT_LIBRARIES
    means: other code is loaded into the programs that it starts
  - name: BASH_ENV
    means: other code is loaded into the programs that it starts
  - name: PYTHONPATH
    means: other code is loaded into the programs that it starts
  - name: NODE_OPTIONS
    means: other code is loaded into the programs that it starts
  - name: "*_BASE_URL"
    means: its conversations and its key go to a new address
  - name: HTTP*_PROXY
    means: its conversations and its key go to a new address
