version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: queries/gate.sql
    gen:
      go:
        <<: &options
          package: store
          sql_package: pgx/v5
          omit_unused_structs: true
          omit_sqlc_version: true
          overrides:
            - &timestamp {db_type: timestamptz, go_type: time.Time}
            - &optional_timestamp {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
            - {db_type: date, go_type: time.Time}
        out: ../internal/gate/store
        overrides:
          - *timestamp
          - *optional_timestamp
          - {column: aerie.proposals.origin, go_type: aerie/internal/change.Origin}
          - {column: aerie.proposals.wording, go_type: aerie/internal/change.Wording}
  - engine: postgresql
    schema: migrations
    queries: queries/chat.sql
    gen:
      go:
        <<: *options
        out: ../internal/chat/store
  - engine: postgresql
    schema: public.sql
    queries: queries/corrections.sql
    gen:
      go:
        <<: *options
        out: ../internal/daily/corrections/store
  - engine: postgresql
    schema: migrations
    queries: queries/schema.sql
    gen:
      go:
        <<: *options
        out: ../internal/target/schema/store
  - engine: postgresql
    schema: migrations
    queries: queries/schedule.sql
    gen:
      go:
        <<: *options
        out: ../internal/schedule/store
        overrides:
          - *timestamp
          - *optional_timestamp
          - {column: aerie.reminders.origin, go_type: aerie/internal/change.Origin}
  - engine: postgresql
    schema: migrations
    queries: queries/doctor.sql
    gen:
      go:
        <<: *options
        out: ../internal/doctor/store
  - engine: postgresql
    schema: migrations
    queries: queries/eagle.sql
    gen:
      go:
        <<: *options
        out: ../internal/eagle/store
        overrides:
          - *timestamp
          - *optional_timestamp
          - {column: aerie.turns.origin, go_type: aerie/internal/change.Origin}
  - engine: postgresql
    schema: migrations
    queries: queries/memory.sql
    gen:
      go:
        <<: *options
        out: ../internal/eagle/memory/store
  - engine: postgresql
    schema: migrations
    queries: queries/executor.sql
    gen:
      go:
        <<: *options
        out: ../internal/executor/store
        overrides:
          - *timestamp
          - *optional_timestamp
          - {column: aerie.runs.origin, go_type: aerie/internal/change.Origin}
  - engine: postgresql
    schema: migrations
    queries: queries/web.sql
    gen:
      go:
        <<: *options
        out: ../internal/server/web/store
  - engine: postgresql
    schema: migrations
    queries: queries/jobs.sql
    gen:
      go:
        <<: *options
        out: ../internal/agents/jobs/store
  - engine: postgresql
    schema: migrations
    queries: queries/postgres.sql
    gen:
      go:
        <<: *options
        out: ../internal/platform/postgres/store
  - engine: postgresql
    schema: migrations
    queries: queries/backup.sql
    gen:
      go:
        <<: *options
        out: ../internal/install/backup/store
  - engine: postgresql
    schema: migrations
    queries: queries/adoption.sql
    gen:
      go:
        <<: *options
        out: ../internal/daily/adoption/store
  - engine: postgresql
    schema: migrations
    queries: queries/blobs.sql
    gen:
      go:
        <<: *options
        out: ../internal/platform/blobs/store
  - engine: postgresql
    schema: migrations
    queries: queries/provenance.sql
    gen:
      go:
        <<: *options
        out: ../internal/agents/provenance/store
