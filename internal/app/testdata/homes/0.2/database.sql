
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


CREATE TABLE public.moods (
    word text
);


ALTER TABLE public.moods OWNER TO stored_database_sql;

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


INSERT INTO aerie.approved_files VALUES ('/stored-world/hermes/config.yaml', '\x63726f6e733a0a20202d207b69643a206d6f726e696e672c207363686564756c653a202233302039202a202a202a222c2070726f6d70743a202252756e3a206f733a70726f6d7074732f62726965662e6d64222c206368616e6e656c3a2022236461696c79227d0a', 0, '');
INSERT INTO aerie.approved_files VALUES ('/stored-world/os/migrations/20270104090003301-track-mood-café.sql', '\x435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b', 0, '');


INSERT INTO aerie.chat_cursors VALUES ('terminal', 'shown', 11);


INSERT INTO aerie.chat_inbox OVERRIDING SYSTEM VALUE VALUES (1, 'terminal', 'FMVW2WQRK3QZUMSEZ5QV46I3FY', NULL, NULL, '{}');
INSERT INTO aerie.chat_inbox OVERRIDING SYSTEM VALUE VALUES (2, 'terminal', 'QUY6WXJRYTMZMHMTG5Z3IUGBFI', NULL, NULL, '{}');


INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (13, 'terminal', 'eagle 1', 0, '', 'terminal', 'FMVW2WQRK3QZUMSEZ5QV46I3FY', 0, NULL, 'Aerie', 'sent', false, NULL, '2027-01-04 09:00:04.673753+00', '', false, true, true, '', '', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (1, 'terminal', 'card 1', 1, 'pending', '', '', 0, NULL, '#1 a change', 'sent', false, NULL, '2027-01-04 09:00:01.413515+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (2, 'terminal', 'outcome 1', 0, '', '', '', 1, NULL, '#1 a change', 'sent', false, NULL, '2027-01-04 09:00:01.517849+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (5, 'terminal', 'card 4', 4, 'pending', '', '', 0, NULL, '#4 a change', 'sent', false, NULL, '2027-01-04 09:00:01.626689+00', '', false, false, true, 'withdrawn', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (14, 'terminal', 'notice run 1', 0, '', '', '', 0, NULL, 'morning', 'sent', false, NULL, '2027-01-04 09:30:01.201383+00', '#daily', true, false, true, '', '', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (6, 'terminal', 'outcome 4', 0, '', '', '', 4, NULL, '#4 a change', 'sent', false, NULL, '2027-01-04 09:00:01.644322+00', '', false, false, true, 'withdrawn', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (7, 'terminal', 'card 5', 5, 'pending', '', '', 0, NULL, '#5 Track mood, café!', 'sent', false, NULL, '2027-01-04 09:00:02.662873+00', '', false, false, true, 'applied', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (8, 'terminal', 'outcome 5', 0, '', '', '', 5, NULL, '#5 Track mood, café!', 'sent', false, NULL, '2027-01-04 09:00:03.315881+00', '', false, true, true, '', 'agent', 0, NULL, false, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (9, 'terminal', 'card 7', 7, 'pending', '', '', 0, NULL, '#7 a change', 'sent', true, NULL, '2027-01-04 09:00:03.439998+00', '', false, false, true, 'pending', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (10, 'terminal', 'card 8', 8, 'pending', '', '', 0, NULL, '#8 Track mood, café!', 'sent', true, NULL, '2027-01-04 09:00:04.174794+00', '', false, false, true, 'pending', 'agent', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (11, 'terminal', 'card 9', 9, 'pending', '', '', 0, NULL, '#9 a fix', 'sent', false, NULL, '2027-01-04 09:00:04.413297+00', '', false, false, true, 'applied', 'executor', 0, NULL, true, false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (12, 'terminal', 'outcome 9', 0, '', '', '', 9, NULL, '#9 a fix', 'sent', false, NULL, '2027-01-04 09:00:04.575441+00', '', false, true, true, '', 'executor', 0, NULL, false, false);


INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (1, 1, 'terminal', 'c30d6829-d5f5-46f8-936e-58f8445d818e', '**#1 a change** · free
From agent.
Tier by the rule `os:prompts/**`.
`/stored-world/os/prompts/brief.md` +1 −0
```diff
--- a/prompts/brief.md
+++ b/prompts/brief.md
@@ -7,3 +7,4 @@
 seven
 eight
 nine
+Mention the café.
```
👍 or `ok` applies it · `try 1` previews the brief · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 1, false, 0, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (7, 9, 'terminal', 'f902c6d0-39e8-49c1-b374-d94c8d6bc3ba', '**#7 a change** · free
From agent.
Tier by the rule `hermes:SOUL.md`.
`/stored-world/hermes/SOUL.md` +1 −1
```diff
--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1 @@
-Be brief.
+Be kind.
```
👍 or `ok` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 7, false, 6, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (2, 2, 'terminal', '853c3402-dcbb-4f20-9f55-cdcc811f6f5e', '✅ #1 applied, approved by owner, and committed as `3806c5ca36e6`. `undo 1` takes it back.', '', NULL, 'sent', '', 'terminal', 2, false, 1, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (3, 5, 'terminal', '3f28d20e-073f-4cde-add1-8cab76f89135', '**#4 a change** · approval
From agent.
Tier because: no rule names os:sync.js.
`/stored-world/os/sync.js` +0 −1 (deleted)
```diff
--- a/sync.js
+++ /dev/null
@@ -1 +0,0 @@
-sync()
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 3, false, 2, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (4, 6, 'terminal', 'a630d795-a9de-4ed6-a400-053a5bfbb8b2', '#4 withdrawn by owner.', '', NULL, 'sent', '', 'terminal', 4, false, 3, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (8, 10, 'terminal', '481a48a3-52df-411e-b664-de5096819a33', '**#8 Track mood, café!** · approval
From agent: for the review
Tier because: SQL always needs approval.
The script:
```sql
ALTER TABLE moods ADD COLUMN score int;
```
Its down script, which undo proposes:
```sql
ALTER TABLE moods DROP COLUMN score;
```
The schema, before and after:
```diff
--- a/schema.sql
+++ b/schema.sql
@@ -60,7 +60,8 @@
     CACHE 1
 );
 CREATE TABLE public.moods (
-    word text
+    word text,
+    score integer
 );
 CREATE TABLE public.stories (
     gid text NOT NULL,
```
Rehearsed on a copy with its rows, where it took 1 ms:
```text
No row is changed or lost.
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 8, false, 7, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (5, 7, 'terminal', '93c59406-146b-460b-a91d-f4205d8851bc', '**#5 Track mood, café!** · approval
From agent: for the review
Tier because: SQL always needs approval.
The script:
```sql
CREATE TABLE moods (word text); INSERT INTO moods VALUES (''calm'');
```
Its down script, which undo proposes:
```sql
DROP TABLE moods;
```
The schema, before and after:
```diff
--- a/schema.sql
+++ b/schema.sql
@@ -59,6 +59,9 @@
     NO MAXVALUE
     CACHE 1
 );
+CREATE TABLE public.moods (
+    word text
+);
 CREATE TABLE public.stories (
     gid text NOT NULL,
     task_gid text NOT NULL,
```
Rehearsed on a copy with its rows, where it took 1 ms:
```text
No row is changed or lost.
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 5, false, 4, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (6, 8, 'terminal', 'a452538e-f0b0-4713-acdb-47f67836d2ee', '✅ #5 applied, approved by owner. `undo 5` takes it back.
```text
The script goes to os:migrations/20270104090003301-track-mood-café.sql
```', '', NULL, 'sent', '', 'terminal', 6, false, 5, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (10, 12, 'terminal', '37c1c2a0-0793-4424-8a28-fa05e2192df0', '✅ #9 applied, approved by owner, and committed as `c8b5bc16332a`. `undo 9` takes it back.', '', NULL, 'sent', '', 'terminal', 10, false, 9, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (11, 13, 'terminal', '9eec7099-4b98-4070-993c-e53863d8e37f', 'Eagle:
> The owner keeps bees.', '', NULL, 'sent', '', 'terminal', 11, false, 10, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (9, 11, 'terminal', '06e23943-6dd8-4e15-af57-1095f87b8142', '**#9 a fix** · approval
From executor: This is what run 1 made in app.
Tier because: it changes the code of /stored-world/app, on the branch main.
Note: Aerie ran no tests, since the repository has no test command in aerie.yaml
```diff
diff --git a/a.txt b/a.txt
index 30a44a5..f3ecdaa 100644
--- a/a.txt
+++ b/a.txt
@@ -7,3 +7,4 @@ six
 seven
 eight
 nine
+fixed
```
The worker''s last words:
```text
# Fix a bug

You are working in a copy of a repository. Fix the bug that the task describes.

1. Read the project''s own instructions, and the code around the bug.
2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.
3. Make the smallest change that removes the cause, not only the symptom.
4. Run the project''s tests. Never weaken or delete a test to make it pass.

Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or
deployment settings; if the fix needs one of those, stop and say so.

If you need a decision from the owner, change nothing, and end with one question.
You will be run again with the answer.

Otherwise, end with the cause, the change and how you checked it, in five lines at most.

# The task

a fix
DO: echo fixed >> a.txt; echo the fix is in
the fix is in
```
`go` lands it · `no, <reason>` rejects it · `continue 1 <what more>` has the run go on', '', NULL, 'sent', '', 'terminal', 9, false, 8, false, '', '', NULL);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (12, 14, 'terminal', 'e9449c77-b18b-463a-b314-3c2ea2502e52', 'morning, Mon 4 Jan 09:30
> The owner keeps bees.
>
> This is the first run since #1 changed its prompt. `undo 1` takes that back.', '', NULL, 'sent', '', 'terminal', 12, false, 11, false, '', '', NULL);


INSERT INTO aerie.contents VALUES ('2377167927dceb3e03c014bf37fca755976209f99b0d01a39d35ce3d6164d0a2', '\x2223204669782061206275675c6e5c6e596f752061726520776f726b696e6720696e206120636f7079206f662061207265706f7369746f72792e204669782074686520627567207468617420746865207461736b206465736372696265732e5c6e5c6e312e2052656164207468652070726f6a6563742773206f776e20696e737472756374696f6e732c20616e642074686520636f64652061726f756e6420746865206275672e5c6e322e20526570726f647563652069742077697468206120746573742074686174206661696c732e20496620796f752063616e6e6f742c2073746f7020616e64207265706f7274207768617420796f752074726965642e5c6e332e204d616b652074686520736d616c6c657374206368616e676520746861742072656d6f766573207468652063617573652c206e6f74206f6e6c79207468652073796d70746f6d2e5c6e342e2052756e207468652070726f6a65637427732074657374732e204e65766572207765616b656e206f722064656c6574652061207465737420746f206d616b6520697420706173732e5c6e5c6e5374617920696e73696465207468697320666f6c6465722e20446f206e6f7420707573682c20616464206120646570656e64656e63792c206f7220746f7563682063726564656e7469616c732c204349206f725c6e6465706c6f796d656e742073657474696e67733b2069662074686520666978206e65656473206f6e65206f662074686f73652c2073746f7020616e642073617920736f2e5c6e5c6e496620796f75206e6565642061206465636973696f6e2066726f6d20746865206f776e65722c206368616e6765206e6f7468696e672c20616e6420656e642077697468206f6e65207175657374696f6e2e5c6e596f752077696c6c2062652072756e20616761696e20776974682074686520616e737765722e5c6e5c6e4f74686572776973652c20656e642077697468207468652063617573652c20746865206368616e676520616e6420686f7720796f7520636865636b65642069742c20696e2066697665206c696e6573206174206d6f73742e5c6e5c6e2320546865207461736b5c6e5c6e61206669785c6e444f3a206563686f206669786564203e3e20612e7478743b206563686f207468652066697820697320696e5c6e7468652066697820697320696e22');


INSERT INTO aerie.cron_jobs VALUES ('morning', '30 9 * * * UTC', '2027-01-04 09:30:00+00', false);


INSERT INTO aerie.cron_runs OVERRIDING SYSTEM VALUE VALUES (1, 'morning', '2027-01-04 09:30:00+00', false, 'delivered', false, '', 'The owner keeps bees.

This is the first run since #1 changed its prompt. `undo 1` takes that back.', '2027-01-04 09:30:01.000275+00', '2027-01-04 09:30:01.004746+00', '2027-01-04 09:30:01.197841+00', '', 2128, 7);


INSERT INTO aerie.events VALUES (1, '2027-01-04 09:00:01.375378+00', 'proposed', 1, 'agent', 'a change', '37075b2ec81337f54cf7218c332e58ed46ced21c962c28ae66c04100abb9aa3c', '', '2a991d13898a1151cfda1ebb4b1a095ceb4e5626c931514ce3cb1bd3e72c7c6d');
INSERT INTO aerie.events VALUES (2, '2027-01-04 09:00:01.423334+00', 'approved', 1, 'owner', 'a change', '37075b2ec81337f54cf7218c332e58ed46ced21c962c28ae66c04100abb9aa3c', '2a991d13898a1151cfda1ebb4b1a095ceb4e5626c931514ce3cb1bd3e72c7c6d', 'd82a36c9ef40869adea2771e83093f6ac3fc3918d1b266b809cafa5b372155f3');
INSERT INTO aerie.events VALUES (3, '2027-01-04 09:00:01.464787+00', 'applied', 1, 'owner', 'a change (commit 3806c5ca36e6147e5e8f4aa20f148d2eb5c593bf)', '37075b2ec81337f54cf7218c332e58ed46ced21c962c28ae66c04100abb9aa3c', 'd82a36c9ef40869adea2771e83093f6ac3fc3918d1b266b809cafa5b372155f3', 'e61448f217f2da17e10914296eb006755676cfb833375ba2ed1d9b559a7f73d2');
INSERT INTO aerie.events VALUES (4, '2027-01-04 09:00:01.511595+00', 'proposed', 2, 'agent', 'a change', '224697afceb01272f51535d4e9982d714200ed8f74515be05293ad22942f11ef', 'e61448f217f2da17e10914296eb006755676cfb833375ba2ed1d9b559a7f73d2', 'bb090221f95d9b5171b6a905a5c02757aa237312d4ed3c43e595dd8ccebdfdae');
INSERT INTO aerie.events VALUES (5, '2027-01-04 09:00:01.526902+00', 'rejected', 2, 'owner', 'a change: too loud', '224697afceb01272f51535d4e9982d714200ed8f74515be05293ad22942f11ef', 'bb090221f95d9b5171b6a905a5c02757aa237312d4ed3c43e595dd8ccebdfdae', 'ec030415a6a69981aa0428c2049f067736fb498b6d375276af5308fb5b14e01b');
INSERT INTO aerie.events VALUES (6, '2027-01-04 09:00:01.545124+00', 'refused', 3, 'agent', 'a change: os:wiki/page.md is denied by policy; leave it as it is', '', 'ec030415a6a69981aa0428c2049f067736fb498b6d375276af5308fb5b14e01b', '667114956dd4d4da04f72f7cfa7adc64c71613194de52c48d3d940e1ebed25a2');
INSERT INTO aerie.events VALUES (7, '2027-01-04 09:00:01.588497+00', 'proposed', 4, 'agent', 'a change', '639ef1748892934fe45323a17704854c1e639bf3dad47b1129b78ef08c4f85ee', '667114956dd4d4da04f72f7cfa7adc64c71613194de52c48d3d940e1ebed25a2', '55523592d3c79046125a7e5119523b1fe89dda23a6364d3d03d181eb1059f770');
INSERT INTO aerie.events VALUES (8, '2027-01-04 09:00:01.624111+00', 'withdrawn', 4, 'owner', 'a change', '639ef1748892934fe45323a17704854c1e639bf3dad47b1129b78ef08c4f85ee', '55523592d3c79046125a7e5119523b1fe89dda23a6364d3d03d181eb1059f770', 'ec6c3c1d26431240991d39ad153b1052103040ce44d81da27b7b88b8e7ba602f');
INSERT INTO aerie.events VALUES (9, '2027-01-04 09:00:02.649186+00', 'proposed', 5, 'agent', 'Track mood, café!', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', 'ec6c3c1d26431240991d39ad153b1052103040ce44d81da27b7b88b8e7ba602f', 'f9ea7b52db96dcebf732a82520aaefd9f1c15dc9caa059893334f936db315fb7');
INSERT INTO aerie.events VALUES (10, '2027-01-04 09:00:03.251387+00', 'approved', 5, 'owner', 'Track mood, café!', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', 'f9ea7b52db96dcebf732a82520aaefd9f1c15dc9caa059893334f936db315fb7', 'd42248d9898ccae8246539758f1f3233f722d07399fb1a62b9f0463f42e514cc');
INSERT INTO aerie.events VALUES (11, '2027-01-04 09:00:03.302007+00', 'applied', 5, 'owner', 'Track mood, café!', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', 'd42248d9898ccae8246539758f1f3233f722d07399fb1a62b9f0463f42e514cc', '69530824013f0fe1d29c6882e7c2baf29143fa01c011d9e4bef72077386fdad6');
INSERT INTO aerie.events VALUES (12, '2027-01-04 09:00:03.324661+00', 'proposed', 6, 'aerie', 'Track mood, café!', '08aad831d8e59be7111ae4a5f03e49244ae4bc0bfe4e16b7d899a57d234d2e1d', '69530824013f0fe1d29c6882e7c2baf29143fa01c011d9e4bef72077386fdad6', '6c67da5740acc15fd9ea1d42b25a66469414496427e583e03ecd3803d5e7493f');
INSERT INTO aerie.events VALUES (13, '2027-01-04 09:00:03.351397+00', 'approved', 6, 'owner', 'Track mood, café!', '08aad831d8e59be7111ae4a5f03e49244ae4bc0bfe4e16b7d899a57d234d2e1d', '6c67da5740acc15fd9ea1d42b25a66469414496427e583e03ecd3803d5e7493f', '3301a078ff4f32b32e923836b5462a5437b670595723680340ce2e416f90cb55');
INSERT INTO aerie.events VALUES (14, '2027-01-04 09:00:03.415997+00', 'applied', 6, 'owner', 'Track mood, café! (commit 2c774f756028663dd4e5b0520fbd504e8ca60dc0)', '08aad831d8e59be7111ae4a5f03e49244ae4bc0bfe4e16b7d899a57d234d2e1d', '3301a078ff4f32b32e923836b5462a5437b670595723680340ce2e416f90cb55', 'ebfc2be297eb1f91f1924ef26d8a7edef69b3ce7f4d122007af43a9c81e66ff2');
INSERT INTO aerie.events VALUES (15, '2027-01-04 09:00:03.431719+00', 'proposed', 7, 'agent', 'a change', '34d55b2035e11a2cd7d14dc150f1b3e938a2a0ead420a7cc99b9d4faeef0e733', 'ebfc2be297eb1f91f1924ef26d8a7edef69b3ce7f4d122007af43a9c81e66ff2', 'f0b7645374772ea88051f84b0a274117405e987b72f8fe19e2c3ddd25bb9f39e');
INSERT INTO aerie.events VALUES (16, '2027-01-04 09:00:04.166797+00', 'proposed', 8, 'agent', 'Track mood, café!', '16a7080d0c32feeb29ec8ef72f9e4954a47d1369b1bf59f8c6129ad31c640196', 'f0b7645374772ea88051f84b0a274117405e987b72f8fe19e2c3ddd25bb9f39e', 'd1837d8a6c509a8e0e06c1038ef3d57ff4aa0853a42f4a93f980b7e520f078bf');
INSERT INTO aerie.events VALUES (17, '2027-01-04 09:00:04.409007+00', 'proposed', 9, 'executor', 'a fix', '812f2c7ed3c4f2e58e7f444b2b636f7ee84bbb8ec3e9613f833f09790077d6a4', 'd1837d8a6c509a8e0e06c1038ef3d57ff4aa0853a42f4a93f980b7e520f078bf', 'c2419a744c62ad28be5c7ed70c6c649e9461a4d22f3089d4a318619444f152cb');
INSERT INTO aerie.events VALUES (18, '2027-01-04 09:00:04.492172+00', 'approved', 9, 'owner', 'a fix', '812f2c7ed3c4f2e58e7f444b2b636f7ee84bbb8ec3e9613f833f09790077d6a4', 'c2419a744c62ad28be5c7ed70c6c649e9461a4d22f3089d4a318619444f152cb', '11c768d9aa1b6c112cbf18ba106be71833648de3ef3ddf254b3079943f343bf9');
INSERT INTO aerie.events VALUES (19, '2027-01-04 09:00:04.561753+00', 'applied', 9, 'owner', 'a fix (commit c8b5bc16332a91ec3bdcb5dd36a80fb233501983)', '812f2c7ed3c4f2e58e7f444b2b636f7ee84bbb8ec3e9613f833f09790077d6a4', '11c768d9aa1b6c112cbf18ba106be71833648de3ef3ddf254b3079943f343bf9', '465b8c9afb757a3fc8f9a3c8dc07547a9a48ce540c6e56f5c1a1e5c3c11512e4');


INSERT INTO aerie.folders VALUES ('home', '/stored-world/home');
INSERT INTO aerie.folders VALUES ('root os', '/stored-world/os');
INSERT INTO aerie.folders VALUES ('root hermes', '/stored-world/hermes');
INSERT INTO aerie.folders VALUES ('repository app', '/stored-world/app');
INSERT INTO aerie.folders VALUES ('repository os', '/stored-world/os');


INSERT INTO aerie.memory_summaries OVERRIDING SYSTEM VALUE VALUES (1, 'owner', 'The owner keeps bees.', true, '2027-01-04 09:00:04.674002+00');


INSERT INTO aerie.memory_users VALUES ('owner', 'local');


INSERT INTO aerie.migrations VALUES (1, 0, true, '2027-01-01 01:23:39.805249');
INSERT INTO aerie.migrations VALUES (2, 1, true, '2027-01-01 01:23:39.822475');
INSERT INTO aerie.migrations VALUES (3, 2, true, '2027-01-01 01:23:39.846096');
INSERT INTO aerie.migrations VALUES (4, 3, true, '2027-01-01 01:23:39.856266');
INSERT INTO aerie.migrations VALUES (5, 4, true, '2027-01-01 01:23:39.863204');
INSERT INTO aerie.migrations VALUES (6, 5, true, '2027-01-01 01:23:39.8673');
INSERT INTO aerie.migrations VALUES (7, 6, true, '2027-01-01 01:23:39.873886');
INSERT INTO aerie.migrations VALUES (8, 7, true, '2027-01-01 01:23:39.887148');
INSERT INTO aerie.migrations VALUES (9, 8, true, '2027-01-01 01:23:39.890053');
INSERT INTO aerie.migrations VALUES (10, 9, true, '2027-01-01 01:23:39.89812');
INSERT INTO aerie.migrations VALUES (11, 10, true, '2027-01-01 01:23:39.909678');
INSERT INTO aerie.migrations VALUES (12, 11, true, '2027-01-01 01:23:39.911261');
INSERT INTO aerie.migrations VALUES (13, 12, true, '2027-01-01 01:23:39.919813');
INSERT INTO aerie.migrations VALUES (14, 13, true, '2027-01-01 01:23:39.92059');
INSERT INTO aerie.migrations VALUES (15, 14, true, '2027-01-01 01:23:39.924498');
INSERT INTO aerie.migrations VALUES (16, 15, true, '2027-01-01 01:23:39.924852');
INSERT INTO aerie.migrations VALUES (17, 16, true, '2027-01-01 01:23:39.929565');
INSERT INTO aerie.migrations VALUES (18, 17, true, '2027-01-01 01:23:39.93297');


INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-04 09:00:04.608162+00', 'conversation', 1847, 7, false);
INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-04 09:30:01.137847+00', 'brief', 2128, 7, false);
INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-04 10:01:01.260698+00', 'memory-summary', 274, 7, false);
INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-04 10:01:01.329111+00', 'memory-consolidate', 329, 7, false);


INSERT INTO aerie.policy_seen VALUES (true, '\x7b22686f6d65223a222f73746f7265642d776f726c642f686f6d65222c226f776e223a5b222f73746f7265642d776f726c642f686f6d652f61657269652e79616d6c222c222f73746f7265642d776f726c642f686f6d652f6f776e65722e746f6b656e222c222f73746f7265642d776f726c642f686f6d652f6167656e742e746f6b656e222c222f73746f7265642d776f726c642f686f6d652f706f7374677265732f70617373776f7264222c222f73746f7265642d776f726c642f686f6d652f64617461626173652e75726c225d2c22726f6f7473223a5b7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d5d2c2272756c6573223a5b7b22726f6f74223a226f73222c22676c6f62223a2270726f6d7074732f2a2a222c2274696572223a2266726565227d2c7b22726f6f74223a226f73222c22676c6f62223a226175746f2f2a2a222c2274696572223a2266726565222c226175746f223a747275657d2c7b22726f6f74223a226f73222c22676c6f62223a2277696b692f2a2a222c2274696572223a2264656e79227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22534f554c2e6d64222c2274696572223a2266726565227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22636f6e6669672e79616d6c222c2274696572223a22617070726f76616c227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a222e656e76222c2274696572223a2264656e79222c2268696464656e223a747275657d5d2c226f6265796564223a5b222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c225d2c227363686564756c6564223a747275652c22616c6961736573223a7b7d7d');


INSERT INTO aerie.proposal_bodies VALUES (1, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a70726f6d7074732f62726965662e6d64222c2266696c65223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e4d656e74696f6e2074686520636166c3a92e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c22617070656e64223a224d656e74696f6e2074686520636166c3a92e5c6e227d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c22636f6e74656e74223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e4d656e74696f6e2074686520636166c3a92e5c6e227d2c226d6f6465223a3432307d5d7d', NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (2, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a534f554c2e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e4265206c6f75642e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c22617070656e64223a224265206c6f75642e5c6e227d5d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (4, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a73796e632e6a73222c2266696c65223a222f73746f7265642d776f726c642f6f732f73796e632e6a73222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2273796e6328295c6e227d2c226166746572223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f73796e632e6a73222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a2273796e6328295c6e227d7d5d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (5, '\x7b2273716c223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b222c22646f776e223a2244524f50205441424c45206d6f6f64733b222c226c696e6573223a222d2d2d20612f736368656d612e73716c5c6e2b2b2b20622f736368656d612e73716c5c6e2b435245415445205441424c45207075626c69632e6d6f6f647320285c6e2b20202020776f726420746578745c6e2b293b5c6e222c2265666665637473223a6e756c6c2c227374727563747572655f6f6e6c79223a66616c73652c226f626a65637473223a5b22697420616464732074686520636f6c756d6e206d6f6f64732e776f726420746578742066222c2269742061646473207468652072656c6174696f6e206d6f6f6473206f66206b696e642072225d7d', '\x7b226b696e64223a2273716c222c2273716c223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b222c22646f776e223a2244524f50205441424c45206d6f6f64733b227d', '\x7b226b696e64223a2273716c222c2273716c223a2244524f50205441424c45206d6f6f64733b222c22646f776e223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b227d', NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (6, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a6d6967726174696f6e732f32303237303130343039303030333330312d747261636b2d6d6f6f642d636166c3a92e73716c222c2266696c65223a222f73746f7265642d776f726c642f6f732f6d6967726174696f6e732f32303237303130343039303030333330312d747261636b2d6d6f6f642d636166c3a92e73716c222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f6d6967726174696f6e732f32303237303130343039303030333330312d747261636b2d6d6f6f642d636166c3a92e73716c222c22636f6e74656e74223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f6d6967726174696f6e732f32303237303130343039303030333330312d747261636b2d6d6f6f642d636166c3a92e73716c222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b227d7d5d7d', NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (7, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a534f554c2e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a224265206b696e642e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226f6c64223a226272696566222c226e6577223a226b696e64227d5d7d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (8, '\x7b2273716c223a22414c544552205441424c45206d6f6f64732041444420434f4c554d4e2073636f726520696e743b222c22646f776e223a22414c544552205441424c45206d6f6f64732044524f5020434f4c554d4e2073636f72653b222c226c696e6573223a222d2d2d20612f736368656d612e73716c5c6e2b2b2b20622f736368656d612e73716c5c6e2d20202020776f726420746578745c6e2b20202020776f726420746578742c5c6e2b2020202073636f726520696e74656765725c6e222c2265666665637473223a6e756c6c2c227374727563747572655f6f6e6c79223a66616c73652c226f626a65637473223a5b22697420616464732074686520636f6c756d6e206d6f6f64732e73636f726520696e74656765722066225d7d', '\x7b226b696e64223a2273716c222c2273716c223a22414c544552205441424c45206d6f6f64732041444420434f4c554d4e2073636f726520696e743b222c22646f776e223a22414c544552205441424c45206d6f6f64732044524f5020434f4c554d4e2073636f72653b227d', NULL, NULL, NULL, NULL);
INSERT INTO aerie.proposal_bodies VALUES (9, '\x7b2272756e223a312c22646972223a222f73746f7265642d776f726c642f617070222c2262617365223a2266613261346132336639343031343935316431393663306130343731666637333732633932343830222c22726573756c74223a2237363264656265313038356133366163316637666136333735356237613933313439616538333362222c22746573746564223a22222c2273756d6d617279223a00323337373136373932376463656233653033633031346266333766636137353539373632303966393962306430316133396433356365336436313634643061322c2272656d6f7465223a226f726967696e222c22646966666572656e636573223a5b7b2250617468223a22612e747874222c224f6c64426c6f62223a2233306134346135633764363761663462313665356334383433313831366163323464353437343165222c224e6577426c6f62223a2266336563646161356330346235373666653635366239353636383335396430386530373163373139222c224f6c644d6f6465223a22313030363434222c224e65774d6f6465223a22313030363434227d5d2c226272616e6368223a226d61696e222c2266696c6573223a6e756c6c7d', '\x7b226b696e64223a226c616e64222c226c616e64696e67223a7b2272756e223a312c22646972223a222f73746f7265642d776f726c642f617070222c2262617365223a2266613261346132336639343031343935316431393663306130343731666637333732633932343830222c22726573756c74223a2237363264656265313038356133366163316637666136333735356237613933313439616538333362222c22746573746564223a22222c2273756d6d617279223a00323337373136373932376463656233653033633031346266333766636137353539373632303966393962306430316133396433356365336436313634643061322c2272656d6f7465223a226f726967696e227d7d', '\x7b226b696e64223a226c616e64222c226c616e64696e67223a7b22646972223a222f73746f7265642d776f726c642f617070222c2262617365223a2263386235626331363333326139316563336264636235646433366138306662323333353031393833222c22726573756c74223a2266613261346132336639343031343935316431393663306130343731666637333732633932343830227d7d', NULL, NULL, NULL);


INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/prompts/brief.md', 1);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/SOUL.md', 2);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/wiki/page.md', 3);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/sync.js', 4);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/migrations/20270104090003301-track-mood-café.sql', 6);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/SOUL.md', 7);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/app/a.txt', 9);


INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (1, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule os:prompts/**", "paths": [{"file": "/stored-world/os/prompts/brief.md", "name": "os:prompts/brief.md", "added": 1, "action": "modify", "removed": 0}], "findings": null}', '--- a/prompts/brief.md
+++ b/prompts/brief.md
@@ -7,3 +7,4 @@
 seven
 eight
 nine
+Mention the café.
', '37075b2ec81337f54cf7218c332e58ed46ced21c962c28ae66c04100abb9aa3c', '/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.375378+00', '2027-01-07 09:00:01.375378+00', 'applied', 0, 'owner', '2027-01-04 09:00:01.423334+00', '3806c5ca36e6147e5e8f4aa20f148d2eb5c593bf', '', false, '\x7b2268656164223a2237306436376532633733646465663663393164613335393631396132383764316135656130353634222c226272616e6368223a22726566732f68656164732f6d61696e222c22636865636b6f7574223a227265663a20726566732f68656164732f6d61696e5c6e222c22737461746573223a5b22225d2c226d6f646573223a5b3432305d2c226e65775f64697273223a6e756c6c2c2273616c74223a222d324955365a4d3750354c227d', 0, 0, true, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (2, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule hermes:SOUL.md", "paths": [{"file": "/stored-world/hermes/SOUL.md", "name": "hermes:SOUL.md", "added": 1, "action": "modify", "removed": 0}], "findings": null}', '--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1,2 @@
 Be brief.
+Be loud.
', '224697afceb01272f51535d4e9982d714200ed8f74515be05293ad22942f11ef', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.511595+00', '2027-01-07 09:00:01.511595+00', 'rejected', 0, 'owner', '2027-01-04 09:00:01.526902+00', '', 'too loud', false, NULL, 0, 0, false, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (3, 'files', 'deny', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "policy", "paths": [{"file": "/stored-world/os/wiki/page.md", "name": "os:wiki/page.md", "added": 0, "removed": 0}], "findings": [{"check": "policy", "level": "error", "message": "os:wiki/page.md is denied by policy; leave it as it is"}]}', '', '', '', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.545124+00', '2027-01-07 09:00:01.545124+00', 'refused', 0, '', NULL, '', 'os:wiki/page.md is denied by policy; leave it as it is', false, NULL, 0, 0, false, '', false, '', 0, '{}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (4, 'files', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "no rule names os:sync.js", "paths": [{"file": "/stored-world/os/sync.js", "name": "os:sync.js", "added": 0, "action": "delete", "removed": 1}], "findings": null}', '--- a/sync.js
+++ /dev/null
@@ -1 +0,0 @@
-sync()
', '639ef1748892934fe45323a17704854c1e639bf3dad47b1129b78ef08c4f85ee', '/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.588497+00', '2027-01-07 09:00:01.588497+00', 'withdrawn', 0, 'owner', '2027-01-04 09:00:01.624111+00', '', '', false, NULL, 0, 0, false, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (9, 'land', 'approval', 'a fix', 'This is what run 1 made in app.', '{"actor": {"id": "executor"}}', '{"rule": "it changes the code of /stored-world/app, on the branch main", "paths": null, "findings": [{"check": "tests", "level": "note", "message": "Aerie ran no tests, since the repository has no test command in aerie.yaml"}], "sections": [{"body": "# Fix a bug\n\nYou are working in a copy of a repository. Fix the bug that the task describes.\n\n1. Read the project''s own instructions, and the code around the bug.\n2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.\n3. Make the smallest change that removes the cause, not only the symptom.\n4. Run the project''s tests. Never weaken or delete a test to make it pass.\n\nStay inside this folder. Do not push, add a dependency, or touch credentials, CI or\ndeployment settings; if the fix needs one of those, stop and say so.\n\nIf you need a decision from the owner, change nothing, and end with one question.\nYou will be run again with the answer.\n\nOtherwise, end with the cause, the change and how you checked it, in five lines at most.\n\n# The task\n\na fix\nDO: echo fixed >> a.txt; echo the fix is in\nthe fix is in", "title": "The worker''s last words"}]}', 'diff --git a/a.txt b/a.txt
index 30a44a5..f3ecdaa 100644
--- a/a.txt
+++ b/a.txt
@@ -7,3 +7,4 @@ six
 seven
 eight
 nine
+fixed
', '812f2c7ed3c4f2e58e7f444b2b636f7ee84bbb8ec3e9613f833f09790077d6a4', '/stored-world/app', false, false, false, 0, 0, 0, '2027-01-04 09:00:04.409007+00', '2027-01-07 09:00:04.409007+00', 'applied', 0, 'owner', '2027-01-04 09:00:04.492172+00', 'c8b5bc16332a91ec3bdcb5dd36a80fb233501983', '', false, '\x7b2268656164223a2266613261346132336639343031343935316431393663306130343731666637333732633932343830222c226272616e6368223a22726566732f68656164732f6d61696e222c22636865636b6f7574223a227265663a20726566732f68656164732f6d61696e5c6e222c22737461746573223a6e756c6c2c226d6f646573223a6e756c6c2c226e65775f64697273223a6e756c6c2c2273616c74223a222d53354e47545359355043222c2274726565223a2236663435313464623962343863356636306438663933656131396364663939346264393336373835222c22646966666572656e636573223a5b7b2250617468223a22612e747874222c224f6c64426c6f62223a2233306134346135633764363761663462313665356334383433313831366163323464353437343165222c224e6577426c6f62223a2266336563646161356330346235373666653635366239353636383335396430386530373163373139222c224f6c644d6f6465223a22313030363434222c224e65774d6f6465223a22313030363434227d5d7d', 0, 0, true, 'person', false, '', 0, '{"run": 1}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (5, 'sql', 'approval', 'Track mood, café!', 'for the review', '{"actor": {"id": "agent"}}', '{"rule": "SQL always needs approval", "paths": null, "findings": null, "sections": [{"body": "CREATE TABLE moods (word text); INSERT INTO moods VALUES (''calm'');", "title": "The script", "format": "sql"}, {"body": "DROP TABLE moods;", "title": "Its down script, which undo proposes", "format": "sql"}, {"body": "No row is changed or lost.\n", "title": "Rehearsed on a copy with its rows, where it took 1 ms"}]}', '--- a/schema.sql
+++ b/schema.sql
@@ -59,6 +59,9 @@
     NO MAXVALUE
     CACHE 1
 );
+CREATE TABLE public.moods (
+    word text
+);
 CREATE TABLE public.stories (
     gid text NOT NULL,
     task_gid text NOT NULL,
', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', 'sql', false, false, false, 0, 0, 0, '2027-01-04 09:00:02.649186+00', '2027-01-07 09:00:02.649186+00', 'applied', 0, 'owner', '2027-01-04 09:00:03.251387+00', '', 'The script goes to os:migrations/20270104090003301-track-mood-café.sql', false, '\x7b22696e6465786573223a5b7b226e616d65223a227075626c69632e7461736b5f65646765735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e636f7272656374696f6e735f6c6f675f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e6578656375746f725f72756e735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e61637469766974795f6461696c795f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e7461736b735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e73746f726965735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e73746f726965735f7461736b5f6769645f696478222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e73796e635f73746174655f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e7461736b5f616e6e6f746174696f6e735f706b6579222c2276616c6964223a747275657d5d7d', 0, 0, true, 'person', false, '', 0, '{"diff_title": "The schema, before and after"}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (6, 'files', 'approval', 'Track mood, café!', 'The script of proposal 5', '{"actor": {"id": "aerie"}}', '{"rule": "no rule names os:migrations/20270104090003301-track-mood-café.sql", "paths": [{"file": "/stored-world/os/migrations/20270104090003301-track-mood-café.sql", "name": "os:migrations/20270104090003301-track-mood-café.sql", "added": 1, "action": "create", "removed": 0}], "quiet": true, "findings": null}', '--- /dev/null
+++ b/migrations/20270104090003301-track-mood-café.sql
@@ -0,0 +1 @@
+CREATE TABLE moods (word text); INSERT INTO moods VALUES (''calm'');
\ No newline at end of file
', '08aad831d8e59be7111ae4a5f03e49244ae4bc0bfe4e16b7d899a57d234d2e1d', '/stored-world/os', false, true, false, 0, 0, 0, '2027-01-04 09:00:03.324661+00', '2027-01-07 09:00:03.324661+00', 'applied', 0, 'owner', '2027-01-04 09:00:03.351397+00', '2c774f756028663dd4e5b0520fbd504e8ca60dc0', '', false, '\x7b2268656164223a2233383036633563613336653631343765356538663461613230663134386432656235633539336266222c226272616e6368223a22726566732f68656164732f6d61696e222c22636865636b6f7574223a227265663a20726566732f68656164732f6d61696e5c6e222c22737461746573223a5b22225d2c226d6f646573223a5b305d2c226e65775f64697273223a5b226d6967726174696f6e73225d2c2273616c74223a222d4355335949535a48564d227d', 0, 5, true, 'person', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (7, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule hermes:SOUL.md", "paths": [{"file": "/stored-world/hermes/SOUL.md", "name": "hermes:SOUL.md", "added": 1, "action": "modify", "removed": 1}], "findings": null}', '--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1 @@
-Be brief.
+Be kind.
', '34d55b2035e11a2cd7d14dc150f1b3e938a2a0ead420a7cc99b9d4faeef0e733', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.431719+00', '2027-01-07 09:00:03.431719+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 0, false, '', false, '', 0, '{"commits": true}', '{}', 0, 0);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (8, 'sql', 'approval', 'Track mood, café!', 'for the review', '{"actor": {"id": "agent"}}', '{"rule": "SQL always needs approval", "paths": null, "findings": null, "sections": [{"body": "ALTER TABLE moods ADD COLUMN score int;", "title": "The script", "format": "sql"}, {"body": "ALTER TABLE moods DROP COLUMN score;", "title": "Its down script, which undo proposes", "format": "sql"}, {"body": "No row is changed or lost.\n", "title": "Rehearsed on a copy with its rows, where it took 1 ms"}]}', '--- a/schema.sql
+++ b/schema.sql
@@ -60,7 +60,8 @@
     CACHE 1
 );
 CREATE TABLE public.moods (
-    word text
+    word text,
+    score integer
 );
 CREATE TABLE public.stories (
     gid text NOT NULL,
', '16a7080d0c32feeb29ec8ef72f9e4954a47d1369b1bf59f8c6129ad31c640196', 'sql', false, false, false, 0, 0, 0, '2027-01-04 09:00:04.166797+00', '2027-01-07 09:00:04.166797+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 0, false, '', false, '', 0, '{"diff_title": "The schema, before and after"}', '{}', 0, 0);


INSERT INTO aerie.river_migration VALUES ('main', 1, '2027-01-01 01:23:39.936834+00');
INSERT INTO aerie.river_migration VALUES ('main', 2, '2027-01-01 01:23:39.941898+00');
INSERT INTO aerie.river_migration VALUES ('main', 3, '2027-01-01 01:23:39.949688+00');
INSERT INTO aerie.river_migration VALUES ('main', 4, '2027-01-01 01:23:39.950649+00');
INSERT INTO aerie.river_migration VALUES ('main', 5, '2027-01-01 01:23:39.95388+00');
INSERT INTO aerie.river_migration VALUES ('main', 6, '2027-01-01 01:23:39.966044+00');
INSERT INTO aerie.river_migration VALUES ('main', 7, '2027-01-01 01:23:39.967581+00');
INSERT INTO aerie.river_migration VALUES ('main', 8, '2027-01-01 01:23:39.974116+00');


INSERT INTO aerie.river_queue VALUES ('cron', '2027-01-01 01:23:45.559753+00', '{}', NULL, '2027-01-01 01:23:45.559753+00');
INSERT INTO aerie.river_queue VALUES ('outcomes', '2027-01-01 01:23:45.560987+00', '{}', NULL, '2027-01-01 01:23:45.560987+00');
INSERT INTO aerie.river_queue VALUES ('chat', '2027-01-01 01:23:45.561139+00', '{}', NULL, '2027-01-01 01:23:45.561139+00');
INSERT INTO aerie.river_queue VALUES ('corrections', '2027-01-01 01:23:45.561268+00', '{}', NULL, '2027-01-01 01:23:45.561268+00');
INSERT INTO aerie.river_queue VALUES ('eagle', '2027-01-01 01:23:45.562254+00', '{}', NULL, '2027-01-01 01:23:45.562254+00');
INSERT INTO aerie.river_queue VALUES ('run_in_checkout', '2027-01-01 01:23:45.564028+00', '{}', NULL, '2027-01-01 01:23:45.564028+00');
INSERT INTO aerie.river_queue VALUES ('run_a172cedcae47474b', '2027-01-01 01:23:45.573202+00', '{}', NULL, '2027-01-01 01:23:45.573202+00');
INSERT INTO aerie.river_queue VALUES ('run_840a8dcfeae95966', '2027-01-01 01:23:45.620729+00', '{}', NULL, '2027-01-01 01:23:45.620729+00');


INSERT INTO aerie.runs VALUES (1, '1', 'W23J75GLKHWZNQLKJEPLPBGPF7 0', 'app', 'a fix
DO: echo fixed >> a.txt; echo the fix is in', '', '{"actor": {"id": "owner"}}', true, true, false, '# Fix a bug

You are working in a copy of a repository. Fix the bug that the task describes.

1. Read the project''s own instructions, and the code around the bug.
2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.
3. Make the smallest change that removes the cause, not only the symptom.
4. Run the project''s tests. Never weaken or delete a test to make it pass.

Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or
deployment settings; if the fix needs one of those, stop and say so.

If you need a decision from the owner, change nothing, and end with one question.
You will be run again with the answer.

Otherwise, end with the cause, the change and how you checked it, in five lines at most.
', '{}', '2027-01-04 09:00:04.174177+00', '2027-01-04 09:00:04.559623+00', 'complete', 24, '', 'laptop', 0, false, false, '', 'fa2a4a23f94014951d196c0a0471ff7372c92480', '762debe1085a36ac1f7fa63755b7a93149ae833b', '# Fix a bug

You are working in a copy of a repository. Fix the bug that the task describes.

1. Read the project''s own instructions, and the code around the bug.
2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.
3. Make the smallest change that removes the cause, not only the symptom.
4. Run the project''s tests. Never weaken or delete a test to make it pass.

Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or
deployment settings; if the fix needs one of those, stop and say so.

If you need a decision from the owner, change nothing, and end with one question.
You will be run again with the answer.

Otherwise, end with the cause, the change and how you checked it, in five lines at most.

# The task

a fix
DO: echo fixed >> a.txt; echo the fix is in
the fix is in', '', '', '/stored-world/home/runs/1.patch', '', 9, 4, 4, '', '', '', '');


INSERT INTO aerie.schema_seen VALUES (true, 2, '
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

## moods

Table.

| Column | Type | Null | Default | Comment |
|---|---|---|---|---|
| word | text | yes |  |  |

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


INSERT INTO aerie.sql_attempts VALUES (5, '867', 22127, '2027-01-01 01:23:47.570519+00');


INSERT INTO aerie.turns OVERRIDING SYSTEM VALUE VALUES (1, 'reply 1 talk', 'terminal terminal', '{"for": "owner", "chat": "terminal", "actor": {"id": "eagle"}, "thread": "terminal", "message": "FMVW2WQRK3QZUMSEZ5QV46I3FY"}', 'I keep bees.', 'answered', '\x5b7b22726f6c65223a22617373697374616e74222c2274657874223a22546865206f776e6572206b6565707320626565732e227d5d', 'The owner keeps bees.', '', '2027-01-04 09:00:04.589643+00');


INSERT INTO public.corrections_log OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-04', 1, 'proposal', '#2 a change', 'too loud', '{}', 'rejected', '2027-01-01 01:23:45.867068+00');


INSERT INTO public.executor_runs VALUES (1, 'complete', 'app', 'a fix
DO: echo fixed >> a.txt; echo the fix is in', NULL, '46e520a7b683', '/stored-world/home/runs/1.log', '/stored-world/home/runs/1.patch', NULL, NULL, '2027-01-01 01:23:48.480157+00', '2027-01-04 09:00:04.559623+00');


INSERT INTO public.moods VALUES ('calm');


SELECT pg_catalog.setval('aerie.added_rows_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.chat_inbox_id_seq', 2, true);


SELECT pg_catalog.setval('aerie.chat_outbox_id_seq', 14, true);


SELECT pg_catalog.setval('aerie.chat_posts_id_seq', 12, true);


SELECT pg_catalog.setval('aerie.cron_runs_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.follow_ups_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.handoffs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.journal_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_outbox_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_summaries_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.memory_turns_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.migrations_id_seq', 18, true);


SELECT pg_catalog.setval('aerie.model_usage_id_seq', 4, true);


SELECT pg_catalog.setval('aerie.moves_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.proposals_id_seq', 9, true);


SELECT pg_catalog.setval('aerie.reminders_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.river_job_id_seq', 30, true);


SELECT pg_catalog.setval('aerie.river_notification_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.run_logs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.turns_id_seq', 1, true);


SELECT pg_catalog.setval('public.corrections_log_id_seq', 1, true);


SELECT pg_catalog.setval('public.executor_runs_id_seq', 1, true);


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


GRANT SELECT ON TABLE public.moods TO stored_database_read;


GRANT SELECT ON TABLE public.stories TO stored_database_read;


GRANT SELECT ON TABLE public.stuck_runs TO stored_database_read;


GRANT SELECT ON TABLE public.sync_state TO stored_database_read;


GRANT SELECT ON TABLE public.task_annotations TO stored_database_read;


GRANT SELECT ON TABLE public.task_edges TO stored_database_read;


GRANT SELECT ON TABLE public.tasks TO stored_database_read;


ALTER DEFAULT PRIVILEGES FOR ROLE stored_database_sql IN SCHEMA public GRANT SELECT ON TABLES  TO stored_database_read;


