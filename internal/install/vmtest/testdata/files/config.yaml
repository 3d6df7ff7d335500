# Hermes's settings. It takes no turn in this test, so nothing listens at the model's address.
model:
  provider: custom
  default: scripted
  base_url: http://127.0.0.1:9/v1
  api_key: made-up
  context_length: 200000
security:
  tirith_enabled: false
  allow_lazy_installs: false
gateway:
  # With this, Hermes writes a unit of Type=notify, which is active only once Hermes has said so on systemd's socket.
  systemd_watchdog_seconds: 600
