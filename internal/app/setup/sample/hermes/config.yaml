# A sample of an agent's own settings. A change here needs a typed "go".
model: example-model
max_turns: 30
