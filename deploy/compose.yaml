# Aerie with a Postgres of its own. docs/reference/operations.md has the steps.
name: aerie

services:
  aerie:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        UID: ${OWNER_UID:-1000}
        GID: ${OWNER_GID:-1000}
    environment:
      AERIE_DATABASE__URL: postgres://aerie@postgres/personal_os?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - home:/home/aerie
      - type: bind
        source: ${GOVERNED:?name the folder that Aerie governs in deploy/.env}
        target: /governed
    ports:
      - 127.0.0.1:7421:7421
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # An apply in hand may take three minutes to end.
    stop_grace_period: 210s
    read_only: true
    tmpfs:
      - /tmp:exec,mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: aerie
      POSTGRES_DB: personal_os
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that sets up the database listens on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, aerie, --dbname, personal_os]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  home:
  database:
