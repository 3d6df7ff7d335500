version: "2"

run:
  build-tags: [bench, live, eval, real]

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
    # A package imports only from lower layers, and not from another package of its own layer.
    depguard:
      rules:
        change:
          files: ["**/internal/change/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        platform:
          files: ["**/internal/platform/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        gate:
          files: ["**/internal/gate/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        target:
          files: ["**/internal/target/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/target]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        model:
          files: ["**/internal/model/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/model]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        doctor:
          files: ["**/internal/doctor/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/doctor]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        feature:
          files: ["**/internal/feature/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        chat:
          files: ["**/internal/chat/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/chat]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        schedule:
          files: ["**/internal/schedule/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/schedule]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        daily:
          files: ["**/internal/daily/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/daily]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        eagle:
          files: ["**/internal/eagle/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/eagle]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        executor:
          files: ["**/internal/executor/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/executor]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        agents:
          files: ["**/internal/agents/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/agents]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        server:
          files: ["**/internal/server/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/chat, aerie/internal/schedule, aerie/internal/daily, aerie/internal/eagle, aerie/internal/executor, aerie/internal/agents, aerie/internal/server]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        install:
          files: ["**/internal/install/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/chat, aerie/internal/schedule, aerie/internal/daily, aerie/internal/eagle, aerie/internal/executor, aerie/internal/agents, aerie/internal/install]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        app:
          files: ["**/internal/app/**", "!$test", "!**/*test/*.go"]
          list-mode: lax
          allow: [aerie/internal/change, aerie/internal/platform, aerie/internal/gate, aerie/internal/target, aerie/internal/model, aerie/internal/doctor, aerie/internal/feature, aerie/internal/chat, aerie/internal/schedule, aerie/internal/daily, aerie/internal/eagle, aerie/internal/executor, aerie/internal/agents, aerie/internal/server, aerie/internal/install, aerie/internal/app]
          deny: [{pkg: aerie/internal, desc: it is not in a lower layer}]
        chat-systems:
          files: ["!$test", "!**/*test/**", "!**/internal/chat/systems/**"]
          deny:
            - {pkg: aerie/internal/chat/telegram, desc: use the list in chat/systems}
            - {pkg: aerie/internal/chat/zulip, desc: use the list in chat/systems}
            - {pkg: aerie/internal/chat/mattermost, desc: use the list in chat/systems}
        chat-parts:
          files: ["**/internal/chat/*/*.go", "!**/internal/chat/terminal/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: aerie/internal/chat$, desc: the conversation uses its parts and not the other way round}]
        helpers:
          files: ["!$test", "!**/*test/**"]
          deny:
            - {pkg: aerie/internal/platform/assert, desc: it is for tests}
            - {pkg: aerie/internal/platform/postgres/pgtest, desc: it is for tests}
            - {pkg: aerie/internal/gate/gatetest, desc: it is for tests}
            - {pkg: aerie/internal/app/apptest, desc: it is for tests}
        core-tests:
          files: ["**/internal/gate/**", "**/internal/target/**"]
          deny: [{pkg: aerie/internal/app, desc: "the core's tests use gatetest, so that they need not link the service"}]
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
