version: "2"

run:
  build-tags: [bench, live, eval]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gosec:
      # Running the owner's commands on the owner's files and servers is Aerie's job.
      excludes: [G204, G304, G702, G703, G704]
    nolintlint:
      require-explanation: true
      require-specific: true
    # A wing imports only from lower floors, never from a neighbour on its own.
    depguard:
      rules:
        change:
          files: ["**/internal/change/**", "!$test"]
          deny:
            - {pkg: aerie/internal/platform, desc: not on a lower floor}
            - {pkg: aerie/internal/gate, desc: not on a lower floor}
            - {pkg: aerie/internal/target, desc: not on a lower floor}
            - {pkg: aerie/internal/model, desc: not on a lower floor}
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        platform:
          files: ["**/internal/platform/**", "!$test"]
          deny:
            - {pkg: aerie/internal/gate, desc: not on a lower floor}
            - {pkg: aerie/internal/target, desc: not on a lower floor}
            - {pkg: aerie/internal/model, desc: not on a lower floor}
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        gate:
          files: ["**/internal/gate/**", "!$test"]
          deny:
            - {pkg: aerie/internal/target, desc: not on a lower floor}
            - {pkg: aerie/internal/model, desc: not on a lower floor}
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        target:
          files: ["**/internal/target/**", "!$test"]
          deny:
            - {pkg: aerie/internal/gate, desc: not on a lower floor}
            - {pkg: aerie/internal/model, desc: not on a lower floor}
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        model:
          files: ["**/internal/model/**", "!$test"]
          deny:
            - {pkg: aerie/internal/gate, desc: not on a lower floor}
            - {pkg: aerie/internal/target, desc: not on a lower floor}
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        chat:
          files: ["**/internal/chat/**", "!$test"]
          deny:
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        schedule:
          files: ["**/internal/schedule/**", "!$test"]
          deny:
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        daily:
          files: ["**/internal/daily/**", "!$test"]
          deny:
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        agent:
          files: ["**/internal/agent/**", "!$test"]
          deny:
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        doctor:
          files: ["**/internal/doctor/**", "!$test"]
          deny:
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/executor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        executor:
          files: ["**/internal/executor/**", "!$test"]
          deny:
            - {pkg: aerie/internal/chat, desc: not on a lower floor}
            - {pkg: aerie/internal/schedule, desc: not on a lower floor}
            - {pkg: aerie/internal/daily, desc: not on a lower floor}
            - {pkg: aerie/internal/agent, desc: not on a lower floor}
            - {pkg: aerie/internal/doctor, desc: not on a lower floor}
            - {pkg: aerie/internal/server, desc: not on a lower floor}
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        server:
          files: ["**/internal/server/**", "!$test"]
          deny:
            - {pkg: aerie/internal/app, desc: not on a lower floor}
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
        app:
          files: ["**/internal/app/**", "!$test"]
          deny:
            - {pkg: aerie/internal/cli, desc: not on a lower floor}
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests make their own files, seeds and credentials.
      - {path: '_test\.go$|/\w+test/', linters: [gosec]}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [aerie]
