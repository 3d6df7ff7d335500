
-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA aerie;


ALTER SCHEMA aerie OWNER TO aerie;

CREATE SCHEMA aerie_log;


ALTER SCHEMA aerie_log OWNER TO aerie;

COMMENT ON SCHEMA aerie_log IS 'Aerie''s own records, to read.';


-- *not* creating schema, since initdb creates it


ALTER SCHEMA public OWNER TO stored_database_sql;

COMMENT ON SCHEMA public IS '';


CREATE TYPE aerie.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


ALTER TYPE aerie.river_job_state OWNER TO aerie;

CREATE FUNCTION aerie.mark_undone(reversals bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    affected bigint;
BEGIN
    FOR affected IN
        WITH RECURSIVE reached(id) AS (
            SELECT unnest(reversals)
            UNION SELECT unnest(p.takes_back) FROM aerie.proposals p JOIN reached USING (id))
        SELECT id FROM reached ORDER BY id DESC
    LOOP
        UPDATE aerie.proposals SET undone_by = (
            SELECT coalesce(max(r.id), 0) FROM aerie.proposals r
            WHERE r.takes_back <> '{}' AND r.takes_back @> ARRAY[affected] AND r.state = 'applied' AND r.undone_by = 0)
        WHERE id = affected;
    END LOOP;
END
$$;


ALTER FUNCTION aerie.mark_undone(reversals bigint[]) OWNER TO aerie;

CREATE FUNCTION aerie.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0];
END
$$;


ALTER FUNCTION aerie.refuse() OWNER TO aerie;

CREATE FUNCTION aerie.river_job_state_in_bitmask(bitmask bit, state aerie.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


ALTER FUNCTION aerie.river_job_state_in_bitmask(bitmask bit, state aerie.river_job_state) OWNER TO aerie;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE aerie.added_rows (
    id bigint NOT NULL,
    table_name text NOT NULL,
    content jsonb,
    zone text NOT NULL,
    actor text NOT NULL,
    at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.added_rows OWNER TO aerie;

ALTER TABLE aerie.added_rows ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.added_rows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.agent_jobs (
    store text NOT NULL,
    approved jsonb NOT NULL,
    cards jsonb DEFAULT '{}'::jsonb NOT NULL
);


ALTER TABLE aerie.agent_jobs OWNER TO aerie;

CREATE TABLE aerie.ailments (
    name text NOT NULL,
    since timestamp with time zone NOT NULL
);


ALTER TABLE aerie.ailments OWNER TO aerie;

CREATE TABLE aerie.approved_files (
    file text NOT NULL,
    content bytea,
    mode integer DEFAULT 0 NOT NULL,
    leads_to text DEFAULT ''::text NOT NULL
);


ALTER TABLE aerie.approved_files OWNER TO aerie;

CREATE TABLE aerie.chat_cursors (
    transport text NOT NULL,
    name text NOT NULL,
    "position" bigint NOT NULL
);


ALTER TABLE aerie.chat_cursors OWNER TO aerie;

CREATE TABLE aerie.chat_inbox (
    id bigint NOT NULL,
    transport text NOT NULL,
    key text,
    event bytea,
    meant bigint[],
    found_open bigint[] DEFAULT '{}'::bigint[] NOT NULL
);


ALTER TABLE aerie.chat_inbox OWNER TO aerie;

ALTER TABLE aerie.chat_inbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.chat_inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.chat_outbox (
    id bigint NOT NULL,
    transport text NOT NULL,
    key text NOT NULL,
    card_of bigint NOT NULL,
    card_state text NOT NULL,
    thread text NOT NULL,
    reply_to text NOT NULL,
    follows bigint NOT NULL,
    message bytea,
    subject text NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    waiting boolean NOT NULL,
    pulled_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    channel text DEFAULT ''::text NOT NULL,
    may_wait boolean DEFAULT false NOT NULL,
    answer boolean DEFAULT false NOT NULL,
    begun boolean DEFAULT false NOT NULL,
    news text DEFAULT ''::text NOT NULL,
    proposer text DEFAULT ''::text NOT NULL,
    told_in bigint DEFAULT 0 NOT NULL,
    retry_at timestamp with time zone,
    rings boolean DEFAULT false NOT NULL,
    unrung boolean DEFAULT false NOT NULL,
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['queued'::text, 'sent'::text, 'refused'::text])))
);


ALTER TABLE aerie.chat_outbox OWNER TO aerie;

ALTER TABLE aerie.chat_outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.chat_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.chat_posts (
    id bigint NOT NULL,
    outbox_id bigint NOT NULL,
    transport text NOT NULL,
    key text DEFAULT gen_random_uuid() NOT NULL,
    text text NOT NULL,
    file_name text NOT NULL,
    file bytea,
    state text DEFAULT 'new'::text NOT NULL,
    message_id text DEFAULT ''::text NOT NULL,
    thread text DEFAULT ''::text NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    edited boolean DEFAULT false NOT NULL,
    tried_after bigint DEFAULT 0 NOT NULL,
    rings boolean DEFAULT false NOT NULL,
    buttons text DEFAULT ''::text NOT NULL,
    armed_by text DEFAULT ''::text NOT NULL,
    changed_at timestamp with time zone,
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['new'::text, 'tried'::text, 'sent'::text])))
);


ALTER TABLE aerie.chat_posts OWNER TO aerie;

ALTER TABLE aerie.chat_posts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.chat_posts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.contents (
    hash text NOT NULL,
    content bytea NOT NULL
);


ALTER TABLE aerie.contents OWNER TO aerie;

CREATE TABLE aerie.cron_jobs (
    id text NOT NULL,
    timing text NOT NULL,
    accounted_until timestamp with time zone NOT NULL,
    failing boolean DEFAULT false NOT NULL
);


ALTER TABLE aerie.cron_jobs OWNER TO aerie;

CREATE TABLE aerie.cron_runs (
    id bigint NOT NULL,
    job text NOT NULL,
    due timestamp with time zone NOT NULL,
    manual boolean DEFAULT false NOT NULL,
    state text NOT NULL,
    late boolean DEFAULT false NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    output text DEFAULT ''::text NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    model text DEFAULT ''::text NOT NULL,
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL,
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'delivered'::text, 'silent'::text, 'done'::text, 'failed'::text, 'skipped'::text])))
);


ALTER TABLE aerie.cron_runs OWNER TO aerie;

ALTER TABLE aerie.cron_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.cron_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.events (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    type text NOT NULL,
    proposal_id bigint NOT NULL,
    actor text NOT NULL,
    detail text NOT NULL,
    digest text NOT NULL,
    prev_hash text NOT NULL,
    hash text NOT NULL
);


ALTER TABLE aerie.events OWNER TO aerie;

CREATE TABLE aerie.folders (
    name text NOT NULL,
    dir text NOT NULL
);


ALTER TABLE aerie.folders OWNER TO aerie;

CREATE TABLE aerie.follow_ups (
    id bigint NOT NULL,
    proposal_id bigint NOT NULL,
    request bytea NOT NULL,
    same_yes boolean NOT NULL,
    replaces boolean DEFAULT false NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    retry_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL
);


ALTER TABLE aerie.follow_ups OWNER TO aerie;

ALTER TABLE aerie.follow_ups ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.follow_ups_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.handoffs (
    id bigint NOT NULL,
    user_id text NOT NULL,
    text text NOT NULL,
    at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.handoffs OWNER TO aerie;

ALTER TABLE aerie.handoffs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.handoffs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.journal (
    id bigint NOT NULL,
    user_id text NOT NULL,
    text text NOT NULL,
    at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.journal OWNER TO aerie;

ALTER TABLE aerie.journal ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.journal_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.logins (
    role text NOT NULL,
    password text NOT NULL
);


ALTER TABLE aerie.logins OWNER TO aerie;

CREATE TABLE aerie.memory_outbox (
    id bigint NOT NULL,
    user_id text NOT NULL,
    document text NOT NULL,
    context text NOT NULL,
    content text NOT NULL,
    at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.memory_outbox OWNER TO aerie;

ALTER TABLE aerie.memory_outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.memory_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.memory_recalls (
    user_id text NOT NULL,
    conversation text NOT NULL,
    opening boolean NOT NULL,
    facts text[] NOT NULL,
    used_at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.memory_recalls OWNER TO aerie;

CREATE TABLE aerie.memory_summaries (
    id bigint NOT NULL,
    user_id text NOT NULL,
    text text NOT NULL,
    consolidated boolean DEFAULT false NOT NULL,
    at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.memory_summaries OWNER TO aerie;

ALTER TABLE aerie.memory_summaries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.memory_summaries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.memory_turns (
    id bigint NOT NULL,
    user_id text NOT NULL,
    backend text NOT NULL,
    conversation text NOT NULL,
    text text NOT NULL,
    queued boolean DEFAULT false NOT NULL,
    at timestamp with time zone NOT NULL,
    CONSTRAINT known_backend CHECK ((backend = ANY (ARRAY['local'::text, 'hindsight'::text])))
);


ALTER TABLE aerie.memory_turns OWNER TO aerie;

ALTER TABLE aerie.memory_turns ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.memory_turns_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.memory_users (
    user_id text NOT NULL,
    backend text NOT NULL
);


ALTER TABLE aerie.memory_users OWNER TO aerie;

CREATE TABLE aerie.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


ALTER TABLE aerie.migrations OWNER TO aerie;

ALTER TABLE aerie.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME aerie.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.model_usage (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    purpose text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    failed boolean NOT NULL
);


ALTER TABLE aerie.model_usage OWNER TO aerie;

ALTER TABLE aerie.model_usage ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.model_usage_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.moves (
    id bigint NOT NULL,
    last_proposal bigint NOT NULL,
    dirs jsonb NOT NULL
);


ALTER TABLE aerie.moves OWNER TO aerie;

ALTER TABLE aerie.moves ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.moves_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.page_logins (
    login bytea NOT NULL,
    browser bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


ALTER TABLE aerie.page_logins OWNER TO aerie;

CREATE TABLE aerie.policy_seen (
    only_row boolean DEFAULT true NOT NULL,
    policy bytea NOT NULL,
    CONSTRAINT one_row CHECK (only_row)
);


ALTER TABLE aerie.policy_seen OWNER TO aerie;

CREATE TABLE aerie.proposal_bodies (
    proposal_id bigint NOT NULL,
    payload bytea NOT NULL,
    again bytea NOT NULL,
    undo bytea,
    file_diffs bytea,
    outside_edits bytea,
    outside_seq bigint
);


ALTER TABLE aerie.proposal_bodies OWNER TO aerie;

CREATE TABLE aerie.proposal_files (
    file text NOT NULL,
    proposal_id bigint NOT NULL
);


ALTER TABLE aerie.proposal_files OWNER TO aerie;

CREATE TABLE aerie.proposals (
    id bigint NOT NULL,
    kind text NOT NULL,
    tier text NOT NULL,
    title text NOT NULL,
    reason text NOT NULL,
    origin jsonb NOT NULL,
    card jsonb NOT NULL,
    diff text NOT NULL,
    digest text NOT NULL,
    lock_key text NOT NULL,
    destructive boolean NOT NULL,
    auto boolean NOT NULL,
    needs_number boolean NOT NULL,
    replaces bigint NOT NULL,
    undoes bigint NOT NULL,
    retries bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    state text NOT NULL,
    superseded_by bigint DEFAULT 0 NOT NULL,
    decided_by text DEFAULT ''::text NOT NULL,
    decided_at timestamp with time zone,
    commit_id text DEFAULT ''::text NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    reminded boolean DEFAULT false NOT NULL,
    checkpoint bytea,
    recoveries integer DEFAULT 0 NOT NULL,
    follows bigint DEFAULT 0 NOT NULL,
    undoable boolean DEFAULT false NOT NULL,
    decided_via text DEFAULT ''::text NOT NULL,
    restoring boolean DEFAULT false NOT NULL,
    stuck text DEFAULT ''::text NOT NULL,
    file_diff_bytes bigint DEFAULT 0 NOT NULL,
    wording jsonb DEFAULT '{}'::jsonb NOT NULL,
    takes_back bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    undone_by bigint DEFAULT 0 NOT NULL,
    retried_by bigint DEFAULT 0 NOT NULL,
    CONSTRAINT applied_by_someone CHECK (((state <> ALL (ARRAY['applying'::text, 'applied'::text])) OR (decided_by <> ''::text))),
    CONSTRAINT denied_is_refused CHECK (((tier <> 'deny'::text) OR (state = 'refused'::text))),
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['refused'::text, 'pending'::text, 'applying'::text, 'applied'::text, 'failed'::text, 'rejected'::text, 'withdrawn'::text, 'expired'::text, 'superseded'::text, 'stale'::text]))),
    CONSTRAINT known_tier CHECK ((tier = ANY (ARRAY['free'::text, 'approval'::text, 'deny'::text])))
);


ALTER TABLE aerie.proposals OWNER TO aerie;

ALTER TABLE aerie.proposals ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.proposals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.record_lock (
    unused boolean
);


ALTER TABLE aerie.record_lock OWNER TO aerie;

CREATE TABLE aerie.reminders (
    id bigint NOT NULL,
    due timestamp with time zone NOT NULL,
    text text NOT NULL,
    origin jsonb NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['waiting'::text, 'delivered'::text, 'cancelled'::text])))
);


ALTER TABLE aerie.reminders OWNER TO aerie;

ALTER TABLE aerie.reminders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.reminders_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.river_job (
    id bigint NOT NULL,
    state aerie.river_job_state DEFAULT 'available'::aerie.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::aerie.river_job_state, 'completed'::aerie.river_job_state, 'discarded'::aerie.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::aerie.river_job_state, 'completed'::aerie.river_job_state, 'discarded'::aerie.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


ALTER TABLE aerie.river_job OWNER TO aerie;

CREATE SEQUENCE aerie.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE aerie.river_job_id_seq OWNER TO aerie;

ALTER SEQUENCE aerie.river_job_id_seq OWNED BY aerie.river_job.id;


CREATE UNLOGGED TABLE aerie.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


ALTER TABLE aerie.river_leader OWNER TO aerie;

CREATE TABLE aerie.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


ALTER TABLE aerie.river_migration OWNER TO aerie;

CREATE TABLE aerie.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


ALTER TABLE aerie.river_notification OWNER TO aerie;

CREATE SEQUENCE aerie.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE aerie.river_notification_id_seq OWNER TO aerie;

ALTER SEQUENCE aerie.river_notification_id_seq OWNED BY aerie.river_notification.id;


CREATE TABLE aerie.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


ALTER TABLE aerie.river_queue OWNER TO aerie;

CREATE TABLE aerie.run_logs (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    chunk bytea NOT NULL
);


ALTER TABLE aerie.run_logs OWNER TO aerie;

ALTER TABLE aerie.run_logs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.run_logs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.run_parcels (
    run_id bigint NOT NULL,
    patch bytea,
    bundle bytea
);


ALTER TABLE aerie.run_parcels OWNER TO aerie;

CREATE TABLE aerie.runs (
    id bigint NOT NULL,
    row_id text NOT NULL,
    key text NOT NULL,
    repo text NOT NULL,
    task text NOT NULL,
    task_gid text NOT NULL,
    origin jsonb NOT NULL,
    isolated boolean NOT NULL,
    apply boolean NOT NULL,
    commits boolean NOT NULL,
    prompt text NOT NULL,
    more text[] DEFAULT '{}'::text[] NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    job bigint DEFAULT 0 NOT NULL,
    claim text DEFAULT ''::text NOT NULL,
    machine text DEFAULT ''::text NOT NULL,
    beats bigint DEFAULT 0 NOT NULL,
    returned boolean DEFAULT false NOT NULL,
    cancelled boolean DEFAULT false NOT NULL,
    worktree text DEFAULT ''::text NOT NULL,
    base text DEFAULT ''::text NOT NULL,
    result text DEFAULT ''::text NOT NULL,
    summary text DEFAULT ''::text NOT NULL,
    failing text DEFAULT ''::text NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    patch_path text DEFAULT ''::text NOT NULL,
    branch text DEFAULT ''::text NOT NULL,
    proposal bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    copied bigint DEFAULT 0 NOT NULL,
    unguarded text DEFAULT ''::text NOT NULL,
    background text DEFAULT ''::text NOT NULL,
    tested text DEFAULT ''::text NOT NULL,
    question text DEFAULT ''::text NOT NULL,
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'testing'::text, 'awaiting_approval'::text, 'blocked'::text, 'complete'::text, 'abandoned'::text])))
);


ALTER TABLE aerie.runs OWNER TO aerie;

CREATE TABLE aerie.schema_seen (
    only_row boolean DEFAULT true NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    description text NOT NULL,
    CONSTRAINT one_row CHECK (only_row)
);


ALTER TABLE aerie.schema_seen OWNER TO aerie;

CREATE TABLE aerie.sql_attempts (
    proposal_id bigint NOT NULL,
    xid text NOT NULL,
    pid integer NOT NULL,
    backend_start timestamp with time zone NOT NULL
);


ALTER TABLE aerie.sql_attempts OWNER TO aerie;

CREATE TABLE aerie.told (
    proposal_id bigint NOT NULL,
    audience text NOT NULL
);


ALTER TABLE aerie.told OWNER TO aerie;

CREATE TABLE aerie.turns (
    id bigint NOT NULL,
    key text NOT NULL,
    conversation text NOT NULL,
    origin jsonb NOT NULL,
    said text NOT NULL,
    state text NOT NULL,
    messages bytea,
    answer text DEFAULT ''::text NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'answered'::text])))
);


ALTER TABLE aerie.turns OWNER TO aerie;

ALTER TABLE aerie.turns ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME aerie.turns_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE aerie.workspaces (
    conversation text NOT NULL,
    repo text NOT NULL
);


ALTER TABLE aerie.workspaces OWNER TO aerie;

CREATE VIEW aerie_log.cron_runs AS
 SELECT cron_runs.id,
    cron_runs.job,
    cron_runs.due,
    cron_runs.manual,
    cron_runs.late,
    cron_runs.state,
    cron_runs.cause,
    cron_runs.output,
    cron_runs.model,
    cron_runs.input_tokens,
    cron_runs.output_tokens,
    cron_runs.started_at,
    cron_runs.finished_at
   FROM aerie.cron_runs;


ALTER TABLE aerie_log.cron_runs OWNER TO aerie;

CREATE VIEW aerie_log.model_usage AS
 SELECT model_usage.at,
    model_usage.purpose,
    model_usage.input_tokens,
    model_usage.output_tokens,
    model_usage.failed
   FROM aerie.model_usage;


ALTER TABLE aerie_log.model_usage OWNER TO aerie;

CREATE TABLE public.activity_daily (
    bucket_day date NOT NULL,
    project text NOT NULL,
    seconds double precision NOT NULL
);


ALTER TABLE public.activity_daily OWNER TO stored_database_sql;

COMMENT ON TABLE public.activity_daily IS 'Active work time from ActivityWatch, by local day and project.';


CREATE TABLE public.corrections_log (
    id bigint NOT NULL,
    date date NOT NULL,
    week_number integer NOT NULL,
    source text,
    original_plan text,
    correction text,
    deferred_gids text[],
    reason_tag text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE public.corrections_log OWNER TO stored_database_sql;

COMMENT ON TABLE public.corrections_log IS 'Each time the owner overruled a plan or a proposal.';


COMMENT ON COLUMN public.corrections_log.week_number IS 'The ISO week of date. Group by the ISO year too.';


CREATE VIEW public.corrections_by_week WITH (security_invoker='true') AS
 SELECT (EXTRACT(isoyear FROM corrections_log.date))::integer AS iso_year,
    (EXTRACT(week FROM corrections_log.date))::integer AS week_number,
    corrections_log.reason_tag,
    count(*) AS corrections
   FROM public.corrections_log
  GROUP BY ((EXTRACT(isoyear FROM corrections_log.date))::integer), ((EXTRACT(week FROM corrections_log.date))::integer), corrections_log.reason_tag;


ALTER TABLE public.corrections_by_week OWNER TO stored_database_sql;

COMMENT ON VIEW public.corrections_by_week IS 'How many corrections each ISO week had, by reason.';


ALTER TABLE public.corrections_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.corrections_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.executor_runs (
    id bigint NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    repository text,
    task text,
    task_gid text,
    prompt_version text,
    log_path text,
    patch_path text,
    branch text,
    error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE public.executor_runs OWNER TO stored_database_sql;

COMMENT ON TABLE public.executor_runs IS 'Code changes that were handed to a coding agent.';


COMMENT ON COLUMN public.executor_runs.state IS 'queued, running, testing, awaiting_approval or blocked, and finally complete or abandoned.';


ALTER TABLE public.executor_runs ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.executor_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.stories (
    gid text NOT NULL,
    task_gid text NOT NULL,
    type text,
    resource_subtype text,
    text text,
    created_by text,
    created_at timestamp with time zone
);


ALTER TABLE public.stories OWNER TO stored_database_sql;

COMMENT ON TABLE public.stories IS 'The mirror of the comments and history of Asana''s tasks.';


CREATE VIEW public.stuck_runs WITH (security_invoker='true') AS
 SELECT executor_runs.id,
    executor_runs.state,
    executor_runs.updated_at,
    (now() - executor_runs.updated_at) AS idle
   FROM public.executor_runs
  WHERE ((executor_runs.state <> ALL (ARRAY['complete'::text, 'abandoned'::text, 'awaiting_approval'::text])) AND (executor_runs.updated_at < (now() - '01:00:00'::interval)));


ALTER TABLE public.stuck_runs OWNER TO stored_database_sql;

COMMENT ON VIEW public.stuck_runs IS 'Runs that have not changed for an hour, and are neither over nor waiting for a yes.';


CREATE TABLE public.sync_state (
    source text NOT NULL,
    watermark timestamp with time zone,
    listed_at timestamp with time zone,
    synced_at timestamp with time zone,
    error text
);


ALTER TABLE public.sync_state OWNER TO stored_database_sql;

COMMENT ON TABLE public.sync_state IS 'How far each source has been read, and how fresh it is.';


COMMENT ON COLUMN public.sync_state.watermark IS 'The next sync asks for what changed since then.';


COMMENT ON COLUMN public.sync_state.listed_at IS 'The last full listing.';


COMMENT ON COLUMN public.sync_state.synced_at IS 'The last sync that succeeded.';


CREATE TABLE public.task_annotations (
    task_gid text NOT NULL,
    note text,
    snoozed_until date,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE public.task_annotations OWNER TO stored_database_sql;

COMMENT ON TABLE public.task_annotations IS 'The owner''s notes on tasks, which no sync touches.';


CREATE TABLE public.task_edges (
    task_gid text NOT NULL,
    depends_on_gid text NOT NULL
);


ALTER TABLE public.task_edges OWNER TO stored_database_sql;

COMMENT ON TABLE public.task_edges IS 'Which task waits for which. Either end may be a task that the mirror does not hold.';


CREATE TABLE public.tasks (
    gid text NOT NULL,
    name text NOT NULL,
    notes text,
    completed boolean DEFAULT false NOT NULL,
    completed_at timestamp with time zone,
    start_on date,
    due_on date,
    due_at timestamp with time zone,
    assignee text,
    parent_gid text,
    projects text[],
    sections text[],
    tags text[],
    permalink_url text,
    created_at timestamp with time zone,
    modified_at timestamp with time zone,
    removed_at timestamp with time zone
);


ALTER TABLE public.tasks OWNER TO stored_database_sql;

COMMENT ON TABLE public.tasks IS 'The mirror of Asana''s tasks. A sync overwrites it, so keep notes in task_annotations.';


COMMENT ON COLUMN public.tasks.removed_at IS 'When a full listing first lacked the task: it was deleted, moved or reassigned.';


ALTER TABLE ONLY aerie.river_job ALTER COLUMN id SET DEFAULT nextval('aerie.river_job_id_seq'::regclass);


ALTER TABLE ONLY aerie.river_notification ALTER COLUMN id SET DEFAULT nextval('aerie.river_notification_id_seq'::regclass);


INSERT INTO aerie.approved_files VALUES ('/stored-world/hermes/SOUL.md', '\x42652062726965662e0a42792068616e642e0a4265206b696e642e0a', 420, '');
INSERT INTO aerie.approved_files VALUES ('/stored-world/hermes/skills/run.sh', '\x23212f62696e2f73680a6563686f206f6e650a6563686f2074776f0a', 493, '');
INSERT INTO aerie.approved_files VALUES ('/stored-world/hermes/config.yaml', '\x6d6f64656c3a207479706f0a', 0, '');


INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (1, 'terminal', 'card 1', 1, 'applying', '', '', 0, NULL, '#1 a change', 'sent', false, NULL, '2027-01-04 09:00:01.175534+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (2, 'terminal', 'outcome 1', 0, '', '', '', 1, NULL, '#1 a change', 'sent', false, NULL, '2027-01-04 09:00:01.191248+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (3, 'terminal', 'card 2', 2, 'applying', '', '', 0, NULL, '#2 a change', 'sent', false, NULL, '2027-01-04 09:00:01.211682+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (12, 'terminal', 'card 7', 7, 'applying', '', '', 0, NULL, '#7 a change', 'sent', false, NULL, '2027-01-04 09:00:03.360216+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (4, 'terminal', 'outcome 2', 0, '', '', '', 2, NULL, '#2 a change', 'sent', false, NULL, '2027-01-04 09:00:01.227105+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (13, 'terminal', 'outcome 7', 0, '', '', '', 7, NULL, '#7 a change', 'sent', false, NULL, '2027-01-04 09:00:03.371219+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (5, 'terminal', 'card 3', 3, 'pending', '', '', 0, NULL, '#3 a change', 'sent', false, NULL, '2027-01-04 09:00:01.251984+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (6, 'terminal', 'outcome 3', 0, '', '', '', 3, NULL, '#3 a change', 'sent', false, NULL, '2027-01-04 09:00:01.287628+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (7, 'terminal', 'card 4', 4, 'pending', '', '', 0, NULL, '#4 a change', 'sent', false, NULL, '2027-01-04 09:00:01.29866+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (8, 'terminal', 'outcome 4', 0, '', '', '', 4, NULL, '#4 a change', 'sent', false, NULL, '2027-01-04 09:00:01.313036+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (14, 'terminal', 'card 8', 8, 'pending', '', '', 7, NULL, '#8 Activate: a change', 'sent', true, NULL, '2027-01-04 09:00:05.378518+00', '', false, false, true, 'pending', 'aerie', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (9, 'terminal', 'card 5', 5, 'pending', '', '', 0, NULL, '#5 a change', 'sent', false, NULL, '2027-01-04 09:00:03.33425+00', '', false, false, true, 'rejected', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (10, 'terminal', 'outcome 5', 0, '', '', '', 5, NULL, '#5 a change', 'sent', false, NULL, '2027-01-04 09:00:03.341037+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (11, 'terminal', 'card 6', 6, 'pending', '', '', 0, NULL, '#6 a change', 'sent', true, NULL, '2027-01-04 09:00:03.355199+00', '', false, false, true, 'pending', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (15, 'terminal', 'card 9', 9, 'pending', '', '', 0, NULL, '#9 outside edit to new.md', 'sent', true, NULL, '2027-01-04 09:00:05.38754+00', '', false, false, true, 'pending', 'watcher', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (16, 'terminal', 'card 10', 10, 'pending', '', '', 0, NULL, '#10 a change', 'queued', true, NULL, '2027-01-04 09:00:05.394494+00', '', false, false, true, 'pending', 'agent', 0, NULL, true, false);


INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (8, 8, 'terminal', '59017169-c04f-4515-8727-196a2a85a5ab', '✅ #4 applied, approved by owner, with no commit. `undo 4` takes it back.', '', NULL, 'sent', '', 'terminal', 8, false, 7, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (1, 1, 'terminal', 'a16d176f-2063-43fd-ba14-311e883c279d', '**#1 a change** · approval
From agent.
Tier because: no rule names hermes:skills/run.sh.
`/stored-world/first/skills/run.sh` +2 −0 (new), mode 755
Note: hermes:skills/run.sh is made executable
```diff
--- /dev/null
+++ b/skills/run.sh
@@ -0,0 +1,2 @@
+#!/bin/sh
+echo one
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 1, false, 0, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (2, 2, 'terminal', '14f21b3a-361a-4fb2-9b3d-4138a6cf1079', '✅ #1 applied, approved by owner, with no commit. `undo 1` takes it back.', '', NULL, 'sent', '', 'terminal', 2, false, 1, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (12, 12, 'terminal', '4bb33bff-e1d3-49f2-8dee-cbf137fbdf33', '**#7 a change** · approval
From agent.
Tier by the rule `hermes:config.yaml`.
`/stored-world/hermes/config.yaml` +1 −1
Note: after its activation, the health command (sh -c "! grep -q typo config.yaml") must pass within 1s, or Aerie puts the files back and activates them again
```diff
--- a/config.yaml
+++ b/config.yaml
@@ -1 +1 @@
-model: a
+model: typo
```
Changes by key in hermes:config.yaml:
```text
model: a → typo
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 12, false, 11, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (3, 3, 'terminal', '68d04f5f-ae69-4fc0-b7ea-4203c9a1e16c', '**#2 a change** · approval
From agent.
Tier because: no rule names hermes:skills/run.sh.
`/stored-world/hermes/skills/run.sh` +1 −0, mode 755
```diff
--- a/skills/run.sh
+++ b/skills/run.sh
@@ -1,2 +1,3 @@
 #!/bin/sh
 echo one
+echo two
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 3, false, 2, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (9, 9, 'terminal', 'b0e450a7-856a-4073-85e9-37d7f69a6ccd', '**#5 a change** · free
From agent.
Tier by the rule `os:prompts/**`.
`/stored-world/os/prompts/brief.md` +1 −1
```diff
--- a/prompts/brief.md
+++ b/prompts/brief.md
@@ -1,5 +1,5 @@
 one
-two
+2
 three
 four
 five
```
👍 or `ok` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 9, false, 8, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (4, 4, 'terminal', '981d194a-2ca6-4690-bbbc-a0a419aa8a65', '✅ #2 applied, approved by owner, with no commit. `undo 2` takes it back.', '', NULL, 'sent', '', 'terminal', 4, false, 3, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (5, 5, 'terminal', 'ad894a0b-4bc3-4955-8482-08b67bb68a48', '**#3 a change** · free
From agent.
Tier by the rule `os:prompts/**`.
`/stored-world/os/prompts/empty.md` +0 −0 (new)
`/stored-world/os/prompts/long.md` +2200 −0 (new)
```diff
--- /dev/null
+++ b/prompts/long.md
@@ -0,0 +1,2200 @@
+line 0
+line 1
+line 2
+line 3
+line 4
+line 5
+line 6
+line 7
+line 8
+line 9
+line 10
+line 11
+line 12
+line 13
+line 14
+line 15
+line 16
+line 17
+line 18
+line 19
+line 20
+line 21
+line 22
+line 23
+line 24
+line 25
+line 26
+line 27
+line 28
+line 29
+line 30
+line 31
+line 32
+line 33
+line 34
+line 35
+line 36
+line 37
+line 38
+line 39
+line 40
+line 41
+line 42
+line 43
+line 44
+line 45
+line 46
+line 47
+line 48
+line 49
+line 50
+line 51
+line 52
+line 53
+line 54
+line 55
+line 56
+line 57
+line 58
+line 59
+line 60
+line 61
+line 62
+line 63
+line 64
+line 65
+line 66
+line 67
+line 68
+line 69
+line 70
+line 71
+line 72
+line 73
+line 74
+line 75
+line 76
+line 77
+line 78
+line 79
+line 80
+line 81
+line 82
+line 83
+line 84
+line 85
+line 86
+line 87
+line 88
+line 89
+line 90
+line 91
+line 92
+line 93
+line 94
+line 95
+line 96
+line 97
+line 98
+line 99
+line 100
+line 101
+line 102
+line 103
+line 104
+line 105
+line 106
+line 107
+line 108
+line 109
+line 110
+line 111
+line 112
+line 113
+line 114
+line 115
+line 116
+line 117
+line 118
+line 119
+line 120
+line 121
+line 122
+line 123
+line 124
+line 125
+line 126
+line 127
+line 128
+line 129
+line 130
+line 131
+line 132
+line 133
+line 134
+line 135
+line 136
+line 137
+line 138
+line 139
+line 140
+line 141
+line 142
+line 143
+line 144
+line 145
+line 146
+line 147
+line 148
+line 149
+line 150
+line 151
+line 152
+line 153
+line 154
+line 155
+line 156
+line 157
+line 158
+line 159
+line 160
+line 161
+line 162
+line 163
+line 164
+line 165
+line 166
+line 167
+line 168
+line 169
+line 170
+line 171
+line 172
+line 173
+line 174
+line 175
+line 176
+line 177
+line 178
+line 179
+line 180
+line 181
+line 182
+line 183
+line 184
+line 185
+line 186
+line 187
+line 188
+line 189
+line 190
+line 191
+line 192
+line 193
+line 194
+line 195
+line 196
+line 197
+line 198
+line 199
+line 200
+line 201
+line 202
+line 203
+line 204
+line 205
+line 206
+line 207
+line 208
+line 209
+line 210
+line 211
+line 212
+line 213
+line 214
+line 215
+line 216
+line 217
+line 218
+line 219
+line 220
+line 221
+line 222
+line 223
+line 224
+line 225
+line 226
+line 227
+line 228
+line 229
+line 230
+line 231
+line 232
+line 233
+line 234
+line 235
+line 236
+line 237
+line 238
+line 239
+line 240
+line 241
+line 242
+line 243
+line 244
+line 245
+line 246
+line 247
+line 248
+line 249
+line 250
+line 251
+line 252
+line 253
+line 254
+line 255
+line 256
+line 257
+line 258
+line 259
+line 260
+line 261
+line 262
+line 263
+line 264
+line 265
+line 266
+line 267
+line 268
+line 269
+line 270
+line 271
+line 272
+line 273
+line 274
+line 275
+line 276
+line 277
+line 278
+line 279
+line 280
+line 281
+line 282
+line 283
+line 284
+line 285
+line 286
+line 287
+line 288
+line 289
+line 290
+line 291
+line 292
+line 293
+line 294
+line 295
+line 296
+line 297
+line 298
+line 299
+line 300
+line 301
+line 302
+line 303
+line 304
+line 305
+line 306
+line 307
+line 308
+line 309
+line 310
+line 311
+line 312
+line 313
+line 314
+line 315
+line 316
+line 317
+line 318
+line 319
+line 320
+line 321
+line 322
+line 323
+line 324
+line 325
+line 326
+line 327
+line 328
+line 329
+line 330
+line 331
+line 332
+line 333
+line 334
+line 335
+line 336
+line 337
+line 338
+line 339
+line 340
+line 341
+line 342
+line 343
+line 344
+line 345
+line 346
+line 347
+line 348
+line 349
+line 350
+line 351
+line 352
+line 353
+line 354
+line 355
+line 356
+line 357
+line 358
+line 359
+line 360
+line 361
+line 362
+line 363
+line 364
+line 365
+line 366
+line 367
+line 368
+line 369
+line 370
+line 371
+line 372
+line 373
+line 374
+line 375
+line 376
+line 377
+line 378
+line 379
+line 380
+line 381
+line 382
+line 383
+line 384
+line 385
+line 386
+line 387
+line 388
+line 389
+line 390
+line 391
+line 392
+line 393
+line 394
+line 395
+line 396
+line 397
+line 398
+line 399
+line 400
+line 401
+line 402
+line 403
+line 404
+line 405
+line 406
+line 407
+line 408
+line 409
+line 410
+line 411
+line 412
+line 413
+line 414
+line 415
+line 416
+line 417
+line 418
+line 419
+line 420
+line 421
+line 422
+line 423
+line 424
+line 425
+line 426
+line 427
+line 428
+line 429
+line 430
+line 431
+line 432
+line 433
+line 434
+line 435
+line 436
+line 437
+line 438
+line 439
+line 440
+line 441
+line 442
+line 443
+line 444
+line 445
+line 446
+line 447
+line 448
+line 449
+line 450
+line 451
+line 452
+line 453
+line 454
+line 455
+line 456
+line 457
+line 458
+line 459
+line 460
+line 461
+line 462
+line 463
+line 464
+line 465
+line 466
+line 467
+line 468
+line 469
+line 470
+line 471
+line 472
+line 473
+line 474
+line 475
+line 476
+line 477
+line 478
+line 479
+line 480
+line 481
+line 482
+line 483
+line 484
+line 485
+line 486
+line 487
+line 488
+line 489
+line 490
+line 491
+line 492
+line 493
+line 494
+line 495
+line 496
+line 497
+line 498
+line 499
+line 500
+line 501
+line 502
+line 503
+line 504
+line 505
+line 506
+line 507
+line 508
+line 509
+line 510
+line 511
+line 512
+line 513
+line 514
+line 515
+line 516
+line 517
+line 518
+line 519
+line 520
+line 521
+line 522
+line 523
+line 524
+line 525
+line 526
+line 527
+line 528
+line 529
+line 530
+line 531
+line 532
+line 533
+line 534
+line 535
+line 536
+line 537
+line 538
+line 539
+line 540
+line 541
+line 542
+line 543
+line 544
+line 545
+line 546
+line 547
+line 548
+line 549
+line 550
+line 551
+line 552
+line 553
+line 554
+line 555
+line 556
+line 557
+line 558
+line 559
+line 560
+line 561
+line 562
+line 563
+line 564
+line 565
+line 566
+line 567
+line 568
+line 569
+line 570
+line 571
+line 572
+line 573
+line 574
+line 575
+line 576
+line 577
+line 578
+line 579
+line 580
+line 581
+line 582
+line 583
+line 584
+line 585
+line 586
+line 587
+line 588
+line 589
+line 590
+line 591
+line 592
+line 593
+line 594
+line 595
+line 596
+line 597
+line 598
+line 599
+line 600
+line 601
+line 602
+line 603
+line 604
+line 605
+line 606
+line 607
+line 608
+line 609
+line 610
+line 611
+line 612
+line 613
+line 614
+line 615
+line 616
+line 617
+line 618
+line 619
+line 620
+line 621
+line 622
+line 623
+line 624
+line 625
+line 626
+line 627
+line 628
+line 629
+line 630
+line 631
+line 632
+line 633
+line 634
+line 635
+line 636
+line 637
+line 638
+line 639
+line 640
+line 641
+line 642
+line 643
+line 644
+line 645
+line 646
+line 647
+line 648
+line 649
+line 650
+line 651
+line 652
+line 653
+line 654
+line 655
+line 656
+line 657
+line 658
+line 659
+line 660
+line 661
+line 662
+line 663
+line 664
+line 665
+line 666
+line 667
+line 668
+line 669
+line 670
+line 671
+line 672
+line 673
+line 674
+line 675
+line 676
+line 677
+line 678
+line 679
+line 680
+line 681
+line 682
+line 683
+line 684
+line 685
+line 686
+line 687
+line 688
+line 689
+line 690
+line 691
+line 692
+line 693
+line 694
+line 695
+line 696
+line 697
+line 698
+line 699
+line 700
+line 701
+line 702
+line 703
+line 704
+line 705
+line 706
+line 707
+line 708
+line 709
+line 710
+line 711
+line 712
+line 713
+line 714
+line 715
+line 716
+line 717
+line 718
+line 719
+line 720
+line 721
+line 722
+line 723
+line 724
+line 725
+line 726
+line 727
+line 728
+line 729
+line 730
+line 731
+line 732
+line 733
+line 734
+line 735
+line 736
+line 737
+line 738
+line 739
+line 740
+line 741
+line 742
+line 743
+line 744
+line 745
+line 746
+line 747
+line 748
+line 749
+line 750
+line 751
+line 752
+line 753
+line 754
+line 755
+line 756
+line 757
+line 758
+line 759
+line 760
+line 761
+line 762
+line 763
+line 764
+line 765
+line 766
+line 767
+line 768
+line 769
+line 770
+line 771
+line 772
+line 773
+line 774
+line 775
+line 776
+line 777
+line 778
+line 779
+line 780
+line 781
+line 782
+line 783
+line 784
+line 785
+line 786
+line 787
+line 788
+line 789
+line 790
+line 791
+line 792
+line 793
+line 794
+line 795
+line 796
+line 797
+line 798
+line 799
+line 800
+line 801
+line 802
+line 803
+line 804
+line 805
+line 806
+line 807
+line 808
+line 809
+line 810
+line 811
+line 812
+line 813
+line 814
+line 815
+line 816
+line 817
+line 818
+line 819
+line 820
+line 821
+line 822
+line 823
+line 824
+line 825
+line 826
+line 827
+line 828
+line 829
+line 830
+line 831
+line 832
+line 833
+line 834
+line 835
+line 836
+line 837
+line 838
+line 839
+line 840
+line 841
+line 842
+line 843
+line 844
+line 845
+line 846
+line 847
+line 848
+line 849
+line 850
+line 851
+line 852
+line 853
+line 854
+line 855
+line 856
+line 857
+line 858
+line 859
+line 860
+line 861
+line 862
+line 863
+line 864
+line 865
+line 866
+line 867
+line 868
+line 869
+line 870
+line 871
+line 872
+line 873
+line 874
+line 875
+line 876
+line 877
+line 878
+line 879
+line 880
+line 881
+line 882
+line 883
+line 884
+line 885
+line 886
+line 887
+line 888
+line 889
+line 890
+line 891
+line 892
+line 893
+line 894
+line 895
+line 896
+line 897
+line 898
+line 899
+line 900
+line 901
+line 902
+line 903
+line 904
+line 905
+line 906
+line 907
+line 908
+line 909
+line 910
+line 911
+line 912
+line 913
+line 914
+line 915
+line 916
+line 917
+line 918
+line 919
+line 920
+line 921
+line 922
+line 923
+line 924
+line 925
+line 926
+line 927
+line 928
+line 929
+line 930
+line 931
+line 932
+line 933
+line 934
+line 935
+line 936
+line 937
+line 938
+line 939
+line 940
+line 941
+line 942
+line 943
+line 944
+line 945
+line 946
+line 947
+line 948
+line 949
+line 950
+line 951
+line 952
+line 953
+line 954
+line 955
+line 956
+line 957
+line 958
+line 959
+line 960
+line 961
+line 962
+line 963
+line 964
+line 965
+line 966
+line 967
+line 968
+line 969
+line 970
+line 971
+line 972
+line 973
+line 974
+line 975
+line 976
+line 977
+line 978
+line 979
+line 980
+line 981
+line 982
+line 983
+line 984
+line 985
+line 986
+line 987
+line 988
+line 989
+line 990
+line 991
+line 992
+line 993
+line 994
+line 995
+line 996
+line 997
+line 998
+line 999
+line 1000
+line 1001
+line 1002
+line 1003
+line 1004
+line 1005
+line 1006
+line 1007
+line 1008
+line 1009
+line 1010
+line 1011
+line 1012
+line 1013
+line 1014
+line 1015
+line 1016
+line 1017
+line 1018
+line 1019
+line 1020
+line 1021
+line 1022
+line 1023
+line 1024
+line 1025
+line 1026
+line 1027
+line 1028
+line 1029
+line 1030
+line 1031
+line 1032
+line 1033
+line 1034
+line 1035
+line 1036
+line 1037
+line 1038
+line 1039
+line 1040
+line 1041
+line 1042
+line 1043
+line 1044
+line 1045
+line 1046
+line 1047
+line 1048
+line 1049
+line 1050
+line 1051
+line 1052
+line 1053
+line 1054
+line 1055
+line 1056
+line 1057
+line 1058
+line 1059
+line 1060
+line 1061
+line 1062
+line 1063
+line 1064
+line 1065
+line 1066
+line 1067
+line 1068
+line 1069
+line 1070
+line 1071
+line 1072
+line 1073
+line 1074
+line 1075
+line 1076
+line 1077
+line 1078
+line 1079
+line 1080
+line 1081
+line 1082
+line 1083
+line 1084
+line 1085
+line 1086
+line 1087
+line 1088
+line 1089
+line 1090
+line 1091
+line 1092
+line 1093
+line 1094
+line 1095
+line 1096
+line 1097
+line 1098
+line 1099
+line 1100
+line 1101
+line 1102
+line 1103
+line 1104
+line 1105
+line 1106
+line 1107
+line 1108
+line 1109
+line 1110
+line 1111
+line 1112
+line 1113
+line 1114
+line 1115
+line 1116
+line 1117
+line 1118
+line 1119
+line 1120
+line 1121
+line 1122
+line 1123
+line 1124
+line 1125
+line 1126
+line 1127
+line 1128
+line 1129
+line 1130
+line 1131
+line 1132
+line 1133
+line 1134
+line 1135
+line 1136
+line 1137
+line 1138
+line 1139
+line 1140
+line 1141
+line 1142
+line 1143
+line 1144
+line 1145
+line 1146
+line 1147
+line 1148
+line 1149
+line 1150
+line 1151
+line 1152
+line 1153
+line 1154
+line 1155
+line 1156
+line 1157
+line 1158
+line 1159
+line 1160
+line 1161
+line 1162
+line 1163
+line 1164
+line 1165
+line 1166
+line 1167
+line 1168
+line 1169
+line 1170
+line 1171
+line 1172
+line 1173
+line 1174
+line 1175
+line 1176
+line 1177
+line 1178
+line 1179
+line 1180
+line 1181
+line 1182
+line 1183
+line 1184
+line 1185
+line 1186
+line 1187
+line 1188
+line 1189
+line 1190
+line 1191
+line 1192
+line 1193
+line 1194
+line 1195
+line 1196
+line 1197
+line 1198
+line 1199
+line 1200
+line 1201
+line 1202
+line 1203
+line 1204
+line 1205
+line 1206
+line 1207
+line 1208
+line 1209
+line 1210
+line 1211
+line 1212
+line 1213
+line 1214
+line 1215
+line 1216
+line 1217
+line 1218
+line 1219
+line 1220
+line 1221
+line 1222
+line 1223
+line 1224
+line 1225
+line 1226
+line 1227
+line 1228
+line 1229
+line 1230
+line 1231
+line 1232
+line 1233
+line 1234
+line 1235
+line 1236
+line 1237
+line 1238
+line 1239
+line 1240
+line 1241
+line 1242
+line 1243
+line 1244
+line 1245
+line 1246
+line 1247
+line 1248
+line 1249
+line 1250
+line 1251
+line 1252
+line 1253
+line 1254
+line 1255
+line 1256
+line 1257
+line 1258
+line 1259
+line 1260
+line 1261
+line 1262
+line 1263
+line 1264
+line 1265
+line 1266
+line 1267
+line 1268
+line 1269
+line 1270
+line 1271
+line 1272
+line 1273
+line 1274
+line 1275
+line 1276
+line 1277
+line 1278
+line 1279
+line 1280
+line 1281
+line 1282
+line 1283
+line 1284
+line 1285
+line 1286
+line 1287
+line 1288
+line 1289
+line 1290
+line 1291
+line 1292
+line 1293
+line 1294
+line 1295
+line 1296
+line 1297
+line 1298
+line 1299
+line 1300
+line 1301
+line 1302
+line 1303
+line 1304
+line 1305
+line 1306
+line 1307
+line 1308
+line 1309
+line 1310
+line 1311
+line 1312
+line 1313
+line 1314
+line 1315
+line 1316
+line 1317
+line 1318
+line 1319
+line 1320
+line 1321
+line 1322
+line 1323
+line 1324
+line 1325
+line 1326
+line 1327
+line 1328
+line 1329
+line 1330
+line 1331
+line 1332
+line 1333
+line 1334
+line 1335
+line 1336
+line 1337
+line 1338
+line 1339
+line 1340
+line 1341
+line 1342
+line 1343
+line 1344
+line 1345
+line 1346
+line 1347
+line 1348
+line 1349
+line 1350
+line 1351
+line 1352
+line 1353
+line 1354
+line 1355
+line 1356
+line 1357
+line 1358
+line 1359
+line 1360
+line 1361
+line 1362
+line 1363
+line 1364
+line 1365
+line 1366
+line 1367
+line 1368
+line 1369
+line 1370
+line 1371
+line 1372
+line 1373
+line 1374
+line 1375
+line 1376
+line 1377
+line 1378
+line 1379
+line 1380
+line 1381
+line 1382
+line 1383
+line 1384
+line 1385
+line 1386
+line 1387
+line 1388
+line 1389
+line 1390
+line 1391
+line 1392
+line 1393
+line 1394
+line 1395
+line 1396
+line 1397
+line 1398
+line 1399
+line 1400
+line 1401
+line 1402
+line 1403
+line 1404
+line 1405
+line 1406
+line 1407
+line 1408
+line 1409
+line 1410
+line 1411
+line 1412
+line 1413
+line 1414
+line 1415
+line 1416
+line 1417
+line 1418
+line 1419
+line 1420
+line 1421
+line 1422
+line 1423
+line 1424
+line 1425
+line 1426
+line 1427
+line 1428
+line 1429
+line 1430
+line 1431
+line 1432
+line 1433
+line 1434
+line 1435
+line 1436
+line 1437
+line 1438
+line 1439
+line 1440
+line 1441
+line 1442
+line 1443
+line 1444
+line 1445
+line 1446
+line 1447
+line 1448
+line 1449
+line 1450
+line 1451
+line 1452
+line 1453
+line 1454
+line 1455
+line 1456
+line 1457
+line 1458
+line 1459
+line 1460
+line 1461
+line 1462
+line 1463
+line 1464
+line 1465
+line 1466
+line 1467
+line 1468
+line 1469
+line 1470
+line 1471
+line 1472
+line 1473
+line 1474
+line 1475
+line 1476
+line 1477
+line 1478
+line 1479
+line 1480
+line 1481
+line 1482
+line 1483
+line 1484
+line 1485
+line 1486
+line 1487
+line 1488
+line 1489
+line 1490
+line 1491
+line 1492
+line 1493
+line 1494
+line 1495
+line 1496
+line 1497
+line 1498
+line 1499
+line 1500
+line 1501
+line 1502
+line 1503
+line 1504
+line 1505
+line 1506
+line 1507
+line 1508
+line 1509
+line 1510
+line 1511
+line 1512
+line 1513
+line 1514
+line 1515
+line 1516
+line 1517
+line 1518
+line 1519
+line 1520
+line 1521
+line 1522
+line 1523
+line 1524
+line 1525
+line 1526
+line 1527
+line 1528
+line 1529
+line 1530
+line 1531
+line 1532
+line 1533
+line 1534
+line 1535
+line 1536
+line 1537
+line 1538
+line 1539
+line 1540
+line 1541
+line 1542
+line 1543
+line 1544
+line 1545
+line 1546
+line 1547
+line 1548
+line 1549
+line 1550
+line 1551
+line 1552
+line 1553
+line 1554
+line 1555
+line 1556
+line 1557
+line 1558
+line 1559
+line 1560
+line 1561
+line 1562
+line 1563
+line 1564
+line 1565
+line 1566
+line 1567
+line 1568
+line 1569
+line 1570
+line 1571
+line 1572
+line 1573
+line 1574
+line 1575
+line 1576
+line 1577
+line 1578
+line 1579
+line 1580
+line 1581
+line 1582
+line 1583
+line 1584
+line 1585
+line 1586
+line 1587
+line 1588
+line 1589
+line 1590
+line 1591
+line 1592
+line 1593
+line 1594
+line 1595
+line 1596
+line 1597
+line 1598
+line 1599
+line 1600
+line 1601
+line 1602
+line 1603
+line 1604
+line 1605
+line 1606
+line 1607
+line 1608
+line 1609
+line 1610
+line 1611
+line 1612
+line 1613
+line 1614
+line 1615
+line 1616
+line 1617
+line 1618
+line 1619
+line 1620
+line 1621
+line 1622
+line 1623
+line 1624
+line 1625
+line 1626
+line 1627
+line 1628
+line 1629
+line 1630
+line 1631
+line 1632
+line 1633
+line 1634
+line 1635
+line 1636
+line 1637
+line 1638
+line 1639
+line 1640
+line 1641
+line 1642
+line 1643
+line 1644
+line 1645
+line 1646
+line 1647
+line 1648
+line 1649
+line 1650
+line 1651
+line 1652
+line 1653
+line 1654
+line 1655
+line 1656
+line 1657
+line 1658
+line 1659
+line 1660
+line 1661
+line 1662
+line 1663
+line 1664
+line 1665
+line 1666
+line 1667
+line 1668
+line 1669
+line 1670
+line 1671
+line 1672
+line 1673
+line 1674
+line 1675
+line 1676
+line 1677
+line 1678
+line 1679
+line 1680
+line 1681
+line 1682
+line 1683
+line 1684
+line 1685
+line 1686
+line 1687
+line 1688
+line 1689
+line 1690
+line 1691
+line 1692
+line 1693
+line 1694
+line 1695
+line 1696
+line 1697
+line 1698
+line 1699
+line 1700
+line 1701
+line 1702
+line 1703
+line 1704
+line 1705
+line 1706
+line 1707
+line 1708
+line 1709
+line 1710
+line 1711
+line 1712
+line 1713
+line 1714
+line 1715
+line 1716
+line 1717
+line 1718
+line 1719
+line 1720
+line 1721
+line 1722
+line 1723
+line 1724
+line 1725
+line 1726
+line 1727
+line 1728
+line 1729
+line 1730
+line 1731
+line 1732
+line 1733
+line 1734
+line 1735
+line 1736
+line 1737
+line 1738
+line 1739
+line 1740
+line 1741
+line 1742
+line 1743
+line 1744
+line 1745
+line 1746
+line 1747
+line 1748
+line 1749
+line 1750
+line 1751
+line 1752
+line 1753
+line 1754
+line 1755
+line 1756
+line 1757
+line 1758
+line 1759
+line 1760
+line 1761
+line 1762
+line 1763
+line 1764
+line 1765
+line 1766
+line 1767
+line 1768
+line 1769
+line 1770
+line 1771
+line 1772
+line 1773
+line 1774
+line 1775
+line 1776
+line 1777
+line 1778
+line 1779
+line 1780
+line 1781
+line 1782
+line 1783
+line 1784
+line 1785
+line 1786
+line 1787
+line 1788
+line 1789
+line 1790
+line 1791
+line 1792
+line 1793
+line 1794
+line 1795
+line 1796
+line 1797
+line 1798
+line 1799
+line 1800
+line 1801
+line 1802
+line 1803
+line 1804
+line 1805
+line 1806
+line 1807
+line 1808
+line 1809
+line 1810
+line 1811
+line 1812
+line 1813
+line 1814
+line 1815
+line 1816
+line 1817
+line 1818
+line 1819
+line 1820
+line 1821
+line 1822
+line 1823
+line 1824
+line 1825
+line 1826
+line 1827
+line 1828
+line 1829
+line 1830
+line 1831
+line 1832
+line 1833
+line 1834
+line 1835
+line 1836
+line 1837
+line 1838
+line 1839
+line 1840
+line 1841
+line 1842
+line 1843
+line 1844
+line 1845
+line 1846
+line 1847
+line 1848
+line 1849
+line 1850
+line 1851
+line 1852
+line 1853
+line 1854
+line 1855
+line 1856
+line 1857
+line 1858
+line 1859
+line 1860
+line 1861
+line 1862
+line 1863
+line 1864
+line 1865
+line 1866
+line 1867
+line 1868
+line 1869
+line 1870
+line 1871
+line 1872
+line 1873
+line 1874
+line 1875
+line 1876
+line 1877
+line 1878
+line 1879
+line 1880
+line 1881
+line 1882
+line 1883
+line 1884
+line 1885
+line 1886
+line 1887
+line 1888
+line 1889
+line 1890
+line 1891
+line 1892
+line 1893
+line 1894
+line 1895
+line 1896
+line 1897
+line 1898
+line 1899
+line 1900
+line 1901
+line 1902
+line 1903
+line 1904
+line 1905
+line 1906
+line 1907
+line 1908
+line 1909
+line 1910
+line 1911
+line 1912
+line 1913
+line 1914
+line 1915
+line 1916
+line 1917
+line 1918
+line 1919
+line 1920
+line 1921
+line 1922
+line 1923
+line 1924
+line 1925
+line 1926
+line 1927
+line 1928
+line 1929
+line 1930
+line 1931
+line 1932
+line 1933
+line 1934
+line 1935
+line 1936
+line 1937
+line 1938
+line 1939
+line 1940
+line 1941
+line 1942
+line 1943
+line 1944
+line 1945
+line 1946
+line 1947
+line 1948
+line 1949
+line 1950
+line 1951
+line 1952
+line 1953
+line 1954
+line 1955
+line 1956
+line 1957
+line 1958
+line 1959
+line 1960
+line 1961
+line 1962
+line 1963
+line 1964
+line 1965
+line 1966
+line 1967
+line 1968
+line 1969
+line 1970
+line 1971
+line 1972
+line 1973
+line 1974
+line 1975
+line 1976
+line 1977
+line 1978
+line 1979
+line 1980
+line 1981
+line 1982
+line 1983
+line 1984
+line 1985
+line 1986
+line 1987
+line 1988
+line 1989
+line 1990
+line 1991
+line 1992
+line 1993
+line 1994
+line 1995
+line 1996
+line 1997
+line 1998
+line 1999
+line 2000
+line 2001
+line 2002
+line 2003
+line 2004
+line 2005
+line 2006
+line 2007
+line 2008
+line 2009
+line 2010
+line 2011
+line 2012
+line 2013
+line 2014
+line 2015
+line 2016
+line 2017
+line 2018
+line 2019
+line 2020
+line 2021
+line 2022
+line 2023
+line 2024
+line 2025
+line 2026
+line 2027
+line 2028
+line 2029
+line 2030
+line 2031
+line 2032
+line 2033
+line 2034
+line 2035
+line 2036
+line 2037
+line 2038
+line 2039
+line 2040
+line 2041
+line 2042
+line 2043
+line 2044
+line 2045
+line 2046
+line 2047
+line 2048
+line 2049
+line 2050
+line 2051
+line 2052
+line 2053
+line 2054
+line 2055
+line 2056
+line 2057
+line 2058
+line 2059
+line 2060
+line 2061
+line 2062
+line 2063
+line 2064
+line 2065
+line 2066
+line 2067
+line 2068
+line 2069
+line 2070
+line 2071
+line 2072
+line 2073
+line 2074
+line 2075
+line 2076
+line 2077
+line 2078
+line 2079
+line 2080
+line 2081
+line 2082
+line 2083
+line 2084
+line 2085
+line 2086
+line 2087
+line 2088
+line 2089
+line 2090
+line 2091
+line 2092
+line 2093
+line 2094
+line 2095
+line 2096
+line 2097
+line 2098
+line 2099
+line 2100
+line 2101
+line 2102
+line 2103
+line 2104
+line 2105
+line 2106
+line 2107
+line 2108
+line 2109
+line 2110
+line 2111
+line 2112
+line 2113
+line 2114
+line 2115
+line 2116
+line 2117
+line 2118
+line 2119
+line 2120
+line 2121
+line 2122
+line 2123
+line 2124
+line 2125
+line 2126
+line 2127
+line 2128
+line 2129
+line 2130
+line 2131
+line 2132
+line 2133
+line 2134
+line 2135
+line 2136
+line 2137
+line 2138
+line 2139
+line 2140
+line 2141
+line 2142
+line 2143
+line 2144
+line 2145
+line 2146
+line 2147
+line 2148
+line 2149
+line 2150
+line 2151
+line 2152
+line 2153
+line 2154
+line 2155
+line 2156
+line 2157
+line 2158
+line 2159
+line 2160
+line 2161
+line 2162
+line 2163
+line 2164
+line 2165
+line 2166
+line 2167
+line 2168
+line 2169
+line 2170
+line 2171
+line 2172
+line 2173
+line 2174
+line 2175
+line 2176
+line 2177
+line 2178
+line 2179
+line 2180
+line 2181
+line 2182
+line 2183
+line 2184
+line 2185
+line 2186
+line 2187
+line 2188
+line 2189
+line 2190
+line 2191
+line 2192
+line 2193
+line 2194
+line 2195
+line 2196
+line 2197
+line 2198
+line 2199
diff --git a/prompts/empty.md b/prompts/empty.md
new file mode 100644
```
👍 or `ok` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 5, false, 4, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (6, 6, 'terminal', 'ff9a360d-a3fd-4237-86ab-2453de8c2a5c', '✅ #3 applied, approved by owner, and committed as `f72fba4feefa`. `undo 3` takes it back.', '', NULL, 'sent', '', 'terminal', 6, false, 5, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (10, 10, 'terminal', 'fde01645-dd4e-4899-9851-eff82c73650b', '#5 rejected by owner.', '', NULL, 'sent', '', 'terminal', 10, false, 9, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (7, 7, 'terminal', '2bcc5d7a-c966-493e-b2a2-cbcafab227e6', '**#4 a change** · free
From agent.
Tier by the rule `hermes:SOUL.md`.
`/stored-world/hermes/SOUL.md` +1 −0
```diff
--- a/SOUL.md
+++ b/SOUL.md
@@ -1,2 +1,3 @@
 Be brief.
 By hand.
+Be kind.
```
hermes:SOUL.md was also changed outside Aerie since it was last approved. Confirming approves that too:
```diff
--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1,2 @@
 Be brief.
+By hand.
```
👍 or `ok` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 7, false, 6, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (14, 14, 'terminal', '96dbd09b-4c8d-47c7-a43f-5234783b7f16', '**#8 Activate: a change** · approval
From aerie: the change is written, and these commands put it into effect.
Tier by the rule `hermes:config.yaml`. It follows from #7.
Note: afterwards, the health command (sh -c "! grep -q typo config.yaml") must pass within 1s, or Aerie puts the files back as they last worked and activates them again
Runs once, in /stored-world/hermes:
```text
true
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 14, false, 13, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (13, 13, 'terminal', '22f76c10-e6e5-4305-b37e-a2647fa4989a', '✅ #7 applied, approved by owner, with no commit. `undo 7` takes it back.', '', NULL, 'sent', '', 'terminal', 13, false, 12, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (11, 11, 'terminal', '9141e92e-527e-4180-b1d0-11c5620ab72d', '**#6 a change** · approval
From agent.
Tier because: no rule names hermes:USER.md.
`/stored-world/hermes/USER.md` +1 −0 (new)
`/stored-world/os/prompts/brief.md` +1 −0
```diff
--- /dev/null
+++ b/hermes:USER.md
@@ -0,0 +1 @@
+A beekeeper.
--- a/os:prompts/brief.md
+++ b/os:prompts/brief.md
@@ -7,3 +7,4 @@
 seven
 eight
 nine
+ten
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 11, false, 10, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (15, 15, 'terminal', '356b1645-c415-45ed-8837-8602017d9925', '**#9 outside edit to new.md** · approval
From watcher: This was changed outside Aerie, and was left on disk for you to decide.
Tier because: no rule names hermes:skills/new.md.
`/stored-world/hermes/skills/new.md` +1 −0 (new), mode 644
```diff
--- /dev/null
+++ b/skills/new.md
@@ -0,0 +1 @@
+Installed.
```
`go` keeps it · `no` or `no, <reason>` rejects it, and puts back what was there', '', NULL, 'sent', '', 'terminal', 15, false, 14, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (16, 16, 'terminal', '514e027d-fb23-410f-8a0b-a37036de4bbd', '**#10 a change** · approval
From agent.
Tier because: no rule names hermes:notes/cut.md.
`/stored-world/hermes/notes/cut.md` +1 −0 (new)
```diff
--- /dev/null
+++ b/notes/cut.md
@@ -0,0 +1 @@
+Cut off.
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'new', '', '', 0, false, 0, false, '', '', NULL);


INSERT INTO aerie.contents VALUES ('cd3d81685a9fd360a2cf112807d7808fb2c605fc9801cec3eade53d558024595', '\x226c696e6520305c6e6c696e6520315c6e6c696e6520325c6e6c696e6520335c6e6c696e6520345c6e6c696e6520355c6e6c696e6520365c6e6c696e6520375c6e6c696e6520385c6e6c696e6520395c6e6c696e652031305c6e6c696e652031315c6e6c696e652031325c6e6c696e652031335c6e6c696e652031345c6e6c696e652031355c6e6c696e652031365c6e6c696e652031375c6e6c696e652031385c6e6c696e652031395c6e6c696e652032305c6e6c696e652032315c6e6c696e652032325c6e6c696e652032335c6e6c696e652032345c6e6c696e652032355c6e6c696e652032365c6e6c696e652032375c6e6c696e652032385c6e6c696e652032395c6e6c696e652033305c6e6c696e652033315c6e6c696e652033325c6e6c696e652033335c6e6c696e652033345c6e6c696e652033355c6e6c696e652033365c6e6c696e652033375c6e6c696e652033385c6e6c696e652033395c6e6c696e652034305c6e6c696e652034315c6e6c696e652034325c6e6c696e652034335c6e6c696e652034345c6e6c696e652034355c6e6c696e652034365c6e6c696e652034375c6e6c696e652034385c6e6c696e652034395c6e6c696e652035305c6e6c696e652035315c6e6c696e652035325c6e6c696e652035335c6e6c696e652035345c6e6c696e652035355c6e6c696e652035365c6e6c696e652035375c6e6c696e652035385c6e6c696e652035395c6e6c696e652036305c6e6c696e652036315c6e6c696e652036325c6e6c696e652036335c6e6c696e652036345c6e6c696e652036355c6e6c696e652036365c6e6c696e652036375c6e6c696e652036385c6e6c696e652036395c6e6c696e652037305c6e6c696e652037315c6e6c696e652037325c6e6c696e652037335c6e6c696e652037345c6e6c696e652037355c6e6c696e652037365c6e6c696e652037375c6e6c696e652037385c6e6c696e652037395c6e6c696e652038305c6e6c696e652038315c6e6c696e652038325c6e6c696e652038335c6e6c696e652038345c6e6c696e652038355c6e6c696e652038365c6e6c696e652038375c6e6c696e652038385c6e6c696e652038395c6e6c696e652039305c6e6c696e652039315c6e6c696e652039325c6e6c696e652039335c6e6c696e652039345c6e6c696e652039355c6e6c696e652039365c6e6c696e652039375c6e6c696e652039385c6e6c696e652039395c6e6c696e65203130305c6e6c696e65203130315c6e6c696e65203130325c6e6c696e65203130335c6e6c696e65203130345c6e6c696e65203130355c6e6c696e65203130365c6e6c696e65203130375c6e6c696e65203130385c6e6c696e65203130395c6e6c696e65203131305c6e6c696e65203131315c6e6c696e65203131325c6e6c696e65203131335c6e6c696e65203131345c6e6c696e65203131355c6e6c696e65203131365c6e6c696e65203131375c6e6c696e65203131385c6e6c696e65203131395c6e6c696e65203132305c6e6c696e65203132315c6e6c696e65203132325c6e6c696e65203132335c6e6c696e65203132345c6e6c696e65203132355c6e6c696e65203132365c6e6c696e65203132375c6e6c696e65203132385c6e6c696e65203132395c6e6c696e65203133305c6e6c696e65203133315c6e6c696e65203133325c6e6c696e65203133335c6e6c696e65203133345c6e6c696e65203133355c6e6c696e65203133365c6e6c696e65203133375c6e6c696e65203133385c6e6c696e65203133395c6e6c696e65203134305c6e6c696e65203134315c6e6c696e65203134325c6e6c696e65203134335c6e6c696e65203134345c6e6c696e65203134355c6e6c696e65203134365c6e6c696e65203134375c6e6c696e65203134385c6e6c696e65203134395c6e6c696e65203135305c6e6c696e65203135315c6e6c696e65203135325c6e6c696e65203135335c6e6c696e65203135345c6e6c696e65203135355c6e6c696e65203135365c6e6c696e65203135375c6e6c696e65203135385c6e6c696e65203135395c6e6c696e65203136305c6e6c696e65203136315c6e6c696e65203136325c6e6c696e65203136335c6e6c696e65203136345c6e6c696e65203136355c6e6c696e65203136365c6e6c696e65203136375c6e6c696e65203136385c6e6c696e65203136395c6e6c696e65203137305c6e6c696e65203137315c6e6c696e65203137325c6e6c696e65203137335c6e6c696e65203137345c6e6c696e65203137355c6e6c696e65203137365c6e6c696e65203137375c6e6c696e65203137385c6e6c696e65203137395c6e6c696e65203138305c6e6c696e65203138315c6e6c696e65203138325c6e6c696e65203138335c6e6c696e65203138345c6e6c696e65203138355c6e6c696e65203138365c6e6c696e65203138375c6e6c696e65203138385c6e6c696e65203138395c6e6c696e65203139305c6e6c696e65203139315c6e6c696e65203139325c6e6c696e65203139335c6e6c696e65203139345c6e6c696e65203139355c6e6c696e65203139365c6e6c696e65203139375c6e6c696e65203139385c6e6c696e65203139395c6e6c696e65203230305c6e6c696e65203230315c6e6c696e65203230325c6e6c696e65203230335c6e6c696e65203230345c6e6c696e65203230355c6e6c696e65203230365c6e6c696e65203230375c6e6c696e65203230385c6e6c696e65203230395c6e6c696e65203231305c6e6c696e65203231315c6e6c696e65203231325c6e6c696e65203231335c6e6c696e65203231345c6e6c696e65203231355c6e6c696e65203231365c6e6c696e65203231375c6e6c696e65203231385c6e6c696e65203231395c6e6c696e65203232305c6e6c696e65203232315c6e6c696e65203232325c6e6c696e65203232335c6e6c696e65203232345c6e6c696e65203232355c6e6c696e65203232365c6e6c696e65203232375c6e6c696e65203232385c6e6c696e65203232395c6e6c696e65203233305c6e6c696e65203233315c6e6c696e65203233325c6e6c696e65203233335c6e6c696e65203233345c6e6c696e65203233355c6e6c696e65203233365c6e6c696e65203233375c6e6c696e65203233385c6e6c696e65203233395c6e6c696e65203234305c6e6c696e65203234315c6e6c696e65203234325c6e6c696e65203234335c6e6c696e65203234345c6e6c696e65203234355c6e6c696e65203234365c6e6c696e65203234375c6e6c696e65203234385c6e6c696e65203234395c6e6c696e65203235305c6e6c696e65203235315c6e6c696e65203235325c6e6c696e65203235335c6e6c696e65203235345c6e6c696e65203235355c6e6c696e65203235365c6e6c696e65203235375c6e6c696e65203235385c6e6c696e65203235395c6e6c696e65203236305c6e6c696e65203236315c6e6c696e65203236325c6e6c696e65203236335c6e6c696e65203236345c6e6c696e65203236355c6e6c696e65203236365c6e6c696e65203236375c6e6c696e65203236385c6e6c696e65203236395c6e6c696e65203237305c6e6c696e65203237315c6e6c696e65203237325c6e6c696e65203237335c6e6c696e65203237345c6e6c696e65203237355c6e6c696e65203237365c6e6c696e65203237375c6e6c696e65203237385c6e6c696e65203237395c6e6c696e65203238305c6e6c696e65203238315c6e6c696e65203238325c6e6c696e65203238335c6e6c696e65203238345c6e6c696e65203238355c6e6c696e65203238365c6e6c696e65203238375c6e6c696e65203238385c6e6c696e65203238395c6e6c696e65203239305c6e6c696e65203239315c6e6c696e65203239325c6e6c696e65203239335c6e6c696e65203239345c6e6c696e65203239355c6e6c696e65203239365c6e6c696e65203239375c6e6c696e65203239385c6e6c696e65203239395c6e6c696e65203330305c6e6c696e65203330315c6e6c696e65203330325c6e6c696e65203330335c6e6c696e65203330345c6e6c696e65203330355c6e6c696e65203330365c6e6c696e65203330375c6e6c696e65203330385c6e6c696e65203330395c6e6c696e65203331305c6e6c696e65203331315c6e6c696e65203331325c6e6c696e65203331335c6e6c696e65203331345c6e6c696e65203331355c6e6c696e65203331365c6e6c696e65203331375c6e6c696e65203331385c6e6c696e65203331395c6e6c696e65203332305c6e6c696e65203332315c6e6c696e65203332325c6e6c696e65203332335c6e6c696e65203332345c6e6c696e65203332355c6e6c696e65203332365c6e6c696e65203332375c6e6c696e65203332385c6e6c696e65203332395c6e6c696e65203333305c6e6c696e65203333315c6e6c696e65203333325c6e6c696e65203333335c6e6c696e65203333345c6e6c696e65203333355c6e6c696e65203333365c6e6c696e65203333375c6e6c696e65203333385c6e6c696e65203333395c6e6c696e65203334305c6e6c696e65203334315c6e6c696e65203334325c6e6c696e65203334335c6e6c696e65203334345c6e6c696e65203334355c6e6c696e65203334365c6e6c696e65203334375c6e6c696e65203334385c6e6c696e65203334395c6e6c696e65203335305c6e6c696e65203335315c6e6c696e65203335325c6e6c696e65203335335c6e6c696e65203335345c6e6c696e65203335355c6e6c696e65203335365c6e6c696e65203335375c6e6c696e65203335385c6e6c696e65203335395c6e6c696e65203336305c6e6c696e65203336315c6e6c696e65203336325c6e6c696e65203336335c6e6c696e65203336345c6e6c696e65203336355c6e6c696e65203336365c6e6c696e65203336375c6e6c696e65203336385c6e6c696e65203336395c6e6c696e65203337305c6e6c696e65203337315c6e6c696e65203337325c6e6c696e65203337335c6e6c696e65203337345c6e6c696e65203337355c6e6c696e65203337365c6e6c696e65203337375c6e6c696e65203337385c6e6c696e65203337395c6e6c696e65203338305c6e6c696e65203338315c6e6c696e65203338325c6e6c696e65203338335c6e6c696e65203338345c6e6c696e65203338355c6e6c696e65203338365c6e6c696e65203338375c6e6c696e65203338385c6e6c696e65203338395c6e6c696e65203339305c6e6c696e65203339315c6e6c696e65203339325c6e6c696e65203339335c6e6c696e65203339345c6e6c696e65203339355c6e6c696e65203339365c6e6c696e65203339375c6e6c696e65203339385c6e6c696e65203339395c6e6c696e65203430305c6e6c696e65203430315c6e6c696e65203430325c6e6c696e65203430335c6e6c696e65203430345c6e6c696e65203430355c6e6c696e65203430365c6e6c696e65203430375c6e6c696e65203430385c6e6c696e65203430395c6e6c696e65203431305c6e6c696e65203431315c6e6c696e65203431325c6e6c696e65203431335c6e6c696e65203431345c6e6c696e65203431355c6e6c696e65203431365c6e6c696e65203431375c6e6c696e65203431385c6e6c696e65203431395c6e6c696e65203432305c6e6c696e65203432315c6e6c696e65203432325c6e6c696e65203432335c6e6c696e65203432345c6e6c696e65203432355c6e6c696e65203432365c6e6c696e65203432375c6e6c696e65203432385c6e6c696e65203432395c6e6c696e65203433305c6e6c696e65203433315c6e6c696e65203433325c6e6c696e65203433335c6e6c696e65203433345c6e6c696e65203433355c6e6c696e65203433365c6e6c696e65203433375c6e6c696e65203433385c6e6c696e65203433395c6e6c696e65203434305c6e6c696e65203434315c6e6c696e65203434325c6e6c696e65203434335c6e6c696e65203434345c6e6c696e65203434355c6e6c696e65203434365c6e6c696e65203434375c6e6c696e65203434385c6e6c696e65203434395c6e6c696e65203435305c6e6c696e65203435315c6e6c696e65203435325c6e6c696e65203435335c6e6c696e65203435345c6e6c696e65203435355c6e6c696e65203435365c6e6c696e65203435375c6e6c696e65203435385c6e6c696e65203435395c6e6c696e65203436305c6e6c696e65203436315c6e6c696e65203436325c6e6c696e65203436335c6e6c696e65203436345c6e6c696e65203436355c6e6c696e65203436365c6e6c696e65203436375c6e6c696e65203436385c6e6c696e65203436395c6e6c696e65203437305c6e6c696e65203437315c6e6c696e65203437325c6e6c696e65203437335c6e6c696e65203437345c6e6c696e65203437355c6e6c696e65203437365c6e6c696e65203437375c6e6c696e65203437385c6e6c696e65203437395c6e6c696e65203438305c6e6c696e65203438315c6e6c696e65203438325c6e6c696e65203438335c6e6c696e65203438345c6e6c696e65203438355c6e6c696e65203438365c6e6c696e65203438375c6e6c696e65203438385c6e6c696e65203438395c6e6c696e65203439305c6e6c696e65203439315c6e6c696e65203439325c6e6c696e65203439335c6e6c696e65203439345c6e6c696e65203439355c6e6c696e65203439365c6e6c696e65203439375c6e6c696e65203439385c6e6c696e65203439395c6e6c696e65203530305c6e6c696e65203530315c6e6c696e65203530325c6e6c696e65203530335c6e6c696e65203530345c6e6c696e65203530355c6e6c696e65203530365c6e6c696e65203530375c6e6c696e65203530385c6e6c696e65203530395c6e6c696e65203531305c6e6c696e65203531315c6e6c696e65203531325c6e6c696e65203531335c6e6c696e65203531345c6e6c696e65203531355c6e6c696e65203531365c6e6c696e65203531375c6e6c696e65203531385c6e6c696e65203531395c6e6c696e65203532305c6e6c696e65203532315c6e6c696e65203532325c6e6c696e65203532335c6e6c696e65203532345c6e6c696e65203532355c6e6c696e65203532365c6e6c696e65203532375c6e6c696e65203532385c6e6c696e65203532395c6e6c696e65203533305c6e6c696e65203533315c6e6c696e65203533325c6e6c696e65203533335c6e6c696e65203533345c6e6c696e65203533355c6e6c696e65203533365c6e6c696e65203533375c6e6c696e65203533385c6e6c696e65203533395c6e6c696e65203534305c6e6c696e65203534315c6e6c696e65203534325c6e6c696e65203534335c6e6c696e65203534345c6e6c696e65203534355c6e6c696e65203534365c6e6c696e65203534375c6e6c696e65203534385c6e6c696e65203534395c6e6c696e65203535305c6e6c696e65203535315c6e6c696e65203535325c6e6c696e65203535335c6e6c696e65203535345c6e6c696e65203535355c6e6c696e65203535365c6e6c696e65203535375c6e6c696e65203535385c6e6c696e65203535395c6e6c696e65203536305c6e6c696e65203536315c6e6c696e65203536325c6e6c696e65203536335c6e6c696e65203536345c6e6c696e65203536355c6e6c696e65203536365c6e6c696e65203536375c6e6c696e65203536385c6e6c696e65203536395c6e6c696e65203537305c6e6c696e65203537315c6e6c696e65203537325c6e6c696e65203537335c6e6c696e65203537345c6e6c696e65203537355c6e6c696e65203537365c6e6c696e65203537375c6e6c696e65203537385c6e6c696e65203537395c6e6c696e65203538305c6e6c696e65203538315c6e6c696e65203538325c6e6c696e65203538335c6e6c696e65203538345c6e6c696e65203538355c6e6c696e65203538365c6e6c696e65203538375c6e6c696e65203538385c6e6c696e65203538395c6e6c696e65203539305c6e6c696e65203539315c6e6c696e65203539325c6e6c696e65203539335c6e6c696e65203539345c6e6c696e65203539355c6e6c696e65203539365c6e6c696e65203539375c6e6c696e65203539385c6e6c696e65203539395c6e6c696e65203630305c6e6c696e65203630315c6e6c696e65203630325c6e6c696e65203630335c6e6c696e65203630345c6e6c696e65203630355c6e6c696e65203630365c6e6c696e65203630375c6e6c696e65203630385c6e6c696e65203630395c6e6c696e65203631305c6e6c696e65203631315c6e6c696e65203631325c6e6c696e65203631335c6e6c696e65203631345c6e6c696e65203631355c6e6c696e65203631365c6e6c696e65203631375c6e6c696e65203631385c6e6c696e65203631395c6e6c696e65203632305c6e6c696e65203632315c6e6c696e65203632325c6e6c696e65203632335c6e6c696e65203632345c6e6c696e65203632355c6e6c696e65203632365c6e6c696e65203632375c6e6c696e65203632385c6e6c696e65203632395c6e6c696e65203633305c6e6c696e65203633315c6e6c696e65203633325c6e6c696e65203633335c6e6c696e65203633345c6e6c696e65203633355c6e6c696e65203633365c6e6c696e65203633375c6e6c696e65203633385c6e6c696e65203633395c6e6c696e65203634305c6e6c696e65203634315c6e6c696e65203634325c6e6c696e65203634335c6e6c696e65203634345c6e6c696e65203634355c6e6c696e65203634365c6e6c696e65203634375c6e6c696e65203634385c6e6c696e65203634395c6e6c696e65203635305c6e6c696e65203635315c6e6c696e65203635325c6e6c696e65203635335c6e6c696e65203635345c6e6c696e65203635355c6e6c696e65203635365c6e6c696e65203635375c6e6c696e65203635385c6e6c696e65203635395c6e6c696e65203636305c6e6c696e65203636315c6e6c696e65203636325c6e6c696e65203636335c6e6c696e65203636345c6e6c696e65203636355c6e6c696e65203636365c6e6c696e65203636375c6e6c696e65203636385c6e6c696e65203636395c6e6c696e65203637305c6e6c696e65203637315c6e6c696e65203637325c6e6c696e65203637335c6e6c696e65203637345c6e6c696e65203637355c6e6c696e65203637365c6e6c696e65203637375c6e6c696e65203637385c6e6c696e65203637395c6e6c696e65203638305c6e6c696e65203638315c6e6c696e65203638325c6e6c696e65203638335c6e6c696e65203638345c6e6c696e65203638355c6e6c696e65203638365c6e6c696e65203638375c6e6c696e65203638385c6e6c696e65203638395c6e6c696e65203639305c6e6c696e65203639315c6e6c696e65203639325c6e6c696e65203639335c6e6c696e65203639345c6e6c696e65203639355c6e6c696e65203639365c6e6c696e65203639375c6e6c696e65203639385c6e6c696e65203639395c6e6c696e65203730305c6e6c696e65203730315c6e6c696e65203730325c6e6c696e65203730335c6e6c696e65203730345c6e6c696e65203730355c6e6c696e65203730365c6e6c696e65203730375c6e6c696e65203730385c6e6c696e65203730395c6e6c696e65203731305c6e6c696e65203731315c6e6c696e65203731325c6e6c696e65203731335c6e6c696e65203731345c6e6c696e65203731355c6e6c696e65203731365c6e6c696e65203731375c6e6c696e65203731385c6e6c696e65203731395c6e6c696e65203732305c6e6c696e65203732315c6e6c696e65203732325c6e6c696e65203732335c6e6c696e65203732345c6e6c696e65203732355c6e6c696e65203732365c6e6c696e65203732375c6e6c696e65203732385c6e6c696e65203732395c6e6c696e65203733305c6e6c696e65203733315c6e6c696e65203733325c6e6c696e65203733335c6e6c696e65203733345c6e6c696e65203733355c6e6c696e65203733365c6e6c696e65203733375c6e6c696e65203733385c6e6c696e65203733395c6e6c696e65203734305c6e6c696e65203734315c6e6c696e65203734325c6e6c696e65203734335c6e6c696e65203734345c6e6c696e65203734355c6e6c696e65203734365c6e6c696e65203734375c6e6c696e65203734385c6e6c696e65203734395c6e6c696e65203735305c6e6c696e65203735315c6e6c696e65203735325c6e6c696e65203735335c6e6c696e65203735345c6e6c696e65203735355c6e6c696e65203735365c6e6c696e65203735375c6e6c696e65203735385c6e6c696e65203735395c6e6c696e65203736305c6e6c696e65203736315c6e6c696e65203736325c6e6c696e65203736335c6e6c696e65203736345c6e6c696e65203736355c6e6c696e65203736365c6e6c696e65203736375c6e6c696e65203736385c6e6c696e65203736395c6e6c696e65203737305c6e6c696e65203737315c6e6c696e65203737325c6e6c696e65203737335c6e6c696e65203737345c6e6c696e65203737355c6e6c696e65203737365c6e6c696e65203737375c6e6c696e65203737385c6e6c696e65203737395c6e6c696e65203738305c6e6c696e65203738315c6e6c696e65203738325c6e6c696e65203738335c6e6c696e65203738345c6e6c696e65203738355c6e6c696e65203738365c6e6c696e65203738375c6e6c696e65203738385c6e6c696e65203738395c6e6c696e65203739305c6e6c696e65203739315c6e6c696e65203739325c6e6c696e65203739335c6e6c696e65203739345c6e6c696e65203739355c6e6c696e65203739365c6e6c696e65203739375c6e6c696e65203739385c6e6c696e65203739395c6e6c696e65203830305c6e6c696e65203830315c6e6c696e65203830325c6e6c696e65203830335c6e6c696e65203830345c6e6c696e65203830355c6e6c696e65203830365c6e6c696e65203830375c6e6c696e65203830385c6e6c696e65203830395c6e6c696e65203831305c6e6c696e65203831315c6e6c696e65203831325c6e6c696e65203831335c6e6c696e65203831345c6e6c696e65203831355c6e6c696e65203831365c6e6c696e65203831375c6e6c696e65203831385c6e6c696e65203831395c6e6c696e65203832305c6e6c696e65203832315c6e6c696e65203832325c6e6c696e65203832335c6e6c696e65203832345c6e6c696e65203832355c6e6c696e65203832365c6e6c696e65203832375c6e6c696e65203832385c6e6c696e65203832395c6e6c696e65203833305c6e6c696e65203833315c6e6c696e65203833325c6e6c696e65203833335c6e6c696e65203833345c6e6c696e65203833355c6e6c696e65203833365c6e6c696e65203833375c6e6c696e65203833385c6e6c696e65203833395c6e6c696e65203834305c6e6c696e65203834315c6e6c696e65203834325c6e6c696e65203834335c6e6c696e65203834345c6e6c696e65203834355c6e6c696e65203834365c6e6c696e65203834375c6e6c696e65203834385c6e6c696e65203834395c6e6c696e65203835305c6e6c696e65203835315c6e6c696e65203835325c6e6c696e65203835335c6e6c696e65203835345c6e6c696e65203835355c6e6c696e65203835365c6e6c696e65203835375c6e6c696e65203835385c6e6c696e65203835395c6e6c696e65203836305c6e6c696e65203836315c6e6c696e65203836325c6e6c696e65203836335c6e6c696e65203836345c6e6c696e65203836355c6e6c696e65203836365c6e6c696e65203836375c6e6c696e65203836385c6e6c696e65203836395c6e6c696e65203837305c6e6c696e65203837315c6e6c696e65203837325c6e6c696e65203837335c6e6c696e65203837345c6e6c696e65203837355c6e6c696e65203837365c6e6c696e65203837375c6e6c696e65203837385c6e6c696e65203837395c6e6c696e65203838305c6e6c696e65203838315c6e6c696e65203838325c6e6c696e65203838335c6e6c696e65203838345c6e6c696e65203838355c6e6c696e65203838365c6e6c696e65203838375c6e6c696e65203838385c6e6c696e65203838395c6e6c696e65203839305c6e6c696e65203839315c6e6c696e65203839325c6e6c696e65203839335c6e6c696e65203839345c6e6c696e65203839355c6e6c696e65203839365c6e6c696e65203839375c6e6c696e65203839385c6e6c696e65203839395c6e6c696e65203930305c6e6c696e65203930315c6e6c696e65203930325c6e6c696e65203930335c6e6c696e65203930345c6e6c696e65203930355c6e6c696e65203930365c6e6c696e65203930375c6e6c696e65203930385c6e6c696e65203930395c6e6c696e65203931305c6e6c696e65203931315c6e6c696e65203931325c6e6c696e65203931335c6e6c696e65203931345c6e6c696e65203931355c6e6c696e65203931365c6e6c696e65203931375c6e6c696e65203931385c6e6c696e65203931395c6e6c696e65203932305c6e6c696e65203932315c6e6c696e65203932325c6e6c696e65203932335c6e6c696e65203932345c6e6c696e65203932355c6e6c696e65203932365c6e6c696e65203932375c6e6c696e65203932385c6e6c696e65203932395c6e6c696e65203933305c6e6c696e65203933315c6e6c696e65203933325c6e6c696e65203933335c6e6c696e65203933345c6e6c696e65203933355c6e6c696e65203933365c6e6c696e65203933375c6e6c696e65203933385c6e6c696e65203933395c6e6c696e65203934305c6e6c696e65203934315c6e6c696e65203934325c6e6c696e65203934335c6e6c696e65203934345c6e6c696e65203934355c6e6c696e65203934365c6e6c696e65203934375c6e6c696e65203934385c6e6c696e65203934395c6e6c696e65203935305c6e6c696e65203935315c6e6c696e65203935325c6e6c696e65203935335c6e6c696e65203935345c6e6c696e65203935355c6e6c696e65203935365c6e6c696e65203935375c6e6c696e65203935385c6e6c696e65203935395c6e6c696e65203936305c6e6c696e65203936315c6e6c696e65203936325c6e6c696e65203936335c6e6c696e65203936345c6e6c696e65203936355c6e6c696e65203936365c6e6c696e65203936375c6e6c696e65203936385c6e6c696e65203936395c6e6c696e65203937305c6e6c696e65203937315c6e6c696e65203937325c6e6c696e65203937335c6e6c696e65203937345c6e6c696e65203937355c6e6c696e65203937365c6e6c696e65203937375c6e6c696e65203937385c6e6c696e65203937395c6e6c696e65203938305c6e6c696e65203938315c6e6c696e65203938325c6e6c696e65203938335c6e6c696e65203938345c6e6c696e65203938355c6e6c696e65203938365c6e6c696e65203938375c6e6c696e65203938385c6e6c696e65203938395c6e6c696e65203939305c6e6c696e65203939315c6e6c696e65203939325c6e6c696e65203939335c6e6c696e65203939345c6e6c696e65203939355c6e6c696e65203939365c6e6c696e65203939375c6e6c696e65203939385c6e6c696e65203939395c6e6c696e6520313030305c6e6c696e6520313030315c6e6c696e6520313030325c6e6c696e6520313030335c6e6c696e6520313030345c6e6c696e6520313030355c6e6c696e6520313030365c6e6c696e6520313030375c6e6c696e6520313030385c6e6c696e6520313030395c6e6c696e6520313031305c6e6c696e6520313031315c6e6c696e6520313031325c6e6c696e6520313031335c6e6c696e6520313031345c6e6c696e6520313031355c6e6c696e6520313031365c6e6c696e6520313031375c6e6c696e6520313031385c6e6c696e6520313031395c6e6c696e6520313032305c6e6c696e6520313032315c6e6c696e6520313032325c6e6c696e6520313032335c6e6c696e6520313032345c6e6c696e6520313032355c6e6c696e6520313032365c6e6c696e6520313032375c6e6c696e6520313032385c6e6c696e6520313032395c6e6c696e6520313033305c6e6c696e6520313033315c6e6c696e6520313033325c6e6c696e6520313033335c6e6c696e6520313033345c6e6c696e6520313033355c6e6c696e6520313033365c6e6c696e6520313033375c6e6c696e6520313033385c6e6c696e6520313033395c6e6c696e6520313034305c6e6c696e6520313034315c6e6c696e6520313034325c6e6c696e6520313034335c6e6c696e6520313034345c6e6c696e6520313034355c6e6c696e6520313034365c6e6c696e6520313034375c6e6c696e6520313034385c6e6c696e6520313034395c6e6c696e6520313035305c6e6c696e6520313035315c6e6c696e6520313035325c6e6c696e6520313035335c6e6c696e6520313035345c6e6c696e6520313035355c6e6c696e6520313035365c6e6c696e6520313035375c6e6c696e6520313035385c6e6c696e6520313035395c6e6c696e6520313036305c6e6c696e6520313036315c6e6c696e6520313036325c6e6c696e6520313036335c6e6c696e6520313036345c6e6c696e6520313036355c6e6c696e6520313036365c6e6c696e6520313036375c6e6c696e6520313036385c6e6c696e6520313036395c6e6c696e6520313037305c6e6c696e6520313037315c6e6c696e6520313037325c6e6c696e6520313037335c6e6c696e6520313037345c6e6c696e6520313037355c6e6c696e6520313037365c6e6c696e6520313037375c6e6c696e6520313037385c6e6c696e6520313037395c6e6c696e6520313038305c6e6c696e6520313038315c6e6c696e6520313038325c6e6c696e6520313038335c6e6c696e6520313038345c6e6c696e6520313038355c6e6c696e6520313038365c6e6c696e6520313038375c6e6c696e6520313038385c6e6c696e6520313038395c6e6c696e6520313039305c6e6c696e6520313039315c6e6c696e6520313039325c6e6c696e6520313039335c6e6c696e6520313039345c6e6c696e6520313039355c6e6c696e6520313039365c6e6c696e6520313039375c6e6c696e6520313039385c6e6c696e6520313039395c6e6c696e6520313130305c6e6c696e6520313130315c6e6c696e6520313130325c6e6c696e6520313130335c6e6c696e6520313130345c6e6c696e6520313130355c6e6c696e6520313130365c6e6c696e6520313130375c6e6c696e6520313130385c6e6c696e6520313130395c6e6c696e6520313131305c6e6c696e6520313131315c6e6c696e6520313131325c6e6c696e6520313131335c6e6c696e6520313131345c6e6c696e6520313131355c6e6c696e6520313131365c6e6c696e6520313131375c6e6c696e6520313131385c6e6c696e6520313131395c6e6c696e6520313132305c6e6c696e6520313132315c6e6c696e6520313132325c6e6c696e6520313132335c6e6c696e6520313132345c6e6c696e6520313132355c6e6c696e6520313132365c6e6c696e6520313132375c6e6c696e6520313132385c6e6c696e6520313132395c6e6c696e6520313133305c6e6c696e6520313133315c6e6c696e6520313133325c6e6c696e6520313133335c6e6c696e6520313133345c6e6c696e6520313133355c6e6c696e6520313133365c6e6c696e6520313133375c6e6c696e6520313133385c6e6c696e6520313133395c6e6c696e6520313134305c6e6c696e6520313134315c6e6c696e6520313134325c6e6c696e6520313134335c6e6c696e6520313134345c6e6c696e6520313134355c6e6c696e6520313134365c6e6c696e6520313134375c6e6c696e6520313134385c6e6c696e6520313134395c6e6c696e6520313135305c6e6c696e6520313135315c6e6c696e6520313135325c6e6c696e6520313135335c6e6c696e6520313135345c6e6c696e6520313135355c6e6c696e6520313135365c6e6c696e6520313135375c6e6c696e6520313135385c6e6c696e6520313135395c6e6c696e6520313136305c6e6c696e6520313136315c6e6c696e6520313136325c6e6c696e6520313136335c6e6c696e6520313136345c6e6c696e6520313136355c6e6c696e6520313136365c6e6c696e6520313136375c6e6c696e6520313136385c6e6c696e6520313136395c6e6c696e6520313137305c6e6c696e6520313137315c6e6c696e6520313137325c6e6c696e6520313137335c6e6c696e6520313137345c6e6c696e6520313137355c6e6c696e6520313137365c6e6c696e6520313137375c6e6c696e6520313137385c6e6c696e6520313137395c6e6c696e6520313138305c6e6c696e6520313138315c6e6c696e6520313138325c6e6c696e6520313138335c6e6c696e6520313138345c6e6c696e6520313138355c6e6c696e6520313138365c6e6c696e6520313138375c6e6c696e6520313138385c6e6c696e6520313138395c6e6c696e6520313139305c6e6c696e6520313139315c6e6c696e6520313139325c6e6c696e6520313139335c6e6c696e6520313139345c6e6c696e6520313139355c6e6c696e6520313139365c6e6c696e6520313139375c6e6c696e6520313139385c6e6c696e6520313139395c6e6c696e6520313230305c6e6c696e6520313230315c6e6c696e6520313230325c6e6c696e6520313230335c6e6c696e6520313230345c6e6c696e6520313230355c6e6c696e6520313230365c6e6c696e6520313230375c6e6c696e6520313230385c6e6c696e6520313230395c6e6c696e6520313231305c6e6c696e6520313231315c6e6c696e6520313231325c6e6c696e6520313231335c6e6c696e6520313231345c6e6c696e6520313231355c6e6c696e6520313231365c6e6c696e6520313231375c6e6c696e6520313231385c6e6c696e6520313231395c6e6c696e6520313232305c6e6c696e6520313232315c6e6c696e6520313232325c6e6c696e6520313232335c6e6c696e6520313232345c6e6c696e6520313232355c6e6c696e6520313232365c6e6c696e6520313232375c6e6c696e6520313232385c6e6c696e6520313232395c6e6c696e6520313233305c6e6c696e6520313233315c6e6c696e6520313233325c6e6c696e6520313233335c6e6c696e6520313233345c6e6c696e6520313233355c6e6c696e6520313233365c6e6c696e6520313233375c6e6c696e6520313233385c6e6c696e6520313233395c6e6c696e6520313234305c6e6c696e6520313234315c6e6c696e6520313234325c6e6c696e6520313234335c6e6c696e6520313234345c6e6c696e6520313234355c6e6c696e6520313234365c6e6c696e6520313234375c6e6c696e6520313234385c6e6c696e6520313234395c6e6c696e6520313235305c6e6c696e6520313235315c6e6c696e6520313235325c6e6c696e6520313235335c6e6c696e6520313235345c6e6c696e6520313235355c6e6c696e6520313235365c6e6c696e6520313235375c6e6c696e6520313235385c6e6c696e6520313235395c6e6c696e6520313236305c6e6c696e6520313236315c6e6c696e6520313236325c6e6c696e6520313236335c6e6c696e6520313236345c6e6c696e6520313236355c6e6c696e6520313236365c6e6c696e6520313236375c6e6c696e6520313236385c6e6c696e6520313236395c6e6c696e6520313237305c6e6c696e6520313237315c6e6c696e6520313237325c6e6c696e6520313237335c6e6c696e6520313237345c6e6c696e6520313237355c6e6c696e6520313237365c6e6c696e6520313237375c6e6c696e6520313237385c6e6c696e6520313237395c6e6c696e6520313238305c6e6c696e6520313238315c6e6c696e6520313238325c6e6c696e6520313238335c6e6c696e6520313238345c6e6c696e6520313238355c6e6c696e6520313238365c6e6c696e6520313238375c6e6c696e6520313238385c6e6c696e6520313238395c6e6c696e6520313239305c6e6c696e6520313239315c6e6c696e6520313239325c6e6c696e6520313239335c6e6c696e6520313239345c6e6c696e6520313239355c6e6c696e6520313239365c6e6c696e6520313239375c6e6c696e6520313239385c6e6c696e6520313239395c6e6c696e6520313330305c6e6c696e6520313330315c6e6c696e6520313330325c6e6c696e6520313330335c6e6c696e6520313330345c6e6c696e6520313330355c6e6c696e6520313330365c6e6c696e6520313330375c6e6c696e6520313330385c6e6c696e6520313330395c6e6c696e6520313331305c6e6c696e6520313331315c6e6c696e6520313331325c6e6c696e6520313331335c6e6c696e6520313331345c6e6c696e6520313331355c6e6c696e6520313331365c6e6c696e6520313331375c6e6c696e6520313331385c6e6c696e6520313331395c6e6c696e6520313332305c6e6c696e6520313332315c6e6c696e6520313332325c6e6c696e6520313332335c6e6c696e6520313332345c6e6c696e6520313332355c6e6c696e6520313332365c6e6c696e6520313332375c6e6c696e6520313332385c6e6c696e6520313332395c6e6c696e6520313333305c6e6c696e6520313333315c6e6c696e6520313333325c6e6c696e6520313333335c6e6c696e6520313333345c6e6c696e6520313333355c6e6c696e6520313333365c6e6c696e6520313333375c6e6c696e6520313333385c6e6c696e6520313333395c6e6c696e6520313334305c6e6c696e6520313334315c6e6c696e6520313334325c6e6c696e6520313334335c6e6c696e6520313334345c6e6c696e6520313334355c6e6c696e6520313334365c6e6c696e6520313334375c6e6c696e6520313334385c6e6c696e6520313334395c6e6c696e6520313335305c6e6c696e6520313335315c6e6c696e6520313335325c6e6c696e6520313335335c6e6c696e6520313335345c6e6c696e6520313335355c6e6c696e6520313335365c6e6c696e6520313335375c6e6c696e6520313335385c6e6c696e6520313335395c6e6c696e6520313336305c6e6c696e6520313336315c6e6c696e6520313336325c6e6c696e6520313336335c6e6c696e6520313336345c6e6c696e6520313336355c6e6c696e6520313336365c6e6c696e6520313336375c6e6c696e6520313336385c6e6c696e6520313336395c6e6c696e6520313337305c6e6c696e6520313337315c6e6c696e6520313337325c6e6c696e6520313337335c6e6c696e6520313337345c6e6c696e6520313337355c6e6c696e6520313337365c6e6c696e6520313337375c6e6c696e6520313337385c6e6c696e6520313337395c6e6c696e6520313338305c6e6c696e6520313338315c6e6c696e6520313338325c6e6c696e6520313338335c6e6c696e6520313338345c6e6c696e6520313338355c6e6c696e6520313338365c6e6c696e6520313338375c6e6c696e6520313338385c6e6c696e6520313338395c6e6c696e6520313339305c6e6c696e6520313339315c6e6c696e6520313339325c6e6c696e6520313339335c6e6c696e6520313339345c6e6c696e6520313339355c6e6c696e6520313339365c6e6c696e6520313339375c6e6c696e6520313339385c6e6c696e6520313339395c6e6c696e6520313430305c6e6c696e6520313430315c6e6c696e6520313430325c6e6c696e6520313430335c6e6c696e6520313430345c6e6c696e6520313430355c6e6c696e6520313430365c6e6c696e6520313430375c6e6c696e6520313430385c6e6c696e6520313430395c6e6c696e6520313431305c6e6c696e6520313431315c6e6c696e6520313431325c6e6c696e6520313431335c6e6c696e6520313431345c6e6c696e6520313431355c6e6c696e6520313431365c6e6c696e6520313431375c6e6c696e6520313431385c6e6c696e6520313431395c6e6c696e6520313432305c6e6c696e6520313432315c6e6c696e6520313432325c6e6c696e6520313432335c6e6c696e6520313432345c6e6c696e6520313432355c6e6c696e6520313432365c6e6c696e6520313432375c6e6c696e6520313432385c6e6c696e6520313432395c6e6c696e6520313433305c6e6c696e6520313433315c6e6c696e6520313433325c6e6c696e6520313433335c6e6c696e6520313433345c6e6c696e6520313433355c6e6c696e6520313433365c6e6c696e6520313433375c6e6c696e6520313433385c6e6c696e6520313433395c6e6c696e6520313434305c6e6c696e6520313434315c6e6c696e6520313434325c6e6c696e6520313434335c6e6c696e6520313434345c6e6c696e6520313434355c6e6c696e6520313434365c6e6c696e6520313434375c6e6c696e6520313434385c6e6c696e6520313434395c6e6c696e6520313435305c6e6c696e6520313435315c6e6c696e6520313435325c6e6c696e6520313435335c6e6c696e6520313435345c6e6c696e6520313435355c6e6c696e6520313435365c6e6c696e6520313435375c6e6c696e6520313435385c6e6c696e6520313435395c6e6c696e6520313436305c6e6c696e6520313436315c6e6c696e6520313436325c6e6c696e6520313436335c6e6c696e6520313436345c6e6c696e6520313436355c6e6c696e6520313436365c6e6c696e6520313436375c6e6c696e6520313436385c6e6c696e6520313436395c6e6c696e6520313437305c6e6c696e6520313437315c6e6c696e6520313437325c6e6c696e6520313437335c6e6c696e6520313437345c6e6c696e6520313437355c6e6c696e6520313437365c6e6c696e6520313437375c6e6c696e6520313437385c6e6c696e6520313437395c6e6c696e6520313438305c6e6c696e6520313438315c6e6c696e6520313438325c6e6c696e6520313438335c6e6c696e6520313438345c6e6c696e6520313438355c6e6c696e6520313438365c6e6c696e6520313438375c6e6c696e6520313438385c6e6c696e6520313438395c6e6c696e6520313439305c6e6c696e6520313439315c6e6c696e6520313439325c6e6c696e6520313439335c6e6c696e6520313439345c6e6c696e6520313439355c6e6c696e6520313439365c6e6c696e6520313439375c6e6c696e6520313439385c6e6c696e6520313439395c6e6c696e6520313530305c6e6c696e6520313530315c6e6c696e6520313530325c6e6c696e6520313530335c6e6c696e6520313530345c6e6c696e6520313530355c6e6c696e6520313530365c6e6c696e6520313530375c6e6c696e6520313530385c6e6c696e6520313530395c6e6c696e6520313531305c6e6c696e6520313531315c6e6c696e6520313531325c6e6c696e6520313531335c6e6c696e6520313531345c6e6c696e6520313531355c6e6c696e6520313531365c6e6c696e6520313531375c6e6c696e6520313531385c6e6c696e6520313531395c6e6c696e6520313532305c6e6c696e6520313532315c6e6c696e6520313532325c6e6c696e6520313532335c6e6c696e6520313532345c6e6c696e6520313532355c6e6c696e6520313532365c6e6c696e6520313532375c6e6c696e6520313532385c6e6c696e6520313532395c6e6c696e6520313533305c6e6c696e6520313533315c6e6c696e6520313533325c6e6c696e6520313533335c6e6c696e6520313533345c6e6c696e6520313533355c6e6c696e6520313533365c6e6c696e6520313533375c6e6c696e6520313533385c6e6c696e6520313533395c6e6c696e6520313534305c6e6c696e6520313534315c6e6c696e6520313534325c6e6c696e6520313534335c6e6c696e6520313534345c6e6c696e6520313534355c6e6c696e6520313534365c6e6c696e6520313534375c6e6c696e6520313534385c6e6c696e6520313534395c6e6c696e6520313535305c6e6c696e6520313535315c6e6c696e6520313535325c6e6c696e6520313535335c6e6c696e6520313535345c6e6c696e6520313535355c6e6c696e6520313535365c6e6c696e6520313535375c6e6c696e6520313535385c6e6c696e6520313535395c6e6c696e6520313536305c6e6c696e6520313536315c6e6c696e6520313536325c6e6c696e6520313536335c6e6c696e6520313536345c6e6c696e6520313536355c6e6c696e6520313536365c6e6c696e6520313536375c6e6c696e6520313536385c6e6c696e6520313536395c6e6c696e6520313537305c6e6c696e6520313537315c6e6c696e6520313537325c6e6c696e6520313537335c6e6c696e6520313537345c6e6c696e6520313537355c6e6c696e6520313537365c6e6c696e6520313537375c6e6c696e6520313537385c6e6c696e6520313537395c6e6c696e6520313538305c6e6c696e6520313538315c6e6c696e6520313538325c6e6c696e6520313538335c6e6c696e6520313538345c6e6c696e6520313538355c6e6c696e6520313538365c6e6c696e6520313538375c6e6c696e6520313538385c6e6c696e6520313538395c6e6c696e6520313539305c6e6c696e6520313539315c6e6c696e6520313539325c6e6c696e6520313539335c6e6c696e6520313539345c6e6c696e6520313539355c6e6c696e6520313539365c6e6c696e6520313539375c6e6c696e6520313539385c6e6c696e6520313539395c6e6c696e6520313630305c6e6c696e6520313630315c6e6c696e6520313630325c6e6c696e6520313630335c6e6c696e6520313630345c6e6c696e6520313630355c6e6c696e6520313630365c6e6c696e6520313630375c6e6c696e6520313630385c6e6c696e6520313630395c6e6c696e6520313631305c6e6c696e6520313631315c6e6c696e6520313631325c6e6c696e6520313631335c6e6c696e6520313631345c6e6c696e6520313631355c6e6c696e6520313631365c6e6c696e6520313631375c6e6c696e6520313631385c6e6c696e6520313631395c6e6c696e6520313632305c6e6c696e6520313632315c6e6c696e6520313632325c6e6c696e6520313632335c6e6c696e6520313632345c6e6c696e6520313632355c6e6c696e6520313632365c6e6c696e6520313632375c6e6c696e6520313632385c6e6c696e6520313632395c6e6c696e6520313633305c6e6c696e6520313633315c6e6c696e6520313633325c6e6c696e6520313633335c6e6c696e6520313633345c6e6c696e6520313633355c6e6c696e6520313633365c6e6c696e6520313633375c6e6c696e6520313633385c6e6c696e6520313633395c6e6c696e6520313634305c6e6c696e6520313634315c6e6c696e6520313634325c6e6c696e6520313634335c6e6c696e6520313634345c6e6c696e6520313634355c6e6c696e6520313634365c6e6c696e6520313634375c6e6c696e6520313634385c6e6c696e6520313634395c6e6c696e6520313635305c6e6c696e6520313635315c6e6c696e6520313635325c6e6c696e6520313635335c6e6c696e6520313635345c6e6c696e6520313635355c6e6c696e6520313635365c6e6c696e6520313635375c6e6c696e6520313635385c6e6c696e6520313635395c6e6c696e6520313636305c6e6c696e6520313636315c6e6c696e6520313636325c6e6c696e6520313636335c6e6c696e6520313636345c6e6c696e6520313636355c6e6c696e6520313636365c6e6c696e6520313636375c6e6c696e6520313636385c6e6c696e6520313636395c6e6c696e6520313637305c6e6c696e6520313637315c6e6c696e6520313637325c6e6c696e6520313637335c6e6c696e6520313637345c6e6c696e6520313637355c6e6c696e6520313637365c6e6c696e6520313637375c6e6c696e6520313637385c6e6c696e6520313637395c6e6c696e6520313638305c6e6c696e6520313638315c6e6c696e6520313638325c6e6c696e6520313638335c6e6c696e6520313638345c6e6c696e6520313638355c6e6c696e6520313638365c6e6c696e6520313638375c6e6c696e6520313638385c6e6c696e6520313638395c6e6c696e6520313639305c6e6c696e6520313639315c6e6c696e6520313639325c6e6c696e6520313639335c6e6c696e6520313639345c6e6c696e6520313639355c6e6c696e6520313639365c6e6c696e6520313639375c6e6c696e6520313639385c6e6c696e6520313639395c6e6c696e6520313730305c6e6c696e6520313730315c6e6c696e6520313730325c6e6c696e6520313730335c6e6c696e6520313730345c6e6c696e6520313730355c6e6c696e6520313730365c6e6c696e6520313730375c6e6c696e6520313730385c6e6c696e6520313730395c6e6c696e6520313731305c6e6c696e6520313731315c6e6c696e6520313731325c6e6c696e6520313731335c6e6c696e6520313731345c6e6c696e6520313731355c6e6c696e6520313731365c6e6c696e6520313731375c6e6c696e6520313731385c6e6c696e6520313731395c6e6c696e6520313732305c6e6c696e6520313732315c6e6c696e6520313732325c6e6c696e6520313732335c6e6c696e6520313732345c6e6c696e6520313732355c6e6c696e6520313732365c6e6c696e6520313732375c6e6c696e6520313732385c6e6c696e6520313732395c6e6c696e6520313733305c6e6c696e6520313733315c6e6c696e6520313733325c6e6c696e6520313733335c6e6c696e6520313733345c6e6c696e6520313733355c6e6c696e6520313733365c6e6c696e6520313733375c6e6c696e6520313733385c6e6c696e6520313733395c6e6c696e6520313734305c6e6c696e6520313734315c6e6c696e6520313734325c6e6c696e6520313734335c6e6c696e6520313734345c6e6c696e6520313734355c6e6c696e6520313734365c6e6c696e6520313734375c6e6c696e6520313734385c6e6c696e6520313734395c6e6c696e6520313735305c6e6c696e6520313735315c6e6c696e6520313735325c6e6c696e6520313735335c6e6c696e6520313735345c6e6c696e6520313735355c6e6c696e6520313735365c6e6c696e6520313735375c6e6c696e6520313735385c6e6c696e6520313735395c6e6c696e6520313736305c6e6c696e6520313736315c6e6c696e6520313736325c6e6c696e6520313736335c6e6c696e6520313736345c6e6c696e6520313736355c6e6c696e6520313736365c6e6c696e6520313736375c6e6c696e6520313736385c6e6c696e6520313736395c6e6c696e6520313737305c6e6c696e6520313737315c6e6c696e6520313737325c6e6c696e6520313737335c6e6c696e6520313737345c6e6c696e6520313737355c6e6c696e6520313737365c6e6c696e6520313737375c6e6c696e6520313737385c6e6c696e6520313737395c6e6c696e6520313738305c6e6c696e6520313738315c6e6c696e6520313738325c6e6c696e6520313738335c6e6c696e6520313738345c6e6c696e6520313738355c6e6c696e6520313738365c6e6c696e6520313738375c6e6c696e6520313738385c6e6c696e6520313738395c6e6c696e6520313739305c6e6c696e6520313739315c6e6c696e6520313739325c6e6c696e6520313739335c6e6c696e6520313739345c6e6c696e6520313739355c6e6c696e6520313739365c6e6c696e6520313739375c6e6c696e6520313739385c6e6c696e6520313739395c6e6c696e6520313830305c6e6c696e6520313830315c6e6c696e6520313830325c6e6c696e6520313830335c6e6c696e6520313830345c6e6c696e6520313830355c6e6c696e6520313830365c6e6c696e6520313830375c6e6c696e6520313830385c6e6c696e6520313830395c6e6c696e6520313831305c6e6c696e6520313831315c6e6c696e6520313831325c6e6c696e6520313831335c6e6c696e6520313831345c6e6c696e6520313831355c6e6c696e6520313831365c6e6c696e6520313831375c6e6c696e6520313831385c6e6c696e6520313831395c6e6c696e6520313832305c6e6c696e6520313832315c6e6c696e6520313832325c6e6c696e6520313832335c6e6c696e6520313832345c6e6c696e6520313832355c6e6c696e6520313832365c6e6c696e6520313832375c6e6c696e6520313832385c6e6c696e6520313832395c6e6c696e6520313833305c6e6c696e6520313833315c6e6c696e6520313833325c6e6c696e6520313833335c6e6c696e6520313833345c6e6c696e6520313833355c6e6c696e6520313833365c6e6c696e6520313833375c6e6c696e6520313833385c6e6c696e6520313833395c6e6c696e6520313834305c6e6c696e6520313834315c6e6c696e6520313834325c6e6c696e6520313834335c6e6c696e6520313834345c6e6c696e6520313834355c6e6c696e6520313834365c6e6c696e6520313834375c6e6c696e6520313834385c6e6c696e6520313834395c6e6c696e6520313835305c6e6c696e6520313835315c6e6c696e6520313835325c6e6c696e6520313835335c6e6c696e6520313835345c6e6c696e6520313835355c6e6c696e6520313835365c6e6c696e6520313835375c6e6c696e6520313835385c6e6c696e6520313835395c6e6c696e6520313836305c6e6c696e6520313836315c6e6c696e6520313836325c6e6c696e6520313836335c6e6c696e6520313836345c6e6c696e6520313836355c6e6c696e6520313836365c6e6c696e6520313836375c6e6c696e6520313836385c6e6c696e6520313836395c6e6c696e6520313837305c6e6c696e6520313837315c6e6c696e6520313837325c6e6c696e6520313837335c6e6c696e6520313837345c6e6c696e6520313837355c6e6c696e6520313837365c6e6c696e6520313837375c6e6c696e6520313837385c6e6c696e6520313837395c6e6c696e6520313838305c6e6c696e6520313838315c6e6c696e6520313838325c6e6c696e6520313838335c6e6c696e6520313838345c6e6c696e6520313838355c6e6c696e6520313838365c6e6c696e6520313838375c6e6c696e6520313838385c6e6c696e6520313838395c6e6c696e6520313839305c6e6c696e6520313839315c6e6c696e6520313839325c6e6c696e6520313839335c6e6c696e6520313839345c6e6c696e6520313839355c6e6c696e6520313839365c6e6c696e6520313839375c6e6c696e6520313839385c6e6c696e6520313839395c6e6c696e6520313930305c6e6c696e6520313930315c6e6c696e6520313930325c6e6c696e6520313930335c6e6c696e6520313930345c6e6c696e6520313930355c6e6c696e6520313930365c6e6c696e6520313930375c6e6c696e6520313930385c6e6c696e6520313930395c6e6c696e6520313931305c6e6c696e6520313931315c6e6c696e6520313931325c6e6c696e6520313931335c6e6c696e6520313931345c6e6c696e6520313931355c6e6c696e6520313931365c6e6c696e6520313931375c6e6c696e6520313931385c6e6c696e6520313931395c6e6c696e6520313932305c6e6c696e6520313932315c6e6c696e6520313932325c6e6c696e6520313932335c6e6c696e6520313932345c6e6c696e6520313932355c6e6c696e6520313932365c6e6c696e6520313932375c6e6c696e6520313932385c6e6c696e6520313932395c6e6c696e6520313933305c6e6c696e6520313933315c6e6c696e6520313933325c6e6c696e6520313933335c6e6c696e6520313933345c6e6c696e6520313933355c6e6c696e6520313933365c6e6c696e6520313933375c6e6c696e6520313933385c6e6c696e6520313933395c6e6c696e6520313934305c6e6c696e6520313934315c6e6c696e6520313934325c6e6c696e6520313934335c6e6c696e6520313934345c6e6c696e6520313934355c6e6c696e6520313934365c6e6c696e6520313934375c6e6c696e6520313934385c6e6c696e6520313934395c6e6c696e6520313935305c6e6c696e6520313935315c6e6c696e6520313935325c6e6c696e6520313935335c6e6c696e6520313935345c6e6c696e6520313935355c6e6c696e6520313935365c6e6c696e6520313935375c6e6c696e6520313935385c6e6c696e6520313935395c6e6c696e6520313936305c6e6c696e6520313936315c6e6c696e6520313936325c6e6c696e6520313936335c6e6c696e6520313936345c6e6c696e6520313936355c6e6c696e6520313936365c6e6c696e6520313936375c6e6c696e6520313936385c6e6c696e6520313936395c6e6c696e6520313937305c6e6c696e6520313937315c6e6c696e6520313937325c6e6c696e6520313937335c6e6c696e6520313937345c6e6c696e6520313937355c6e6c696e6520313937365c6e6c696e6520313937375c6e6c696e6520313937385c6e6c696e6520313937395c6e6c696e6520313938305c6e6c696e6520313938315c6e6c696e6520313938325c6e6c696e6520313938335c6e6c696e6520313938345c6e6c696e6520313938355c6e6c696e6520313938365c6e6c696e6520313938375c6e6c696e6520313938385c6e6c696e6520313938395c6e6c696e6520313939305c6e6c696e6520313939315c6e6c696e6520313939325c6e6c696e6520313939335c6e6c696e6520313939345c6e6c696e6520313939355c6e6c696e6520313939365c6e6c696e6520313939375c6e6c696e6520313939385c6e6c696e6520313939395c6e6c696e6520323030305c6e6c696e6520323030315c6e6c696e6520323030325c6e6c696e6520323030335c6e6c696e6520323030345c6e6c696e6520323030355c6e6c696e6520323030365c6e6c696e6520323030375c6e6c696e6520323030385c6e6c696e6520323030395c6e6c696e6520323031305c6e6c696e6520323031315c6e6c696e6520323031325c6e6c696e6520323031335c6e6c696e6520323031345c6e6c696e6520323031355c6e6c696e6520323031365c6e6c696e6520323031375c6e6c696e6520323031385c6e6c696e6520323031395c6e6c696e6520323032305c6e6c696e6520323032315c6e6c696e6520323032325c6e6c696e6520323032335c6e6c696e6520323032345c6e6c696e6520323032355c6e6c696e6520323032365c6e6c696e6520323032375c6e6c696e6520323032385c6e6c696e6520323032395c6e6c696e6520323033305c6e6c696e6520323033315c6e6c696e6520323033325c6e6c696e6520323033335c6e6c696e6520323033345c6e6c696e6520323033355c6e6c696e6520323033365c6e6c696e6520323033375c6e6c696e6520323033385c6e6c696e6520323033395c6e6c696e6520323034305c6e6c696e6520323034315c6e6c696e6520323034325c6e6c696e6520323034335c6e6c696e6520323034345c6e6c696e6520323034355c6e6c696e6520323034365c6e6c696e6520323034375c6e6c696e6520323034385c6e6c696e6520323034395c6e6c696e6520323035305c6e6c696e6520323035315c6e6c696e6520323035325c6e6c696e6520323035335c6e6c696e6520323035345c6e6c696e6520323035355c6e6c696e6520323035365c6e6c696e6520323035375c6e6c696e6520323035385c6e6c696e6520323035395c6e6c696e6520323036305c6e6c696e6520323036315c6e6c696e6520323036325c6e6c696e6520323036335c6e6c696e6520323036345c6e6c696e6520323036355c6e6c696e6520323036365c6e6c696e6520323036375c6e6c696e6520323036385c6e6c696e6520323036395c6e6c696e6520323037305c6e6c696e6520323037315c6e6c696e6520323037325c6e6c696e6520323037335c6e6c696e6520323037345c6e6c696e6520323037355c6e6c696e6520323037365c6e6c696e6520323037375c6e6c696e6520323037385c6e6c696e6520323037395c6e6c696e6520323038305c6e6c696e6520323038315c6e6c696e6520323038325c6e6c696e6520323038335c6e6c696e6520323038345c6e6c696e6520323038355c6e6c696e6520323038365c6e6c696e6520323038375c6e6c696e6520323038385c6e6c696e6520323038395c6e6c696e6520323039305c6e6c696e6520323039315c6e6c696e6520323039325c6e6c696e6520323039335c6e6c696e6520323039345c6e6c696e6520323039355c6e6c696e6520323039365c6e6c696e6520323039375c6e6c696e6520323039385c6e6c696e6520323039395c6e6c696e6520323130305c6e6c696e6520323130315c6e6c696e6520323130325c6e6c696e6520323130335c6e6c696e6520323130345c6e6c696e6520323130355c6e6c696e6520323130365c6e6c696e6520323130375c6e6c696e6520323130385c6e6c696e6520323130395c6e6c696e6520323131305c6e6c696e6520323131315c6e6c696e6520323131325c6e6c696e6520323131335c6e6c696e6520323131345c6e6c696e6520323131355c6e6c696e6520323131365c6e6c696e6520323131375c6e6c696e6520323131385c6e6c696e6520323131395c6e6c696e6520323132305c6e6c696e6520323132315c6e6c696e6520323132325c6e6c696e6520323132335c6e6c696e6520323132345c6e6c696e6520323132355c6e6c696e6520323132365c6e6c696e6520323132375c6e6c696e6520323132385c6e6c696e6520323132395c6e6c696e6520323133305c6e6c696e6520323133315c6e6c696e6520323133325c6e6c696e6520323133335c6e6c696e6520323133345c6e6c696e6520323133355c6e6c696e6520323133365c6e6c696e6520323133375c6e6c696e6520323133385c6e6c696e6520323133395c6e6c696e6520323134305c6e6c696e6520323134315c6e6c696e6520323134325c6e6c696e6520323134335c6e6c696e6520323134345c6e6c696e6520323134355c6e6c696e6520323134365c6e6c696e6520323134375c6e6c696e6520323134385c6e6c696e6520323134395c6e6c696e6520323135305c6e6c696e6520323135315c6e6c696e6520323135325c6e6c696e6520323135335c6e6c696e6520323135345c6e6c696e6520323135355c6e6c696e6520323135365c6e6c696e6520323135375c6e6c696e6520323135385c6e6c696e6520323135395c6e6c696e6520323136305c6e6c696e6520323136315c6e6c696e6520323136325c6e6c696e6520323136335c6e6c696e6520323136345c6e6c696e6520323136355c6e6c696e6520323136365c6e6c696e6520323136375c6e6c696e6520323136385c6e6c696e6520323136395c6e6c696e6520323137305c6e6c696e6520323137315c6e6c696e6520323137325c6e6c696e6520323137335c6e6c696e6520323137345c6e6c696e6520323137355c6e6c696e6520323137365c6e6c696e6520323137375c6e6c696e6520323137385c6e6c696e6520323137395c6e6c696e6520323138305c6e6c696e6520323138315c6e6c696e6520323138325c6e6c696e6520323138335c6e6c696e6520323138345c6e6c696e6520323138355c6e6c696e6520323138365c6e6c696e6520323138375c6e6c696e6520323138385c6e6c696e6520323138395c6e6c696e6520323139305c6e6c696e6520323139315c6e6c696e6520323139325c6e6c696e6520323139335c6e6c696e6520323139345c6e6c696e6520323139355c6e6c696e6520323139365c6e6c696e6520323139375c6e6c696e6520323139385c6e6c696e6520323139395c6e22');
INSERT INTO aerie.contents VALUES ('31ca66bbe0a848d11f7b5548978689c25dd3bc42f889676f5ce7d720b79de531', '\x222b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b22');


INSERT INTO aerie.events VALUES (1, '2027-01-04 09:00:01.137892+00', 'proposed', 1, 'agent', 'a change', '281f766b2fffdad2192e3a21061924143ee7852306ea9b7ba51f15cfd78ad14b', '', 'fd271bd50de80d589724c1b5b019ce52a62d74ae15577fff878ca7a1f0b784a6');
INSERT INTO aerie.events VALUES (2, '2027-01-04 09:00:01.174059+00', 'approved', 1, 'owner', 'a change', '281f766b2fffdad2192e3a21061924143ee7852306ea9b7ba51f15cfd78ad14b', 'fd271bd50de80d589724c1b5b019ce52a62d74ae15577fff878ca7a1f0b784a6', '0380d36d128796762151a4f1a7c0a355734abaf4f72d37190b2362df27ae621d');
INSERT INTO aerie.events VALUES (3, '2027-01-04 09:00:01.177706+00', 'applied', 1, 'owner', 'a change', '281f766b2fffdad2192e3a21061924143ee7852306ea9b7ba51f15cfd78ad14b', '0380d36d128796762151a4f1a7c0a355734abaf4f72d37190b2362df27ae621d', '110492443bf714d783e9661e36dbb82671ae4e0ffac11fb4b8475bc0e72204b7');
INSERT INTO aerie.events VALUES (4, '2027-01-04 09:00:01.193273+00', 'settings', 0, 'owner', 'reloaded: 2 roots, 8 rules, local_approvals true', '', '110492443bf714d783e9661e36dbb82671ae4e0ffac11fb4b8475bc0e72204b7', '20725cbf061f45f9da7910da1ff7a3c353683480e03ecdf9da8eb76410c60af3');
INSERT INTO aerie.events VALUES (5, '2027-01-04 09:00:01.203724+00', 'proposed', 2, 'agent', 'a change', '84f62fdb5610a0144b40a5d0cc72ffec31eed65b58170f57cb40843529d1215b', '20725cbf061f45f9da7910da1ff7a3c353683480e03ecdf9da8eb76410c60af3', '0e6251406f1466b086b1a22bd02a518a4868d7d02cd75324e3ee73cc99669651');
INSERT INTO aerie.events VALUES (6, '2027-01-04 09:00:01.211772+00', 'approved', 2, 'owner', 'a change', '84f62fdb5610a0144b40a5d0cc72ffec31eed65b58170f57cb40843529d1215b', '0e6251406f1466b086b1a22bd02a518a4868d7d02cd75324e3ee73cc99669651', '861cc7890398544176e0a437246e10a95f7ec81206fc10c9d717385b9a2f95e2');
INSERT INTO aerie.events VALUES (7, '2027-01-04 09:00:01.216749+00', 'applied', 2, 'owner', 'a change', '84f62fdb5610a0144b40a5d0cc72ffec31eed65b58170f57cb40843529d1215b', '861cc7890398544176e0a437246e10a95f7ec81206fc10c9d717385b9a2f95e2', '191c124368f6b6be9f9e6b6e8ab36735bb7fedf1367ac63a3ef898cbdebc1181');
INSERT INTO aerie.events VALUES (8, '2027-01-04 09:00:01.241102+00', 'proposed', 3, 'agent', 'a change', '42bae660a19e8571437780c7892e2764af8b1a40754a8cdf127118729c396950', '191c124368f6b6be9f9e6b6e8ab36735bb7fedf1367ac63a3ef898cbdebc1181', '4b93bf0b7aa210a67fa6db67a23b41e0045a9806dc7fdd1864624c7bdb1193df');
INSERT INTO aerie.events VALUES (9, '2027-01-04 09:00:01.261958+00', 'approved', 3, 'owner', 'a change', '42bae660a19e8571437780c7892e2764af8b1a40754a8cdf127118729c396950', '4b93bf0b7aa210a67fa6db67a23b41e0045a9806dc7fdd1864624c7bdb1193df', '7d8dd2a33de176f01d8a012528c21e12c77edcf67ff9c45a27ea5de8603fcd27');
INSERT INTO aerie.events VALUES (10, '2027-01-04 09:00:01.281317+00', 'applied', 3, 'owner', 'a change (commit f72fba4feefab2145092d0108a8ab11dc8eee212)', '42bae660a19e8571437780c7892e2764af8b1a40754a8cdf127118729c396950', '7d8dd2a33de176f01d8a012528c21e12c77edcf67ff9c45a27ea5de8603fcd27', '152230f8e5f7f9cc32372663edba4e83e6f0a736fdd5a601b904152f8f59fe1f');
INSERT INTO aerie.events VALUES (11, '2027-01-04 09:00:01.291132+00', 'proposed', 4, 'agent', 'a change', 'a166e03d55a345cfe20c71bd5aa9d5bf81dc7081e5c5e404744edf3b42be2b7a', '152230f8e5f7f9cc32372663edba4e83e6f0a736fdd5a601b904152f8f59fe1f', '8b50f82fd004e8d27dc250c36e9849e4c37cde8244dd5b71cc12ccc7e04bac1b');
INSERT INTO aerie.events VALUES (12, '2027-01-04 09:00:01.300705+00', 'approved', 4, 'owner', 'a change', 'a166e03d55a345cfe20c71bd5aa9d5bf81dc7081e5c5e404744edf3b42be2b7a', '8b50f82fd004e8d27dc250c36e9849e4c37cde8244dd5b71cc12ccc7e04bac1b', '623afe344a6918be328bd6924ce6fd0481e265cbcfabfb8ce94fe51c5d39c1b6');
INSERT INTO aerie.events VALUES (13, '2027-01-04 09:00:01.304053+00', 'applied', 4, 'owner', 'a change', 'a166e03d55a345cfe20c71bd5aa9d5bf81dc7081e5c5e404744edf3b42be2b7a', '623afe344a6918be328bd6924ce6fd0481e265cbcfabfb8ce94fe51c5d39c1b6', '959f4fad6141e74ed8b9fb6e36a5b86d05ef9489255fe8f0125484e2763edeb0');
INSERT INTO aerie.events VALUES (14, '2027-01-04 09:00:03.327275+00', 'proposed', 5, 'agent', 'a change', 'c721d4b96e18891cac8c734c93ee6c4b52fbaca67555e306821fe3943146610f', '959f4fad6141e74ed8b9fb6e36a5b86d05ef9489255fe8f0125484e2763edeb0', '36a7f43394debcc3d27eff1fa48cbc96f920522cdbb1e504fab4ddc0553dc295');
INSERT INTO aerie.events VALUES (15, '2027-01-04 09:00:03.333684+00', 'rejected', 5, 'owner', 'a change', 'c721d4b96e18891cac8c734c93ee6c4b52fbaca67555e306821fe3943146610f', '36a7f43394debcc3d27eff1fa48cbc96f920522cdbb1e504fab4ddc0553dc295', 'fefc4452da40e4b1078242ff7f7ba9376dc3e60e048f7cede02b5d65709b86a1');
INSERT INTO aerie.events VALUES (16, '2027-01-04 09:00:03.349923+00', 'proposed', 6, 'agent', 'a change', 'f99e30052ecc79f2f9eb62343f2dafb464b08f844ccf16c2fe59679be8f49364', 'fefc4452da40e4b1078242ff7f7ba9376dc3e60e048f7cede02b5d65709b86a1', '8bd5b0fc3ba56210828fbe533b35a426500e1764e3de7a7d218edb871201b15e');
INSERT INTO aerie.events VALUES (17, '2027-01-04 09:00:03.356344+00', 'proposed', 7, 'agent', 'a change', '7cc04197264e915a9cb6eeca30b9f770eb2324f6eab2fca08da16e58f90a535f', '8bd5b0fc3ba56210828fbe533b35a426500e1764e3de7a7d218edb871201b15e', '82bd6f4e5d29ea347b1dc5c1b8e540c34df5700d670be2300e672a5bb4234148');
INSERT INTO aerie.events VALUES (18, '2027-01-04 09:00:03.360267+00', 'approved', 7, 'owner', 'a change', '7cc04197264e915a9cb6eeca30b9f770eb2324f6eab2fca08da16e58f90a535f', '82bd6f4e5d29ea347b1dc5c1b8e540c34df5700d670be2300e672a5bb4234148', 'bf3afcc747d2077eeff4ae03562c58b2654cfdc86c963c4b124915756a6e8163');
INSERT INTO aerie.events VALUES (19, '2027-01-04 09:00:03.362526+00', 'applied', 7, 'owner', 'a change', '7cc04197264e915a9cb6eeca30b9f770eb2324f6eab2fca08da16e58f90a535f', 'bf3afcc747d2077eeff4ae03562c58b2654cfdc86c963c4b124915756a6e8163', '8a969b38c83b7313ffbc53132234d76953614d3081e16cc2cf6c9abfd187b4b9');
INSERT INTO aerie.events VALUES (20, '2027-01-04 09:00:03.372499+00', 'proposed', 8, 'aerie', 'Activate: a change', '0cd4d2cca69bd8f3a4f2da8684bb1dd685f1e532f81c567903d8787f21db9572', '8a969b38c83b7313ffbc53132234d76953614d3081e16cc2cf6c9abfd187b4b9', '2428d249f621bb4d698208542bf78ddf64ffdca8f801230b52f6bb94f005e1a5');
INSERT INTO aerie.events VALUES (21, '2027-01-04 09:00:05.381621+00', 'proposed', 9, 'watcher', 'outside edit to new.md', '32015253c703249bb7e869df16f0a07572b352dad110c7e20506eb449f437ce4', '2428d249f621bb4d698208542bf78ddf64ffdca8f801230b52f6bb94f005e1a5', '8efb33dd35e875eb02837a8b7ece01f8aac442a8846f6c37613a60233f0186c3');
INSERT INTO aerie.events VALUES (22, '2027-01-04 09:00:05.3891+00', 'proposed', 10, 'agent', 'a change', '177f8b62ca290f769b2a03e37dd023e189a19f7bc459e09bf0a7caa8a79a8b9e', '8efb33dd35e875eb02837a8b7ece01f8aac442a8846f6c37613a60233f0186c3', 'ed37ad0f3b35059ad105a835928608045f2965e2eb7638baadfc88da4d271de9');


INSERT INTO aerie.folders VALUES ('home', '/stored-world/home');
INSERT INTO aerie.folders VALUES ('root os', '/stored-world/os');
INSERT INTO aerie.folders VALUES ('root hermes', '/stored-world/hermes');


INSERT INTO aerie.migrations VALUES (1, 0, true, '2027-01-01 03:05:42.768858');
INSERT INTO aerie.migrations VALUES (2, 1, true, '2027-01-01 03:05:42.775902');
INSERT INTO aerie.migrations VALUES (3, 2, true, '2027-01-01 03:05:42.787339');
INSERT INTO aerie.migrations VALUES (4, 3, true, '2027-01-01 03:05:42.795431');
INSERT INTO aerie.migrations VALUES (5, 4, true, '2027-01-01 03:05:42.800058');
INSERT INTO aerie.migrations VALUES (6, 5, true, '2027-01-01 03:05:42.805642');
INSERT INTO aerie.migrations VALUES (7, 6, true, '2027-01-01 03:05:42.811364');
INSERT INTO aerie.migrations VALUES (8, 7, true, '2027-01-01 03:05:42.822428');
INSERT INTO aerie.migrations VALUES (9, 8, true, '2027-01-01 03:05:42.824468');
INSERT INTO aerie.migrations VALUES (10, 9, true, '2027-01-01 03:05:42.83255');
INSERT INTO aerie.migrations VALUES (11, 10, true, '2027-01-01 03:05:42.842887');
INSERT INTO aerie.migrations VALUES (12, 11, true, '2027-01-01 03:05:42.844528');
INSERT INTO aerie.migrations VALUES (13, 12, true, '2027-01-01 03:05:42.8491');
INSERT INTO aerie.migrations VALUES (14, 13, true, '2027-01-01 03:05:42.850418');
INSERT INTO aerie.migrations VALUES (15, 14, true, '2027-01-01 03:05:42.854692');
INSERT INTO aerie.migrations VALUES (16, 15, true, '2027-01-01 03:05:42.855489');
INSERT INTO aerie.migrations VALUES (17, 16, true, '2027-01-01 03:05:42.862885');
INSERT INTO aerie.migrations VALUES (18, 17, true, '2027-01-01 03:05:42.868487');


INSERT INTO aerie.moves OVERRIDING SYSTEM VALUE VALUES (1, 1, '{"/stored-world/os": "/stored-world/os", "/stored-world/home": "/stored-world/home", "/stored-world/first": "/stored-world/hermes"}');


INSERT INTO aerie.policy_seen VALUES (true, '\x7b22686f6d65223a222f73746f7265642d776f726c642f686f6d65222c226f776e223a5b222f73746f7265642d776f726c642f686f6d652f61657269652e79616d6c222c222f73746f7265642d776f726c642f686f6d652f6f776e65722e746f6b656e222c222f73746f7265642d776f726c642f686f6d652f6167656e742e746f6b656e222c222f73746f7265642d776f726c642f686f6d652f706f7374677265732f70617373776f7264222c222f73746f7265642d776f726c642f686f6d652f64617461626173652e75726c225d2c22726f6f7473223a5b7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d5d2c2272756c6573223a5b7b22726f6f74223a226f73222c22676c6f62223a2270726f6d7074732f2a2a222c2274696572223a2266726565227d2c7b22726f6f74223a226f73222c22676c6f62223a226175746f2f2a2a222c2274696572223a2266726565222c226175746f223a747275657d2c7b22726f6f74223a226f73222c22676c6f62223a2277696b692f2a2a222c2274696572223a2264656e79227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22534f554c2e6d64222c2274696572223a2266726565227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22636f6e6669672e79616d6c222c2274696572223a22617070726f76616c227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a222e656e76222c2274696572223a2264656e79222c2268696464656e223a747275657d2c7b22726f6f74223a226865726d6573222c22676c6f62223a227b534f554c2e6d642c736b696c6c732f2a2a7d222c227761746368223a226e6f74696679227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22636f6e6669672e79616d6c227d5d2c226f6265796564223a6e756c6c2c227363686564756c6564223a66616c73652c22616c6961736573223a7b7d7d');


INSERT INTO aerie.proposal_bodies VALUES (1, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6669727374227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a736b696c6c732f72756e2e7368222c2266696c65223a222f73746f7265642d776f726c642f66697273742f736b696c6c732f72756e2e7368222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2223212f62696e2f73685c6e6563686f206f6e655c6e227d2c226d6f6465223a3439337d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f66697273742f736b696c6c732f72756e2e7368222c22636f6e74656e74223a2223212f62696e2f73685c6e6563686f206f6e655c6e222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f66697273742f736b696c6c732f72756e2e7368222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a2223212f62696e2f73685c6e6563686f206f6e655c6e227d2c226d6f6465223a3439337d5d7d', NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (2, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a736b696c6c732f72756e2e7368222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f736b696c6c732f72756e2e7368222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2223212f62696e2f73685c6e6563686f206f6e655c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2223212f62696e2f73685c6e6563686f206f6e655c6e6563686f2074776f5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f736b696c6c732f72756e2e7368222c22617070656e64223a226563686f2074776f227d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f736b696c6c732f72756e2e7368222c22636f6e74656e74223a2223212f62696e2f73685c6e6563686f206f6e655c6e222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a2223212f62696e2f73685c6e6563686f206f6e655c6e6563686f2074776f5c6e227d2c226d6f6465223a3439337d5d7d', NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (3, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a70726f6d7074732f656d7074792e6d64222c2266696c65223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f656d7074792e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a22227d7d2c7b2270617468223a7b226e616d65223a226f733a70726f6d7074732f6c6f6e672e6d64222c2266696c65223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f6c6f6e672e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a00636433643831363835613966643336306132636631313238303764373830386662326336303566633938303163656333656164653533643535383032343539357d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f656d7074792e6d64222c22636f6e74656e74223a22222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d2c7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f6c6f6e672e6d64222c22636f6e74656e74223a00636433643831363835613966643336306132636631313238303764373830386662326336303566633938303163656333656164653533643535383032343539352c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f656d7074792e6d64222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a22227d7d2c7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f6c6f6e672e6d64222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a00636433643831363835613966643336306132636631313238303764373830386662326336303566633938303163656333656164653533643535383032343539357d7d5d7d', '\x7b226c6162656c223a2270726f6d7074732f656d7074792e6d64222c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a22227d2c226d61726b73223a22227d0a7b226c6162656c223a2270726f6d7074732f6c6f6e672e6d64222c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a00636433643831363835613966643336306132636631313238303764373830386662326336303566633938303163656333656164653533643535383032343539357d2c226d61726b73223a00333163613636626265306138343864313166376235353438393738363839633235646433626334326638383936373666356365376437323062373964653533317d0a', NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (4, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a534f554c2e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e42792068616e642e5c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e42792068616e642e5c6e4265206b696e642e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c22617070656e64223a224265206b696e642e227d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c22636f6e74656e74223a2242652062726965662e5c6e42792068616e642e5c6e222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e42792068616e642e5c6e4265206b696e642e5c6e227d2c226d6f6465223a3432307d5d7d', NULL, '\x5b7b2270617468223a7b226e616d65223a226865726d65733a534f554c2e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e42792068616e642e5c6e227d7d5d', 11);
INSERT INTO aerie.proposal_bodies VALUES (5, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a70726f6d7074732f62726965662e6d64222c2266696c65223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226f6e655c6e325c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c226f6c64223a2274776f222c226e6577223a2232227d5d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (10, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a6e6f7465732f6375742e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f6e6f7465732f6375742e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a22437574206f66662e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f6e6f7465732f6375742e6d64222c22636f6e74656e74223a22437574206f66662e5c6e222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (6, '\x7b226564697473223a5b7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a555345522e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f555345522e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2241206265656b65657065722e5c6e227d7d5d7d2c7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a70726f6d7074732f62726965662e6d64222c2266696c65223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e74656e5c6e227d7d5d7d5d7d', '\x7b226b696e64223a22736574222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f555345522e6d64222c22636f6e74656e74223a2241206265656b65657065722e5c6e222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d2c7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c22617070656e64223a2274656e227d5d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (7, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a636f6e6669672e79616d6c222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a20615c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a207479706f5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c22636f6e74656e74223a226d6f64656c3a207479706f5c6e222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a20615c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c22636f6e74656e74223a226d6f64656c3a20615c6e222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a207479706f5c6e227d2c226d6f6465223a3432307d5d7d', NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (8, '\x7b22636f6d6d616e64223a5b2274727565225d2c22646972223a222f73746f7265642d776f726c642f6865726d6573222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a636f6e6669672e79616d6c222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a20615c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a207479706f5c6e227d7d5d2c226865616c7468223a5b7b2261726776223a5b227368222c222d63222c22212067726570202d71207479706f20636f6e6669672e79616d6c225d2c22646972223a222f73746f7265642d776f726c642f6865726d6573222c2277697468696e223a313030303030303030307d5d2c226c6173745f676f6f64223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c22636f6e74656e74223a226d6f64656c3a20615c6e222c2262617365223a2264626639313934373938333237636331343037643061306163636336353866363963636231653432643831316161633361383566306663623062343933363933222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a207479706f5c6e227d7d5d2c227374657073223a5b7b2261726776223a5b2274727565225d7d5d7d', '\x7b226b696e64223a22636f6d6d616e64222c227469746c65223a2241637469766174653a2061206368616e6765222c22726561736f6e223a22746865206368616e6765206973207772697474656e2c20616e6420746865736520636f6d6d616e64732070757420697420696e746f206566666563742e222c2261637469766174696f6e223a7b22636f6d6d616e64223a5b2274727565225d2c22646972223a222f73746f7265642d776f726c642f6865726d6573222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a636f6e6669672e79616d6c222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a20615c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a207479706f5c6e227d7d5d2c226865616c7468223a5b7b2261726776223a5b227368222c222d63222c22212067726570202d71207479706f20636f6e6669672e79616d6c225d2c22646972223a222f73746f7265642d776f726c642f6865726d6573222c2277697468696e223a313030303030303030307d5d2c226c6173745f676f6f64223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c22636f6e74656e74223a226d6f64656c3a20615c6e222c2262617365223a2264626639313934373938333237636331343037643061306163636336353866363963636231653432643831316161633361383566306663623062343933363933222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a226d6f64656c3a207479706f5c6e227d7d5d7d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (9, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a736b696c6c732f6e65772e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f736b696c6c732f6e65772e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a22496e7374616c6c65642e5c6e227d2c226d6f6465223a3432307d5d2c226f62736572766564223a747275657d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f736b696c6c732f6e65772e6d64222c22636f6e74656e74223a22496e7374616c6c65642e5c6e222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d2c226d6f6465223a3432307d5d7d', NULL, NULL, NULL, NULL);


INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/skills/run.sh', 1);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/skills/run.sh', 2);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/prompts/empty.md', 3);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/prompts/long.md', 3);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/SOUL.md', 4);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/prompts/brief.md', 5);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/USER.md', 6);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/prompts/brief.md', 6);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/config.yaml', 7);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/config.yaml', 8);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/skills/new.md', 9);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/notes/cut.md', 10);


INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (1, 'files', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "no rule names hermes:skills/run.sh", "paths": [{"file": "/stored-world/first/skills/run.sh", "mode": "755", "name": "hermes:skills/run.sh", "added": 2, "action": "create", "removed": 0}], "findings": [{"check": "mode", "level": "note", "message": "hermes:skills/run.sh is made executable"}]}', '--- /dev/null
+++ b/skills/run.sh
@@ -0,0 +1,2 @@
+#!/bin/sh
+echo one
', '281f766b2fffdad2192e3a21061924143ee7852306ea9b7ba51f15cfd78ad14b', '/stored-world/first', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.137892+00', '2027-01-07 09:00:01.137892+00', 'applied', 0, 'owner', '2027-01-04 09:00:01.174059+00', '', '', false, '\x7b2268656164223a22222c226272616e6368223a22222c22636865636b6f7574223a22222c22737461746573223a5b22225d2c226d6f646573223a5b305d2c226e65775f64697273223a5b22736b696c6c73225d2c2273616c74223a222d434c4258355750555551227d', 0, 0, true, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (2, 'files', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "no rule names hermes:skills/run.sh", "paths": [{"file": "/stored-world/hermes/skills/run.sh", "mode": "755", "name": "hermes:skills/run.sh", "added": 1, "action": "modify", "removed": 0}], "findings": null}', '--- a/skills/run.sh
+++ b/skills/run.sh
@@ -1,2 +1,3 @@
 #!/bin/sh
 echo one
+echo two
', '84f62fdb5610a0144b40a5d0cc72ffec31eed65b58170f57cb40843529d1215b', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.203724+00', '2027-01-07 09:00:01.203724+00', 'applied', 0, 'owner', '2027-01-04 09:00:01.211772+00', '', '', false, '\x7b2268656164223a22222c226272616e6368223a22222c22636865636b6f7574223a22222c22737461746573223a5b22225d2c226d6f646573223a5b3439335d2c226e65775f64697273223a6e756c6c2c2273616c74223a222d4156584e3242494e5549227d', 0, 0, true, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (3, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule os:prompts/**", "paths": [{"file": "/stored-world/os/prompts/empty.md", "name": "os:prompts/empty.md", "added": 0, "action": "create", "removed": 0}, {"file": "/stored-world/os/prompts/long.md", "name": "os:prompts/long.md", "added": 2200, "action": "create", "removed": 0}], "findings": null}', 'diff --git a/prompts/empty.md b/prompts/empty.md
new file mode 100644
', '42bae660a19e8571437780c7892e2764af8b1a40754a8cdf127118729c396950', '/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.241102+00', '2027-01-07 09:00:01.241102+00', 'applied', 0, 'owner', '2027-01-04 09:00:01.261958+00', 'f72fba4feefab2145092d0108a8ab11dc8eee212', '', false, '\x7b2268656164223a2231333335303666653565643361386130653661306461313034383861383838366663343630646231222c226272616e6368223a22726566732f68656164732f6d61696e222c22636865636b6f7574223a227265663a20726566732f68656164732f6d61696e5c6e222c22737461746573223a5b22222c22225d2c226d6f646573223a5b302c305d2c226e65775f64697273223a6e756c6c2c2273616c74223a222d35334936505951434834227d', 0, 0, true, 'person', false, '', 23145, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (4, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule hermes:SOUL.md", "paths": [{"file": "/stored-world/hermes/SOUL.md", "name": "hermes:SOUL.md", "added": 1, "action": "modify", "removed": 0}], "findings": null, "sections": [{"body": "--- a/SOUL.md\n+++ b/SOUL.md\n@@ -1 +1,2 @@\n Be brief.\n+By hand.\n", "title": "hermes:SOUL.md was also changed outside Aerie since it was last approved. Confirming approves that too", "format": "diff"}]}', '--- a/SOUL.md
+++ b/SOUL.md
@@ -1,2 +1,3 @@
 Be brief.
 By hand.
+Be kind.
', 'a166e03d55a345cfe20c71bd5aa9d5bf81dc7081e5c5e404744edf3b42be2b7a', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.291132+00', '2027-01-07 09:00:01.291132+00', 'applied', 0, 'owner', '2027-01-04 09:00:01.300705+00', '', '', false, '\x7b2268656164223a22222c226272616e6368223a22222c22636865636b6f7574223a22222c22737461746573223a5b22225d2c226d6f646573223a5b3432305d2c226e65775f64697273223a6e756c6c2c2273616c74223a222d334552374a3342355352227d', 0, 0, true, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (5, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule os:prompts/**", "paths": [{"file": "/stored-world/os/prompts/brief.md", "name": "os:prompts/brief.md", "added": 1, "action": "modify", "removed": 1}], "findings": null}', '--- a/prompts/brief.md
+++ b/prompts/brief.md
@@ -1,5 +1,5 @@
 one
-two
+2
 three
 four
 five
', 'c721d4b96e18891cac8c734c93ee6c4b52fbaca67555e306821fe3943146610f', '/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.327275+00', '2027-01-07 09:00:03.327275+00', 'rejected', 0, 'owner', '2027-01-04 09:00:03.333684+00', '', '', false, NULL, 0, 0, false, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (6, 'set', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "no rule names hermes:USER.md", "paths": [{"file": "/stored-world/hermes/USER.md", "name": "hermes:USER.md", "added": 1, "action": "create", "removed": 0}, {"file": "/stored-world/os/prompts/brief.md", "name": "os:prompts/brief.md", "added": 1, "action": "modify", "removed": 0}], "findings": null}', '--- /dev/null
+++ b/hermes:USER.md
@@ -0,0 +1 @@
+A beekeeper.
--- a/os:prompts/brief.md
+++ b/os:prompts/brief.md
@@ -7,3 +7,4 @@
 seven
 eight
 nine
+ten
', 'f99e30052ecc79f2f9eb62343f2dafb464b08f844ccf16c2fe59679be8f49364', '/stored-world/hermes
/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.349923+00', '2027-01-07 09:00:03.349923+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 0, false, '', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (7, 'files', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule hermes:config.yaml", "paths": [{"file": "/stored-world/hermes/config.yaml", "name": "hermes:config.yaml", "added": 1, "action": "modify", "removed": 1}], "findings": [{"check": "health", "level": "note", "message": "after its activation, the health command (sh -c \"! grep -q typo config.yaml\") must pass within 1s, or Aerie puts the files back and activates them again"}], "sections": [{"body": "model: a → typo\n", "title": "Changes by key in hermes:config.yaml"}]}', '--- a/config.yaml
+++ b/config.yaml
@@ -1 +1 @@
-model: a
+model: typo
', '7cc04197264e915a9cb6eeca30b9f770eb2324f6eab2fca08da16e58f90a535f', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.356344+00', '2027-01-07 09:00:03.356344+00', 'applied', 0, 'owner', '2027-01-04 09:00:03.360267+00', '', '', false, '\x7b2268656164223a22222c226272616e6368223a22222c22636865636b6f7574223a22222c22737461746573223a5b22225d2c226d6f646573223a5b3432305d2c226e65775f64697273223a6e756c6c2c2273616c74223a222d3552374d5446414d4c33227d', 0, 0, true, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (8, 'command', 'approval', 'Activate: a change', 'the change is written, and these commands put it into effect.', '{"actor": {"id": "aerie"}}', '{"rule": "rule hermes:config.yaml", "paths": [{"file": "/stored-world/hermes/config.yaml", "name": "hermes:config.yaml", "added": 0, "removed": 0}], "findings": [{"check": "health", "level": "note", "message": "afterwards, the health command (sh -c \"! grep -q typo config.yaml\") must pass within 1s, or Aerie puts the files back as they last worked and activates them again"}], "sections": [{"body": "true\n", "title": "Runs once, in /stored-world/hermes"}]}', '', '0cd4d2cca69bd8f3a4f2da8684bb1dd685f1e532f81c567903d8787f21db9572', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.372499+00', '2027-01-07 09:00:03.372499+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 7, false, '', false, '', 0, '{"irreversible": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (9, 'files', 'approval', 'outside edit to new.md', 'This was changed outside Aerie, and was left on disk for you to decide.', '{"task": "watcher", "actor": {"id": "watcher"}}', '{"rule": "no rule names hermes:skills/new.md", "paths": [{"file": "/stored-world/hermes/skills/new.md", "mode": "644", "name": "hermes:skills/new.md", "added": 1, "action": "create", "removed": 0}], "findings": null, "observed": true}', '--- /dev/null
+++ b/skills/new.md
@@ -0,0 +1 @@
+Installed.
', '32015253c703249bb7e869df16f0a07572b352dad110c7e20506eb449f437ce4', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:05.381621+00', '2027-01-07 09:00:05.381621+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 0, false, '', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (10, 'files', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "no rule names hermes:notes/cut.md", "paths": [{"file": "/stored-world/hermes/notes/cut.md", "name": "hermes:notes/cut.md", "added": 1, "action": "create", "removed": 0}], "findings": null}', '--- /dev/null
+++ b/notes/cut.md
@@ -0,0 +1 @@
+Cut off.
', '177f8b62ca290f769b2a03e37dd023e189a19f7bc459e09bf0a7caa8a79a8b9e', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:05.3891+00', '2027-01-07 09:00:05.3891+00', 'applying', 0, 'owner', '2027-01-01 03:05:43.450927+00', '', '', false, '\x7b2268656164223a22222c226272616e6368223a22222c22636865636b6f7574223a22222c22737461746573223a5b22225d2c226d6f646573223a5b305d2c226e65775f64697273223a5b226e6f746573225d2c2273616c74223a222d4142434445464748494a227d', 0, 0, false, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);


INSERT INTO aerie.river_migration VALUES ('main', 1, '2027-01-01 03:05:42.872022+00');
INSERT INTO aerie.river_migration VALUES ('main', 2, '2027-01-01 03:05:42.874752+00');
INSERT INTO aerie.river_migration VALUES ('main', 3, '2027-01-01 03:05:42.881415+00');
INSERT INTO aerie.river_migration VALUES ('main', 4, '2027-01-01 03:05:42.882786+00');
INSERT INTO aerie.river_migration VALUES ('main', 5, '2027-01-01 03:05:42.885952+00');
INSERT INTO aerie.river_migration VALUES ('main', 6, '2027-01-01 03:05:42.892053+00');
INSERT INTO aerie.river_migration VALUES ('main', 7, '2027-01-01 03:05:42.89435+00');
INSERT INTO aerie.river_migration VALUES ('main', 8, '2027-01-01 03:05:42.898364+00');


INSERT INTO aerie.river_queue VALUES ('corrections', '2027-01-01 03:05:43.121375+00', '{}', NULL, '2027-01-01 03:05:43.121375+00');
INSERT INTO aerie.river_queue VALUES ('eagle', '2027-01-01 03:05:43.124445+00', '{}', NULL, '2027-01-01 03:05:43.124445+00');
INSERT INTO aerie.river_queue VALUES ('cron', '2027-01-01 03:05:43.124791+00', '{}', NULL, '2027-01-01 03:05:43.124791+00');
INSERT INTO aerie.river_queue VALUES ('outcomes', '2027-01-01 03:05:43.124904+00', '{}', NULL, '2027-01-01 03:05:43.124904+00');
INSERT INTO aerie.river_queue VALUES ('chat', '2027-01-01 03:05:43.125002+00', '{}', NULL, '2027-01-01 03:05:43.125002+00');


INSERT INTO aerie.schema_seen VALUES (true, 1, '
## activity_daily

Table. Active work time from ActivityWatch, by local day and project.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| bucket_day | date | no |  |  |
| project | text | no |  |  |
| seconds | double precision | no |  |  |

Indexes:

- CREATE UNIQUE INDEX activity_daily_pkey ON public.activity_daily USING btree (bucket_day, project)

Constraints:

- PRIMARY KEY (bucket_day, project)

## corrections_by_week

View. How many corrections each ISO week had, by reason.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| iso_year | integer | yes |  |  |
| week_number | integer | yes |  |  |
| reason_tag | text | yes |  |  |
| corrections | bigint | yes |  |  |

Query:

- SELECT (EXTRACT(isoyear FROM corrections_log.date))::integer AS iso_year, (EXTRACT(week FROM corrections_log.date))::integer AS week_number, corrections_log.reason_tag, count(*) AS corrections FROM public.corrections_log GROUP BY ((EXTRACT(isoyear FROM corrections_log.date))::integer), ((EXTRACT(week FROM corrections_log.date))::integer), corrections_log.reason_tag;

## corrections_log

Table. Each time the owner overruled a plan or a proposal.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| id | bigint | no | identity |  |
| date | date | no |  |  |
| week_number | integer | no |  | The ISO week of date. Group by the ISO year too. |
| source | text | yes |  |  |
| original_plan | text | yes |  |  |
| correction | text | yes |  |  |
| deferred_gids | text\[] | yes |  |  |
| reason_tag | text | yes |  |  |
| created_at | timestamp with time zone | no | now() |  |

Indexes:

- CREATE UNIQUE INDEX corrections_log_pkey ON public.corrections_log USING btree (id)

Constraints:

- PRIMARY KEY (id)

## executor_runs

Table. Code changes that were handed to a coding agent.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| id | bigint | no | identity |  |
| state | text | no | ''queued''::text | queued, running, testing, awaiting_approval or blocked, and finally complete or abandoned. |
| repository | text | yes |  |  |
| task | text | yes |  |  |
| task_gid | text | yes |  |  |
| prompt_version | text | yes |  |  |
| log_path | text | yes |  |  |
| patch_path | text | yes |  |  |
| branch | text | yes |  |  |
| error | text | yes |  |  |
| created_at | timestamp with time zone | no | now() |  |
| updated_at | timestamp with time zone | no | now() |  |

Indexes:

- CREATE UNIQUE INDEX executor_runs_pkey ON public.executor_runs USING btree (id)

Constraints:

- PRIMARY KEY (id)

## stories

Table. The mirror of the comments and history of Asana''s tasks.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| gid | text | no |  |  |
| task_gid | text | no |  |  |
| type | text | yes |  |  |
| resource_subtype | text | yes |  |  |
| text | text | yes |  |  |
| created_by | text | yes |  |  |
| created_at | timestamp with time zone | yes |  |  |

Indexes:

- CREATE INDEX stories_task_gid_idx ON public.stories USING btree (task_gid)
- CREATE UNIQUE INDEX stories_pkey ON public.stories USING btree (gid)

Constraints:

- PRIMARY KEY (gid)

## stuck_runs

View. Runs that have not changed for an hour, and are neither over nor waiting for a yes.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| id | bigint | yes |  |  |
| state | text | yes |  |  |
| updated_at | timestamp with time zone | yes |  |  |
| idle | interval | yes |  |  |

Query:

- SELECT executor_runs.id, executor_runs.state, executor_runs.updated_at, (now() - executor_runs.updated_at) AS idle FROM public.executor_runs WHERE ((executor_runs.state \<> ALL (ARRAY\[''complete''::text, ''abandoned''::text, ''awaiting_approval''::text])) AND (executor_runs.updated_at \< (now() - ''01:00:00''::interval)));

## sync_state

Table. How far each source has been read, and how fresh it is.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| source | text | no |  |  |
| watermark | timestamp with time zone | yes |  | The next sync asks for what changed since then. |
| listed_at | timestamp with time zone | yes |  | The last full listing. |
| synced_at | timestamp with time zone | yes |  | The last sync that succeeded. |
| error | text | yes |  |  |

Indexes:

- CREATE UNIQUE INDEX sync_state_pkey ON public.sync_state USING btree (source)

Constraints:

- PRIMARY KEY (source)

## task_annotations

Table. The owner''s notes on tasks, which no sync touches.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| task_gid | text | no |  |  |
| note | text | yes |  |  |
| snoozed_until | date | yes |  |  |
| created_at | timestamp with time zone | no | now() |  |

Indexes:

- CREATE UNIQUE INDEX task_annotations_pkey ON public.task_annotations USING btree (task_gid)

Constraints:

- PRIMARY KEY (task_gid)

## task_edges

Table. Which task waits for which. Either end may be a task that the mirror does not hold.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| task_gid | text | no |  |  |
| depends_on_gid | text | no |  |  |

Indexes:

- CREATE UNIQUE INDEX task_edges_pkey ON public.task_edges USING btree (task_gid, depends_on_gid)

Constraints:

- PRIMARY KEY (task_gid, depends_on_gid)

## tasks

Table. The mirror of Asana''s tasks. A sync overwrites it, so keep notes in task_annotations.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| gid | text | no |  |  |
| name | text | no |  |  |
| notes | text | yes |  |  |
| completed | boolean | no | false |  |
| completed_at | timestamp with time zone | yes |  |  |
| start_on | date | yes |  |  |
| due_on | date | yes |  |  |
| due_at | timestamp with time zone | yes |  |  |
| assignee | text | yes |  |  |
| parent_gid | text | yes |  |  |
| projects | text\[] | yes |  |  |
| sections | text\[] | yes |  |  |
| tags | text\[] | yes |  |  |
| permalink_url | text | yes |  |  |
| created_at | timestamp with time zone | yes |  |  |
| modified_at | timestamp with time zone | yes |  |  |
| removed_at | timestamp with time zone | yes |  | When a full listing first lacked the task: it was deleted, moved or reassigned. |

Indexes:

- CREATE UNIQUE INDEX tasks_pkey ON public.tasks USING btree (gid)

Constraints:

- PRIMARY KEY (gid)
');


INSERT INTO public.corrections_log OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-04', 1, 'proposal', '#5 a change', 'rejected', '{}', 'rejected', '2027-01-01 03:05:43.363053+00');


SELECT pg_catalog.setval('aerie.added_rows_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.chat_inbox_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.chat_outbox_id_seq', 16, true);


SELECT pg_catalog.setval('aerie.chat_posts_id_seq', 16, true);


SELECT pg_catalog.setval('aerie.cron_runs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.follow_ups_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.handoffs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.journal_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_outbox_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_summaries_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_turns_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.migrations_id_seq', 18, true);


SELECT pg_catalog.setval('aerie.model_usage_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.moves_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.proposals_id_seq', 10, true);


SELECT pg_catalog.setval('aerie.reminders_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.river_job_id_seq', 28, true);


SELECT pg_catalog.setval('aerie.river_notification_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.run_logs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.turns_id_seq', 1, false);


SELECT pg_catalog.setval('public.corrections_log_id_seq', 1, true);


SELECT pg_catalog.setval('public.executor_runs_id_seq', 1, false);


ALTER TABLE ONLY aerie.added_rows
    ADD CONSTRAINT added_rows_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.agent_jobs
    ADD CONSTRAINT agent_jobs_pkey PRIMARY KEY (store);


ALTER TABLE ONLY aerie.ailments
    ADD CONSTRAINT ailments_pkey PRIMARY KEY (name);


ALTER TABLE ONLY aerie.approved_files
    ADD CONSTRAINT approved_files_pkey PRIMARY KEY (file);


ALTER TABLE ONLY aerie.chat_cursors
    ADD CONSTRAINT chat_cursors_pkey PRIMARY KEY (transport, name);


ALTER TABLE ONLY aerie.chat_inbox
    ADD CONSTRAINT chat_inbox_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.chat_inbox
    ADD CONSTRAINT chat_inbox_transport_key_key UNIQUE (transport, key);


ALTER TABLE ONLY aerie.chat_outbox
    ADD CONSTRAINT chat_outbox_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.chat_outbox
    ADD CONSTRAINT chat_outbox_transport_key_key UNIQUE (transport, key);


ALTER TABLE ONLY aerie.chat_posts
    ADD CONSTRAINT chat_posts_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY aerie.cron_jobs
    ADD CONSTRAINT cron_jobs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.cron_runs
    ADD CONSTRAINT cron_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY aerie.folders
    ADD CONSTRAINT folders_pkey PRIMARY KEY (name);


ALTER TABLE ONLY aerie.follow_ups
    ADD CONSTRAINT follow_ups_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.handoffs
    ADD CONSTRAINT handoffs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.logins
    ADD CONSTRAINT logins_pkey PRIMARY KEY (role);


ALTER TABLE ONLY aerie.memory_outbox
    ADD CONSTRAINT memory_outbox_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.memory_summaries
    ADD CONSTRAINT memory_summaries_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.memory_turns
    ADD CONSTRAINT memory_turns_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.memory_users
    ADD CONSTRAINT memory_users_pkey PRIMARY KEY (user_id, backend);


ALTER TABLE ONLY aerie.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.model_usage
    ADD CONSTRAINT model_usage_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.moves
    ADD CONSTRAINT moves_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.page_logins
    ADD CONSTRAINT page_logins_pkey PRIMARY KEY (login);


ALTER TABLE ONLY aerie.policy_seen
    ADD CONSTRAINT policy_seen_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY aerie.proposal_bodies
    ADD CONSTRAINT proposal_bodies_pkey PRIMARY KEY (proposal_id);


ALTER TABLE ONLY aerie.proposal_files
    ADD CONSTRAINT proposal_files_pkey PRIMARY KEY (file, proposal_id);


ALTER TABLE ONLY aerie.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.reminders
    ADD CONSTRAINT reminders_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


ALTER TABLE ONLY aerie.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


ALTER TABLE ONLY aerie.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


ALTER TABLE ONLY aerie.run_logs
    ADD CONSTRAINT run_logs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.run_parcels
    ADD CONSTRAINT run_parcels_pkey PRIMARY KEY (run_id);


ALTER TABLE ONLY aerie.runs
    ADD CONSTRAINT runs_key_key UNIQUE (key);


ALTER TABLE ONLY aerie.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.schema_seen
    ADD CONSTRAINT schema_seen_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY aerie.sql_attempts
    ADD CONSTRAINT sql_attempts_pkey PRIMARY KEY (proposal_id);


ALTER TABLE ONLY aerie.told
    ADD CONSTRAINT told_pkey PRIMARY KEY (proposal_id, audience);


ALTER TABLE ONLY aerie.turns
    ADD CONSTRAINT turns_key_key UNIQUE (key);


ALTER TABLE ONLY aerie.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (conversation);


ALTER TABLE ONLY public.activity_daily
    ADD CONSTRAINT activity_daily_pkey PRIMARY KEY (bucket_day, project);


ALTER TABLE ONLY public.corrections_log
    ADD CONSTRAINT corrections_log_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.executor_runs
    ADD CONSTRAINT executor_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.stories
    ADD CONSTRAINT stories_pkey PRIMARY KEY (gid);


ALTER TABLE ONLY public.sync_state
    ADD CONSTRAINT sync_state_pkey PRIMARY KEY (source);


ALTER TABLE ONLY public.task_annotations
    ADD CONSTRAINT task_annotations_pkey PRIMARY KEY (task_gid);


ALTER TABLE ONLY public.task_edges
    ADD CONSTRAINT task_edges_pkey PRIMARY KEY (task_gid, depends_on_gid);


ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (gid);


CREATE INDEX chat_inbox_unhandled ON aerie.chat_inbox USING btree (transport, id) WHERE (event IS NOT NULL);


CREATE INDEX chat_outbox_cards ON aerie.chat_outbox USING btree (card_of) WHERE (card_of <> 0);


CREATE INDEX chat_outbox_pulled ON aerie.chat_outbox USING btree (pulled_at) WHERE (pulled_at IS NOT NULL);


CREATE INDEX chat_outbox_queued ON aerie.chat_outbox USING btree (transport, id) WHERE (state = 'queued'::text);


CREATE INDEX chat_outbox_told_in ON aerie.chat_outbox USING btree (told_in) WHERE (told_in <> 0);


CREATE INDEX chat_outbox_unrung ON aerie.chat_outbox USING btree (transport) WHERE unrung;


CREATE INDEX chat_outbox_waiting ON aerie.chat_outbox USING btree (transport) WHERE waiting;


CREATE INDEX chat_posts_buttons ON aerie.chat_posts USING btree (transport) WHERE (buttons = 'answer'::text);


CREATE INDEX chat_posts_long ON aerie.chat_posts USING btree (outbox_id) WHERE ((octet_length(text) > 2000) OR (file IS NOT NULL));


CREATE INDEX chat_posts_message ON aerie.chat_posts USING btree (transport, message_id);


CREATE INDEX chat_posts_outbox ON aerie.chat_posts USING btree (outbox_id);


CREATE INDEX chat_posts_position ON aerie.chat_posts USING btree (transport, "position");


CREATE INDEX cron_runs_job ON aerie.cron_runs USING btree (job, id);


CREATE UNIQUE INDEX cron_runs_once ON aerie.cron_runs USING btree (job, due) WHERE (NOT manual);


CREATE INDEX cron_runs_open ON aerie.cron_runs USING btree (job) WHERE (state = ANY (ARRAY['queued'::text, 'running'::text]));


CREATE INDEX events_proposal ON aerie.events USING btree (proposal_id, seq);


CREATE INDEX journal_user ON aerie.journal USING btree (user_id, id);


CREATE INDEX memory_summaries_words ON aerie.memory_summaries USING gin (to_tsvector('english'::regconfig, text));


CREATE INDEX memory_turns_conversation ON aerie.memory_turns USING btree (user_id, conversation, id);


CREATE INDEX model_usage_at ON aerie.model_usage USING btree (at);


CREATE INDEX proposal_bodies_outside ON aerie.proposal_bodies USING btree (outside_seq) WHERE (outside_seq IS NOT NULL);


CREATE INDEX proposal_files_proposal ON aerie.proposal_files USING btree (proposal_id);


CREATE INDEX proposals_by_decision ON aerie.proposals USING btree (decided_at);


CREATE UNIQUE INDEX proposals_open_digest ON aerie.proposals USING btree (digest) WHERE (state = ANY (ARRAY['pending'::text, 'applying'::text]));


CREATE INDEX proposals_restoring ON aerie.proposals USING btree (id) WHERE restoring;


CREATE INDEX proposals_retries ON aerie.proposals USING btree (retries) WHERE (retries <> 0);


CREATE INDEX proposals_state ON aerie.proposals USING btree (state, id);


CREATE INDEX proposals_takes_back ON aerie.proposals USING gin (takes_back) WHERE (takes_back <> '{}'::bigint[]);


CREATE INDEX proposals_undoes ON aerie.proposals USING btree (undoes) WHERE (undoes <> 0);


CREATE INDEX reminders_waiting ON aerie.reminders USING btree (due) WHERE (state = 'waiting'::text);


CREATE INDEX river_job_args_index ON aerie.river_job USING gin (args);


CREATE INDEX river_job_kind ON aerie.river_job USING btree (kind);


CREATE INDEX river_job_metadata_index ON aerie.river_job USING gin (metadata);


CREATE INDEX river_job_prioritized_fetching_index ON aerie.river_job USING btree (state, queue, priority, scheduled_at, id);


CREATE INDEX river_job_state_and_finalized_at_index ON aerie.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


CREATE UNIQUE INDEX river_job_unique_idx ON aerie.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND aerie.river_job_state_in_bitmask(unique_states, state));


CREATE INDEX river_notification_created_at_idx ON aerie.river_notification USING btree (created_at);


CREATE INDEX river_notification_topic_id_idx ON aerie.river_notification USING btree (topic, id);


CREATE INDEX runs_open ON aerie.runs USING btree (id) WHERE ((state = ANY (ARRAY['queued'::text, 'running'::text, 'testing'::text, 'awaiting_approval'::text])) OR returned OR (copied <> version));


CREATE INDEX turns_conversation ON aerie.turns USING btree (conversation, id);


CREATE INDEX stories_task_gid_idx ON public.stories USING btree (task_gid);


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON aerie.events FOR EACH STATEMENT EXECUTE FUNCTION aerie.refuse('aerie.events is append-only');


CREATE TRIGGER never_changes BEFORE UPDATE ON aerie.contents FOR EACH STATEMENT EXECUTE FUNCTION aerie.refuse('a proposal never changes');


CREATE TRIGGER never_changes BEFORE UPDATE OF payload ON aerie.proposal_bodies FOR EACH STATEMENT EXECUTE FUNCTION aerie.refuse('a proposal never changes');


CREATE TRIGGER never_changes BEFORE UPDATE OF kind, tier, title, reason, origin, card, diff, digest, lock_key, destructive, auto, needs_number ON aerie.proposals FOR EACH STATEMENT EXECUTE FUNCTION aerie.refuse('a proposal never changes');


ALTER TABLE ONLY aerie.chat_posts
    ADD CONSTRAINT chat_posts_outbox_id_fkey FOREIGN KEY (outbox_id) REFERENCES aerie.chat_outbox(id);


ALTER TABLE ONLY aerie.follow_ups
    ADD CONSTRAINT follow_ups_proposal_id_fkey FOREIGN KEY (proposal_id) REFERENCES aerie.proposals(id);


ALTER TABLE ONLY aerie.proposal_bodies
    ADD CONSTRAINT proposal_bodies_proposal_id_fkey FOREIGN KEY (proposal_id) REFERENCES aerie.proposals(id);


ALTER TABLE ONLY aerie.proposal_files
    ADD CONSTRAINT proposal_files_proposal_id_fkey FOREIGN KEY (proposal_id) REFERENCES aerie.proposals(id);


ALTER TABLE ONLY aerie.run_logs
    ADD CONSTRAINT run_logs_run_id_fkey FOREIGN KEY (run_id) REFERENCES aerie.runs(id);


ALTER TABLE ONLY aerie.run_parcels
    ADD CONSTRAINT run_parcels_run_id_fkey FOREIGN KEY (run_id) REFERENCES aerie.runs(id);


ALTER TABLE ONLY aerie.told
    ADD CONSTRAINT told_proposal_id_fkey FOREIGN KEY (proposal_id) REFERENCES aerie.proposals(id);


GRANT USAGE ON SCHEMA aerie_log TO stored_database_sql;
GRANT USAGE ON SCHEMA aerie_log TO stored_database_read;


GRANT USAGE ON SCHEMA public TO stored_database_read;


GRANT SELECT ON TABLE aerie_log.cron_runs TO stored_database_sql;
GRANT SELECT ON TABLE aerie_log.cron_runs TO stored_database_read;


GRANT SELECT ON TABLE aerie_log.model_usage TO stored_database_sql;
GRANT SELECT ON TABLE aerie_log.model_usage TO stored_database_read;


GRANT SELECT ON TABLE public.activity_daily TO stored_database_read;


GRANT SELECT ON TABLE public.corrections_log TO stored_database_read;


GRANT SELECT ON TABLE public.corrections_by_week TO stored_database_read;


GRANT SELECT ON TABLE public.executor_runs TO stored_database_read;


GRANT SELECT ON TABLE public.stories TO stored_database_read;


GRANT SELECT ON TABLE public.stuck_runs TO stored_database_read;


GRANT SELECT ON TABLE public.sync_state TO stored_database_read;


GRANT SELECT ON TABLE public.task_annotations TO stored_database_read;


GRANT SELECT ON TABLE public.task_edges TO stored_database_read;


GRANT SELECT ON TABLE public.tasks TO stored_database_read;


ALTER DEFAULT PRIVILEGES FOR ROLE stored_database_sql IN SCHEMA public GRANT SELECT ON TABLES  TO stored_database_read;


