# A sample of an agent's own settings. A change here needs a typed "go".
crons:
  - id: morning-brief
    schedule: "30 9 * * 1-5"
    prompt: |
      Run: os:agent/prompts/morning-brief.md
    channel: "#daily"

model: example-model
max_turns: 30
