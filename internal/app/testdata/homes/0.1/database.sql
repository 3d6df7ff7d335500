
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

-- *not* creating schema, since initdb creates it


ALTER SCHEMA public OWNER TO stored_database_sql;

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
    meant bigint[]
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

CREATE TABLE aerie.follow_ups (
    id bigint NOT NULL,
    proposal_id bigint NOT NULL,
    request bytea NOT NULL,
    same_yes boolean NOT NULL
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
    undo bytea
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
INSERT INTO aerie.approved_files VALUES ('/stored-world/os/migrations/20270104090003075-track-mood-café.sql', '\x435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b', 0, '');


INSERT INTO aerie.chat_cursors VALUES ('terminal', 'shown', 14);


INSERT INTO aerie.chat_inbox OVERRIDING SYSTEM VALUE VALUES (1, 'terminal', NULL, NULL, NULL);
INSERT INTO aerie.chat_inbox OVERRIDING SYSTEM VALUE VALUES (2, 'terminal', NULL, NULL, NULL);


INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (1, 'terminal', 'card 1', 1, 'pending', '', '', 0, NULL, '#1 a change', 'sent', false, NULL, '2027-01-04 09:00:01.490684+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (2, 'terminal', 'outcome 1', 0, '', '', '', 1, NULL, '#1 a change', 'sent', false, NULL, '2027-01-04 09:00:01.537977+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (3, 'terminal', 'card 2', 2, 'pending', '', '', 0, NULL, '#2 a change', 'sent', false, NULL, '2027-01-04 09:00:01.546397+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (4, 'terminal', 'outcome 2', 0, '', '', '', 2, NULL, '#2 a change', 'sent', false, NULL, '2027-01-04 09:00:01.559971+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (5, 'terminal', 'card 4', 4, 'pending', '', '', 0, NULL, '#4 a change', 'sent', false, NULL, '2027-01-04 09:00:01.591205+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (6, 'terminal', 'outcome 4', 0, '', '', '', 4, NULL, '#4 a change', 'sent', false, NULL, '2027-01-04 09:00:01.602674+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (7, 'terminal', 'card 5', 5, 'pending', '', '', 0, NULL, '#5 Track mood, café!', 'sent', false, NULL, '2027-01-04 09:00:02.562822+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (8, 'terminal', 'outcome 5', 0, '', '', '', 5, NULL, '#5 Track mood, café!', 'sent', false, NULL, '2027-01-04 09:00:03.082823+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (9, 'terminal', 'card 6', 6, 'applied', '', '', 5, NULL, '#6 Track mood, café!', 'sent', false, NULL, '2027-01-04 09:00:03.120861+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (10, 'terminal', 'card 7', 7, 'pending', '', '', 0, NULL, '#7 a change', 'sent', true, NULL, '2027-01-04 09:00:03.128424+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (11, 'terminal', 'card 8', 8, 'pending', '', '', 0, NULL, '#8 Track mood, café!', 'sent', true, NULL, '2027-01-04 09:00:03.677979+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (12, 'terminal', 'card 9', 9, 'pending', '', '', 0, NULL, '#9 a fix', 'sent', false, NULL, '2027-01-04 09:00:03.755844+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (13, 'terminal', 'outcome 9', 0, '', '', '', 9, NULL, '#9 a fix', 'sent', false, NULL, '2027-01-04 09:00:03.810286+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (14, 'terminal', 'eagle 1', 0, '', 'terminal', '6VQZHEBQFH3G5Q3AXFXZS22W4L', 0, NULL, 'Aerie', 'sent', false, NULL, '2027-01-04 09:00:03.839623+00', '', false);
INSERT INTO aerie.chat_outbox OVERRIDING SYSTEM VALUE VALUES (15, 'terminal', 'notice run 1', 0, '', '', '', 0, NULL, 'morning', 'sent', false, NULL, '2027-01-04 09:30:01.078952+00', '#daily', true);


INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (11, 11, 'terminal', '68182aea-7c3a-42ab-b4c3-e2988f68b2a2', '**#8 Track mood, café!** · approval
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
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 11, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (1, 1, 'terminal', '40072033-1878-4134-9f4b-97d183944bd4', '**#1 a change** · free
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
👍 or `ok` applies it · `try 1` previews the brief · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 1, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (8, 8, 'terminal', '22e76778-92da-4e71-84db-232e10ccf0bf', '✅ #5 applied, approved by owner. `undo 5` takes it back.', '', NULL, 'sent', '', 'terminal', 8, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (2, 2, 'terminal', 'f2d8ec03-9f91-45e6-bc1d-7db00a47cefe', '✅ #1 applied, approved by owner, and committed as `8eca0f64f0c9`. `undo 1` takes it back.', '', NULL, 'sent', '', 'terminal', 2, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (3, 3, 'terminal', 'b458da4d-105c-48ae-b67e-3c71a4ab52fb', '**#2 a change** · free
From agent.
Tier by the rule `hermes:SOUL.md`.
`/stored-world/hermes/SOUL.md` +1 −0
```diff
--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1,2 @@
 Be brief.
+Be loud.
```
👍 or `ok` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 3, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (4, 4, 'terminal', 'd78ff0ec-66f6-4749-b6b9-79f07a21bd2a', '#2 rejected by owner: too loud', '', NULL, 'sent', '', 'terminal', 4, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (9, 9, 'terminal', 'ac2ec58c-37f1-45ea-a4c1-a1ace64907f0', '**#6 Track mood, café!** · approval
From aerie: The script of proposal 5
Tier because: no rule names os:migrations/20270104090003075-track-mood-café.sql. It follows from #5.
`/stored-world/os/migrations/20270104090003075-track-mood-café.sql` +1 −0 (new)
```diff
--- /dev/null
+++ b/migrations/20270104090003075-track-mood-café.sql
@@ -0,0 +1 @@
+CREATE TABLE moods (word text); INSERT INTO moods VALUES (''calm'');
\ No newline at end of file
```
✅ #6 applied, approved by owner, and committed as `4f83096e9c9f`. `undo 6` takes it back.', '', NULL, 'sent', '', 'terminal', 9, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (5, 5, 'terminal', '9e5f4d8d-bf40-44d5-a173-a26d88436194', '**#4 a change** · approval
From agent.
Tier because: no rule names os:sync.js.
`/stored-world/os/sync.js` +0 −1 (deleted)
```diff
--- a/sync.js
+++ /dev/null
@@ -1 +0,0 @@
-sync()
```
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 5, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (6, 6, 'terminal', '9f6a4fcb-b817-4f07-abc4-01cba9403ecf', '#4 withdrawn by owner.', '', NULL, 'sent', '', 'terminal', 6, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (7, 7, 'terminal', '230d4d89-c9e1-46b1-afd6-615f5f078dd0', '**#5 Track mood, café!** · approval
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
`go` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 7, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (10, 10, 'terminal', 'c780a1c3-a65a-418d-a6d0-334c61213c93', '**#7 a change** · free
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
👍 or `ok` applies it · `no, <reason>` rejects it', '', NULL, 'sent', '', 'terminal', 10, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (12, 12, 'terminal', '3bf22a24-6da6-4077-a0ba-9aac263499b7', '**#9 a fix** · approval
From executor: `run 1 in app. # Fix a bug You are working in a copy of a repository. Fix the bug that the task describes. 1. Read the project''s own instructions, and the code around the bug. 2. Reproduce it with a test that fails. If you cannot, stop and report what you tried. 3. Make the smallest change that removes the cause, not only the symptom. 4. Run the project''s tests. Never weaken or delete a test to make it pass. Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or deployment settings; if the fix needs one of those, stop and say so. End with the cause, the change and how you checked it, in five lines at most. # The task a fix DO: echo fixed >> a.txt; echo the fix is in the fix is in`
Tier because: it changes the code of /stored-world/app, on the branch main.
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
`go` lands it · `no, <reason>` rejects it · any other request here continues the run', '', NULL, 'sent', '', 'terminal', 12, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (13, 13, 'terminal', 'bb9c7403-077f-4554-bdab-65124f81a938', '✅ #9 applied, approved by owner, and committed as `b26c30af646c`. `undo 9` takes it back.', '', NULL, 'sent', '', 'terminal', 13, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (15, 15, 'terminal', '51b57346-2fd5-4c23-8562-0e0f0ba8c3d0', 'morning, Mon 4 Jan 09:30
> The owner keeps bees.
>
> This is the first run since #1 changed its prompt. `undo 1` takes that back.', '', NULL, 'sent', '', 'terminal', 15, false);
INSERT INTO aerie.chat_posts OVERRIDING SYSTEM VALUE VALUES (14, 14, 'terminal', 'b5d761d9-900b-4f7e-8b6d-50b2c3693423', 'Eagle:
> The owner keeps bees.', '', NULL, 'sent', '', 'terminal', 14, false);


INSERT INTO aerie.cron_jobs VALUES ('morning', '30 9 * * * UTC', '2027-01-04 09:30:00+00', false);


INSERT INTO aerie.cron_runs OVERRIDING SYSTEM VALUE VALUES (1, 'morning', '2027-01-04 09:30:00+00', false, 'delivered', false, '', 'The owner keeps bees.

This is the first run since #1 changed its prompt. `undo 1` takes that back.', '2027-01-04 09:30:01.000217+00', '2027-01-04 09:30:01.005917+00', '2027-01-04 09:30:01.078408+00');


INSERT INTO aerie.events VALUES (1, '2027-01-04 09:00:01.470937+00', 'proposed', 1, 'agent', 'a change', '4c391acae9a64b9daff14160fba35bbbe13b211b23fde61937eabb88fedc6196', '', 'c380abea9bf26f6ab53b3330d22aa4532d93b1ef08792d689b04f9d2db4d52af');
INSERT INTO aerie.events VALUES (2, '2027-01-04 09:00:01.497666+00', 'approved', 1, 'owner', 'a change', '4c391acae9a64b9daff14160fba35bbbe13b211b23fde61937eabb88fedc6196', 'c380abea9bf26f6ab53b3330d22aa4532d93b1ef08792d689b04f9d2db4d52af', 'e7bea4ed7cfda685ab7dfd44ca6c234be151ca81f2c31abb741d6f735153feaf');
INSERT INTO aerie.events VALUES (3, '2027-01-04 09:00:01.516512+00', 'applied', 1, 'owner', 'a change (commit 8eca0f64f0c92d7812ba7d5f0ebf199feafd3881)', '4c391acae9a64b9daff14160fba35bbbe13b211b23fde61937eabb88fedc6196', 'e7bea4ed7cfda685ab7dfd44ca6c234be151ca81f2c31abb741d6f735153feaf', '082a75f34120fc8e16f8c5d6430cbe9e1483dc54c81f0c18c1f7c62711062b16');
INSERT INTO aerie.events VALUES (4, '2027-01-04 09:00:01.531418+00', 'proposed', 2, 'agent', 'a change', '85331dc1c9838e57931d2110d61372d5fab933334014c289921eeb39157704aa', '082a75f34120fc8e16f8c5d6430cbe9e1483dc54c81f0c18c1f7c62711062b16', 'c3f3de7da7b0743e43d412a8cb7b62907392f8edaff22a5c4f06685ac30f9f5d');
INSERT INTO aerie.events VALUES (5, '2027-01-04 09:00:01.541586+00', 'rejected', 2, 'owner', 'a change: too loud', '85331dc1c9838e57931d2110d61372d5fab933334014c289921eeb39157704aa', 'c3f3de7da7b0743e43d412a8cb7b62907392f8edaff22a5c4f06685ac30f9f5d', '1acd51ddb696ba1848acbe96ba375a3183a65aa284185c3653989b738918852f');
INSERT INTO aerie.events VALUES (6, '2027-01-04 09:00:01.558645+00', 'refused', 3, 'agent', 'a change: os:wiki/page.md is denied by policy; leave it as it is', '', '1acd51ddb696ba1848acbe96ba375a3183a65aa284185c3653989b738918852f', '8bd6d67c699c5bdf913d5e3a01549ad21bc6136b76bad497416a4ac725f15253');
INSERT INTO aerie.events VALUES (7, '2027-01-04 09:00:01.575366+00', 'proposed', 4, 'agent', 'a change', '1a5e0a1a7107226df6ced8b46431a86c867cba12ddce4c270dfea2d162c4c6b1', '8bd6d67c699c5bdf913d5e3a01549ad21bc6136b76bad497416a4ac725f15253', 'fbbfe9d6ac5e0dc040115d528b38f01af7ad7f9dffe6ab106448b2936bb5ae9e');
INSERT INTO aerie.events VALUES (8, '2027-01-04 09:00:01.59001+00', 'withdrawn', 4, 'owner', 'a change', '1a5e0a1a7107226df6ced8b46431a86c867cba12ddce4c270dfea2d162c4c6b1', 'fbbfe9d6ac5e0dc040115d528b38f01af7ad7f9dffe6ab106448b2936bb5ae9e', '0335aeca030ba7310abce5b20982f9971ed87c75b4a69bdea3137bab31b79226');
INSERT INTO aerie.events VALUES (9, '2027-01-04 09:00:02.552363+00', 'proposed', 5, 'agent', 'Track mood, café!', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', '0335aeca030ba7310abce5b20982f9971ed87c75b4a69bdea3137bab31b79226', '4e7c6735364e7640141806dbf1f61f089bd7cbcc1cd8b26d4987cdb997ffc4aa');
INSERT INTO aerie.events VALUES (10, '2027-01-04 09:00:03.040212+00', 'approved', 5, 'owner', 'Track mood, café!', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', '4e7c6735364e7640141806dbf1f61f089bd7cbcc1cd8b26d4987cdb997ffc4aa', 'ac92f51ad1bc0c662e59451411bd878bb6c2e584d6cbc0b32beb21f2ad9f78d2');
INSERT INTO aerie.events VALUES (11, '2027-01-04 09:00:03.076084+00', 'applied', 5, 'owner', 'Track mood, café!', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', 'ac92f51ad1bc0c662e59451411bd878bb6c2e584d6cbc0b32beb21f2ad9f78d2', '00d1c8e7cb0788d128251c5e1acc6d02c175c87f2225b44bfa350bfd7b6b314a');
INSERT INTO aerie.events VALUES (12, '2027-01-04 09:00:03.094077+00', 'proposed', 6, 'aerie', 'Track mood, café!', '02b328cc1b0333a94173badf64275f2c127c23b417d896533f7b6f8f7070ee15', '00d1c8e7cb0788d128251c5e1acc6d02c175c87f2225b44bfa350bfd7b6b314a', 'e07f2c3ff9750fbe21536fc09fb8c4520ad5d9ea9a2b419954c355f5a0b54a26');
INSERT INTO aerie.events VALUES (13, '2027-01-04 09:00:03.103114+00', 'approved', 6, 'owner', 'Track mood, café!', '02b328cc1b0333a94173badf64275f2c127c23b417d896533f7b6f8f7070ee15', 'e07f2c3ff9750fbe21536fc09fb8c4520ad5d9ea9a2b419954c355f5a0b54a26', 'f383cdafdb2e2a34d6644ebfd3db8acc0d9e4f6f7cbcde31edf05533e5892dbe');
INSERT INTO aerie.events VALUES (14, '2027-01-04 09:00:03.115729+00', 'applied', 6, 'owner', 'Track mood, café! (commit 4f83096e9c9f64be9ea7d8edd50eceb35b9e2b90)', '02b328cc1b0333a94173badf64275f2c127c23b417d896533f7b6f8f7070ee15', 'f383cdafdb2e2a34d6644ebfd3db8acc0d9e4f6f7cbcde31edf05533e5892dbe', '33268bd800a3a6e22762f738329120bd31016bdfc81f23243793d74c1d262248');
INSERT INTO aerie.events VALUES (15, '2027-01-04 09:00:03.121705+00', 'proposed', 7, 'agent', 'a change', '806a6c1d230147ce35ff3e33877ff2e35d4c9d7b99f9b4aa1c6397f9d73abd13', '33268bd800a3a6e22762f738329120bd31016bdfc81f23243793d74c1d262248', '014d40c1bcf17cc9b6a6a7143c4531d72171f093d0c982660b38c141340e267e');
INSERT INTO aerie.events VALUES (16, '2027-01-04 09:00:03.672063+00', 'proposed', 8, 'agent', 'Track mood, café!', '16a7080d0c32feeb29ec8ef72f9e4954a47d1369b1bf59f8c6129ad31c640196', '014d40c1bcf17cc9b6a6a7143c4531d72171f093d0c982660b38c141340e267e', '7ef9ee7e5f814708105f092fb07f6948b545c1ae887f8e77423f77c29f119f1c');
INSERT INTO aerie.events VALUES (17, '2027-01-04 09:00:03.750192+00', 'proposed', 9, 'executor', 'a fix', 'd63d7b4980d44393c8ebfec0f0772a4105a1752eb97582717f5664bf294d98f0', '7ef9ee7e5f814708105f092fb07f6948b545c1ae887f8e77423f77c29f119f1c', '791dcad93d2c1d3ffdf97abe3e58480769ce77f8b1b9dd2e54bfd81a2f55ca1e');
INSERT INTO aerie.events VALUES (18, '2027-01-04 09:00:03.781839+00', 'approved', 9, 'owner', 'a fix', 'd63d7b4980d44393c8ebfec0f0772a4105a1752eb97582717f5664bf294d98f0', '791dcad93d2c1d3ffdf97abe3e58480769ce77f8b1b9dd2e54bfd81a2f55ca1e', 'c5588906a4b4440d55af2dbef0fa3d282177e281de9cc632c436a1f6f70106ba');
INSERT INTO aerie.events VALUES (19, '2027-01-04 09:00:03.80461+00', 'applied', 9, 'owner', 'a fix (commit b26c30af646cfb85cb566c640a9bf4089a64a505)', 'd63d7b4980d44393c8ebfec0f0772a4105a1752eb97582717f5664bf294d98f0', 'c5588906a4b4440d55af2dbef0fa3d282177e281de9cc632c436a1f6f70106ba', '5b0cf2a275844eadbb6ecca831d083087ca8082828a405c0e0c69e42d711b3f8');


INSERT INTO aerie.memory_summaries OVERRIDING SYSTEM VALUE VALUES (1, 'owner', 'The owner keeps bees.', true, '2027-01-04 09:00:03.839882+00');


INSERT INTO aerie.memory_users VALUES ('owner', 'local');


INSERT INTO aerie.migrations VALUES (1, 0, true, '2026-12-25 15:18:05.427947');
INSERT INTO aerie.migrations VALUES (2, 1, true, '2026-12-25 15:18:05.434811');
INSERT INTO aerie.migrations VALUES (3, 2, true, '2026-12-25 15:18:05.453339');
INSERT INTO aerie.migrations VALUES (4, 3, true, '2026-12-25 15:18:05.475349');
INSERT INTO aerie.migrations VALUES (5, 4, true, '2026-12-25 15:18:05.480512');
INSERT INTO aerie.migrations VALUES (6, 5, true, '2026-12-25 15:18:05.4876');
INSERT INTO aerie.migrations VALUES (7, 6, true, '2026-12-25 15:18:05.493749');
INSERT INTO aerie.migrations VALUES (8, 7, true, '2026-12-25 15:18:05.510342');
INSERT INTO aerie.migrations VALUES (9, 8, true, '2026-12-25 15:18:05.514102');


INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-04 09:00:03.833828+00', 'conversation', 1491, 7, false);
INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-04 09:30:01.064777+00', 'brief', 268, 7, false);
INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-04 10:01:01.242924+00', 'memory-summary', 274, 7, false);
INSERT INTO aerie.model_usage OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-04 10:01:01.254876+00', 'memory-consolidate', 329, 7, false);


INSERT INTO aerie.policy_seen VALUES (true, '\x7b22686f6d65223a222f73746f7265642d776f726c642f686f6d65222c226f776e223a5b222f73746f7265642d776f726c642f686f6d652f61657269652e79616d6c222c222f73746f7265642d776f726c642f686f6d652f6f776e65722e746f6b656e222c222f73746f7265642d776f726c642f686f6d652f6167656e742e746f6b656e222c222f73746f7265642d776f726c642f686f6d652f706f7374677265732f70617373776f7264222c222f73746f7265642d776f726c642f686f6d652f64617461626173652e75726c225d2c22726f6f7473223a5b7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d5d2c2272756c6573223a5b7b22726f6f74223a226f73222c22676c6f62223a2270726f6d7074732f2a2a222c2274696572223a2266726565227d2c7b22726f6f74223a226f73222c22676c6f62223a226175746f2f2a2a222c2274696572223a2266726565222c226175746f223a747275657d2c7b22726f6f74223a226f73222c22676c6f62223a2277696b692f2a2a222c2274696572223a2264656e79227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22534f554c2e6d64222c2274696572223a2266726565227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a22636f6e6669672e79616d6c222c2274696572223a22617070726f76616c227d2c7b22726f6f74223a226865726d6573222c22676c6f62223a222e656e76222c2274696572223a2264656e79222c2268696464656e223a747275657d5d2c226f6265796564223a5b222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c222c222f73746f7265642d776f726c642f6865726d65732f636f6e6669672e79616d6c225d2c22616c6961736573223a7b7d7d');


INSERT INTO aerie.proposal_bodies VALUES (1, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a70726f6d7074732f62726965662e6d64222c2266696c65223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e4d656e74696f6e2074686520636166c3a92e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c22617070656e64223a224d656e74696f6e2074686520636166c3a92e5c6e227d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f70726f6d7074732f62726965662e6d64222c22636f6e74656e74223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e222c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a226f6e655c6e74776f5c6e74687265655c6e666f75725c6e666976655c6e7369785c6e736576656e5c6e65696768745c6e6e696e655c6e4d656e74696f6e2074686520636166c3a92e5c6e227d2c226d6f6465223a3432307d5d7d');
INSERT INTO aerie.proposal_bodies VALUES (2, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a534f554c2e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e4265206c6f75642e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c22617070656e64223a224265206c6f75642e5c6e227d5d7d', NULL);
INSERT INTO aerie.proposal_bodies VALUES (4, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a73796e632e6a73222c2266696c65223a222f73746f7265642d776f726c642f6f732f73796e632e6a73222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2273796e6328295c6e227d2c226166746572223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f73796e632e6a73222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a2273796e6328295c6e227d7d5d7d', NULL);
INSERT INTO aerie.proposal_bodies VALUES (5, '\x7b2273716c223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b222c22646f776e223a2244524f50205441424c45206d6f6f64733b222c226c696e6573223a222d2d2d20612f736368656d612e73716c5c6e2b2b2b20622f736368656d612e73716c5c6e2b435245415445205441424c45207075626c69632e6d6f6f647320285c6e2b20202020776f726420746578745c6e2b293b5c6e222c2265666665637473223a6e756c6c2c227374727563747572655f6f6e6c79223a66616c73652c226f626a65637473223a5b22697420616464732074686520636f6c756d6e206d6f6f64732e776f726420746578742066222c2269742061646473207468652072656c6174696f6e206d6f6f6473206f66206b696e642072225d7d', '\x7b226b696e64223a2273716c222c2273716c223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b222c22646f776e223a2244524f50205441424c45206d6f6f64733b227d', '\x7b226b696e64223a2273716c222c2273716c223a2244524f50205441424c45206d6f6f64733b222c22646f776e223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b227d');
INSERT INTO aerie.proposal_bodies VALUES (6, '\x7b22726f6f74223a7b226e616d65223a226f73222c22646972223a222f73746f7265642d776f726c642f6f73227d2c227265706f223a222f73746f7265642d776f726c642f6f73222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226f733a6d6967726174696f6e732f32303237303130343039303030333037352d747261636b2d6d6f6f642d636166c3a92e73716c222c2266696c65223a222f73746f7265642d776f726c642f6f732f6d6967726174696f6e732f32303237303130343039303030333037352d747261636b2d6d6f6f642d636166c3a92e73716c222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a66616c73652c2274657874223a22227d2c226166746572223a7b22657869737473223a747275652c2274657874223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f6d6967726174696f6e732f32303237303130343039303030333037352d747261636b2d6d6f6f642d636166c3a92e73716c222c22636f6e74656e74223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b222c22616e636573746f72223a7b22657869737473223a66616c73652c2274657874223a22227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6f732f6d6967726174696f6e732f32303237303130343039303030333037352d747261636b2d6d6f6f642d636166c3a92e73716c222c2264656c657465223a747275652c22616e636573746f72223a7b22657869737473223a747275652c2274657874223a22435245415445205441424c45206d6f6f64732028776f72642074657874293b20494e5345525420494e544f206d6f6f64732056414c55455320282763616c6d27293b227d7d5d7d');
INSERT INTO aerie.proposal_bodies VALUES (7, '\x7b22726f6f74223a7b226e616d65223a226865726d6573222c22646972223a222f73746f7265642d776f726c642f6865726d6573227d2c227265706f223a22222c2266696c6573223a5b7b2270617468223a7b226e616d65223a226865726d65733a534f554c2e6d64222c2266696c65223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226164646564223a302c2272656d6f766564223a307d2c226265666f7265223a7b22657869737473223a747275652c2274657874223a2242652062726965662e5c6e227d2c226166746572223a7b22657869737473223a747275652c2274657874223a224265206b696e642e5c6e227d7d5d7d', '\x7b226b696e64223a2266696c6573222c226564697473223a5b7b2270617468223a222f73746f7265642d776f726c642f6865726d65732f534f554c2e6d64222c226f6c64223a226272696566222c226e6577223a226b696e64227d5d7d', NULL);
INSERT INTO aerie.proposal_bodies VALUES (8, '\x7b2273716c223a22414c544552205441424c45206d6f6f64732041444420434f4c554d4e2073636f726520696e743b222c22646f776e223a22414c544552205441424c45206d6f6f64732044524f5020434f4c554d4e2073636f72653b222c226c696e6573223a222d2d2d20612f736368656d612e73716c5c6e2b2b2b20622f736368656d612e73716c5c6e2d20202020776f726420746578745c6e2b20202020776f726420746578742c5c6e2b2020202073636f726520696e74656765725c6e222c2265666665637473223a6e756c6c2c227374727563747572655f6f6e6c79223a66616c73652c226f626a65637473223a5b22697420616464732074686520636f6c756d6e206d6f6f64732e73636f726520696e74656765722066225d7d', '\x7b226b696e64223a2273716c222c2273716c223a22414c544552205441424c45206d6f6f64732041444420434f4c554d4e2073636f726520696e743b222c22646f776e223a22414c544552205441424c45206d6f6f64732044524f5020434f4c554d4e2073636f72653b227d', NULL);
INSERT INTO aerie.proposal_bodies VALUES (9, '\x7b2272756e223a312c22646972223a222f73746f7265642d776f726c642f617070222c2262617365223a2262636131366132353162653864323766636433663061333435343561306331623065353831336465222c22726573756c74223a2232353330326663613737666163376231636330323333326131336439613432323664386261333839222c2272656d6f7465223a226f726967696e222c22646966666572656e636573223a5b7b2250617468223a22612e747874222c224f6c64426c6f62223a2233306134346135633764363761663462313665356334383433313831366163323464353437343165222c224e6577426c6f62223a2266336563646161356330346235373666653635366239353636383335396430386530373163373139222c224f6c644d6f6465223a22313030363434222c224e65774d6f6465223a22313030363434227d5d2c226272616e6368223a226d61696e222c2266696c6573223a6e756c6c7d', '\x7b226b696e64223a226c616e64222c226c616e64696e67223a7b2272756e223a312c22646972223a222f73746f7265642d776f726c642f617070222c2262617365223a2262636131366132353162653864323766636433663061333435343561306331623065353831336465222c22726573756c74223a2232353330326663613737666163376231636330323333326131336439613432323664386261333839222c2272656d6f7465223a226f726967696e227d7d', '\x7b226b696e64223a226c616e64222c226c616e64696e67223a7b22646972223a222f73746f7265642d776f726c642f617070222c2262617365223a2262323663333061663634366366623835636235363663363430613962663430383961363461353035222c22726573756c74223a2262636131366132353162653864323766636433663061333435343561306331623065353831336465227d7d');


INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/prompts/brief.md', 1);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/SOUL.md', 2);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/wiki/page.md', 3);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/sync.js', 4);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/os/migrations/20270104090003075-track-mood-café.sql', 6);
INSERT INTO aerie.proposal_files VALUES ('/stored-world/hermes/SOUL.md', 7);


INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (1, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule os:prompts/**", "paths": [{"file": "/stored-world/os/prompts/brief.md", "name": "os:prompts/brief.md", "added": 1, "action": "modify", "removed": 0}], "findings": null}', '--- a/prompts/brief.md
+++ b/prompts/brief.md
@@ -7,3 +7,4 @@
 seven
 eight
 nine
+Mention the café.
', '4c391acae9a64b9daff14160fba35bbbe13b211b23fde61937eabb88fedc6196', '/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.470937+00', '2027-01-07 09:00:01.470937+00', 'applied', 0, 'owner', '2027-01-04 09:00:01.497666+00', '8eca0f64f0c92d7812ba7d5f0ebf199feafd3881', '', false, '\x7b2268656164223a2266656161663531653933346564643639663238613035383966323733353539323130396432346364222c226272616e6368223a22726566732f68656164732f6d61696e222c22636865636b6f7574223a227265663a20726566732f68656164732f6d61696e5c6e222c22737461746573223a5b22225d2c226d6f646573223a5b3432305d2c226e65775f64697273223a6e756c6c7d', 0, 0, true);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (2, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule hermes:SOUL.md", "paths": [{"file": "/stored-world/hermes/SOUL.md", "name": "hermes:SOUL.md", "added": 1, "action": "modify", "removed": 0}], "findings": null}', '--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1,2 @@
 Be brief.
+Be loud.
', '85331dc1c9838e57931d2110d61372d5fab933334014c289921eeb39157704aa', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.531418+00', '2027-01-07 09:00:01.531418+00', 'rejected', 0, 'owner', '2027-01-04 09:00:01.541586+00', '', 'too loud', false, NULL, 0, 0, false);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (3, 'files', 'deny', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "policy", "paths": [{"file": "/stored-world/os/wiki/page.md", "name": "os:wiki/page.md", "added": 0, "removed": 0}], "findings": [{"check": "policy", "level": "error", "message": "os:wiki/page.md is denied by policy; leave it as it is"}]}', '', '', '', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.558645+00', '2027-01-07 09:00:01.558645+00', 'refused', 0, '', NULL, '', 'os:wiki/page.md is denied by policy; leave it as it is', false, NULL, 0, 0, false);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (4, 'files', 'approval', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "no rule names os:sync.js", "paths": [{"file": "/stored-world/os/sync.js", "name": "os:sync.js", "added": 0, "action": "delete", "removed": 1}], "findings": null}', '--- a/sync.js
+++ /dev/null
@@ -1 +0,0 @@
-sync()
', '1a5e0a1a7107226df6ced8b46431a86c867cba12ddce4c270dfea2d162c4c6b1', '/stored-world/os', false, false, false, 0, 0, 0, '2027-01-04 09:00:01.575366+00', '2027-01-07 09:00:01.575366+00', 'withdrawn', 0, 'owner', '2027-01-04 09:00:01.59001+00', '', '', false, NULL, 0, 0, false);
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
', '68dae8a33b1a466fbde569b8975209afe11448347043b43c452ad7980078b705', 'sql', false, false, false, 0, 0, 0, '2027-01-04 09:00:02.552363+00', '2027-01-07 09:00:02.552363+00', 'applied', 0, 'owner', '2027-01-04 09:00:03.040212+00', '', '', false, '\x5b7b226e616d65223a227075626c69632e6578656375746f725f72756e735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e636f7272656374696f6e735f6c6f675f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e61637469766974795f6461696c795f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e7461736b735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e73746f726965735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e73746f726965735f7461736b5f6769645f696478222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e7461736b5f65646765735f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e73796e635f73746174655f706b6579222c2276616c6964223a747275657d2c7b226e616d65223a227075626c69632e7461736b5f616e6e6f746174696f6e735f706b6579222c2276616c6964223a747275657d5d', 0, 0, true);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (6, 'files', 'approval', 'Track mood, café!', 'The script of proposal 5', '{"actor": {"id": "aerie"}}', '{"rule": "no rule names os:migrations/20270104090003075-track-mood-café.sql", "paths": [{"file": "/stored-world/os/migrations/20270104090003075-track-mood-café.sql", "name": "os:migrations/20270104090003075-track-mood-café.sql", "added": 1, "action": "create", "removed": 0}], "findings": null}', '--- /dev/null
+++ b/migrations/20270104090003075-track-mood-café.sql
@@ -0,0 +1 @@
+CREATE TABLE moods (word text); INSERT INTO moods VALUES (''calm'');
\ No newline at end of file
', '02b328cc1b0333a94173badf64275f2c127c23b417d896533f7b6f8f7070ee15', '/stored-world/os', false, true, false, 0, 0, 0, '2027-01-04 09:00:03.094077+00', '2027-01-07 09:00:03.094077+00', 'applied', 0, 'owner', '2027-01-04 09:00:03.103114+00', '4f83096e9c9f64be9ea7d8edd50eceb35b9e2b90', '', false, '\x7b2268656164223a2238656361306636346630633932643738313262613764356630656266313939666561666433383831222c226272616e6368223a22726566732f68656164732f6d61696e222c22636865636b6f7574223a227265663a20726566732f68656164732f6d61696e5c6e222c22737461746573223a5b22225d2c226d6f646573223a5b305d2c226e65775f64697273223a5b226d6967726174696f6e73225d7d', 0, 5, true);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (7, 'files', 'free', 'a change', '', '{"actor": {"id": "agent"}}', '{"rule": "rule hermes:SOUL.md", "paths": [{"file": "/stored-world/hermes/SOUL.md", "name": "hermes:SOUL.md", "added": 1, "action": "modify", "removed": 1}], "findings": null}', '--- a/SOUL.md
+++ b/SOUL.md
@@ -1 +1 @@
-Be brief.
+Be kind.
', '806a6c1d230147ce35ff3e33877ff2e35d4c9d7b99f9b4aa1c6397f9d73abd13', '/stored-world/hermes', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.121705+00', '2027-01-07 09:00:03.121705+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 0, false);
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
', '16a7080d0c32feeb29ec8ef72f9e4954a47d1369b1bf59f8c6129ad31c640196', 'sql', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.672063+00', '2027-01-07 09:00:03.672063+00', 'pending', 0, '', NULL, '', '', false, NULL, 0, 0, false);
INSERT INTO aerie.proposals OVERRIDING SYSTEM VALUE VALUES (9, 'land', 'approval', 'a fix', 'run 1 in app. # Fix a bug

You are working in a copy of a repository. Fix the bug that the task describes.

1. Read the project''s own instructions, and the code around the bug.
2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.
3. Make the smallest change that removes the cause, not only the symptom.
4. Run the project''s tests. Never weaken or delete a test to make it pass.

Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or
deployment settings; if the fix needs one of those, stop and say so.

End with the cause, the change and how you checked it, in five lines at most.

# The task

a fix
DO: echo fixed >> a.txt; echo the fix is in
the fix is in', '{"actor": {"id": "executor"}}', '{"rule": "it changes the code of /stored-world/app, on the branch main", "paths": null, "findings": null}', 'diff --git a/a.txt b/a.txt
index 30a44a5..f3ecdaa 100644
--- a/a.txt
+++ b/a.txt
@@ -7,3 +7,4 @@ six
 seven
 eight
 nine
+fixed
', 'd63d7b4980d44393c8ebfec0f0772a4105a1752eb97582717f5664bf294d98f0', '/stored-world/app', false, false, false, 0, 0, 0, '2027-01-04 09:00:03.750192+00', '2027-01-07 09:00:03.750192+00', 'applied', 0, 'owner', '2027-01-04 09:00:03.781839+00', 'b26c30af646cfb85cb566c640a9bf4089a64a505', '', false, '\x7b2248656164223a2262636131366132353162653864323766636433663061333435343561306331623065353831336465222c2254726565223a2236663435313464623962343863356636306438663933656131396364663939346264393336373835222c22446966666572656e636573223a5b7b2250617468223a22612e747874222c224f6c64426c6f62223a2233306134346135633764363761663462313665356334383433313831366163323464353437343165222c224e6577426c6f62223a2266336563646161356330346235373666653635366239353636383335396430386530373163373139222c224f6c644d6f6465223a22313030363434222c224e65774d6f6465223a22313030363434227d5d2c224272616e6368223a22726566732f68656164732f6d61696e227d', 0, 0, true);


INSERT INTO aerie.river_migration VALUES ('main', 1, '2026-12-25 15:18:05.527782+00');
INSERT INTO aerie.river_migration VALUES ('main', 2, '2026-12-25 15:18:05.532346+00');
INSERT INTO aerie.river_migration VALUES ('main', 3, '2026-12-25 15:18:05.546021+00');
INSERT INTO aerie.river_migration VALUES ('main', 4, '2026-12-25 15:18:05.546955+00');
INSERT INTO aerie.river_migration VALUES ('main', 5, '2026-12-25 15:18:05.554341+00');
INSERT INTO aerie.river_migration VALUES ('main', 6, '2026-12-25 15:18:05.569815+00');
INSERT INTO aerie.river_migration VALUES ('main', 7, '2026-12-25 15:18:05.57205+00');
INSERT INTO aerie.river_migration VALUES ('main', 8, '2026-12-25 15:18:05.576383+00');


INSERT INTO aerie.river_queue VALUES ('cron', '2026-12-25 15:18:05.767619+00', '{}', NULL, '2026-12-25 15:18:05.767619+00');
INSERT INTO aerie.river_queue VALUES ('eagle', '2026-12-25 15:18:05.773855+00', '{}', NULL, '2026-12-25 15:18:05.773855+00');
INSERT INTO aerie.river_queue VALUES ('outcomes', '2026-12-25 15:18:05.774498+00', '{}', NULL, '2026-12-25 15:18:05.774498+00');
INSERT INTO aerie.river_queue VALUES ('chat', '2026-12-25 15:18:05.777816+00', '{}', NULL, '2026-12-25 15:18:05.777816+00');
INSERT INTO aerie.river_queue VALUES ('corrections', '2026-12-25 15:18:05.779595+00', '{}', NULL, '2026-12-25 15:18:05.779595+00');
INSERT INTO aerie.river_queue VALUES ('run_in_checkout', '2026-12-25 15:18:05.789813+00', '{}', NULL, '2026-12-25 15:18:05.789813+00');
INSERT INTO aerie.river_queue VALUES ('run_a172cedcae47474b', '2026-12-25 15:18:05.791475+00', '{}', NULL, '2026-12-25 15:18:05.791475+00');
INSERT INTO aerie.river_queue VALUES ('run_840a8dcfeae95966', '2026-12-25 15:18:05.791851+00', '{}', NULL, '2026-12-25 15:18:05.791851+00');


INSERT INTO aerie.runs VALUES (1, '1', 'CCJGKQWK34R4AH5PGCIA45XQGZ 0', 'app', 'a fix
DO: echo fixed >> a.txt; echo the fix is in', '', '{"actor": {"id": "owner"}}', true, true, false, '# Fix a bug

You are working in a copy of a repository. Fix the bug that the task describes.

1. Read the project''s own instructions, and the code around the bug.
2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.
3. Make the smallest change that removes the cause, not only the symptom.
4. Run the project''s tests. Never weaken or delete a test to make it pass.

Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or
deployment settings; if the fix needs one of those, stop and say so.

End with the cause, the change and how you checked it, in five lines at most.
', '{}', '2027-01-04 09:00:03.675796+00', '2027-01-04 09:00:03.802942+00', 'complete', 24, '', 'laptop', 0, false, false, '', 'bca16a251be8d27fcd3f0a34545a0c1b0e5813de', '25302fca77fac7b1cc02332a13d9a4226d8ba389', '# Fix a bug

You are working in a copy of a repository. Fix the bug that the task describes.

1. Read the project''s own instructions, and the code around the bug.
2. Reproduce it with a test that fails. If you cannot, stop and report what you tried.
3. Make the smallest change that removes the cause, not only the symptom.
4. Run the project''s tests. Never weaken or delete a test to make it pass.

Stay inside this folder. Do not push, add a dependency, or touch credentials, CI or
deployment settings; if the fix needs one of those, stop and say so.

End with the cause, the change and how you checked it, in five lines at most.

# The task

a fix
DO: echo fixed >> a.txt; echo the fix is in
the fix is in', '', '', '/stored-world/home/runs/1.patch', '', 9, 4, 4);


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


INSERT INTO aerie.sql_attempts VALUES (5, '1017', 997, '2026-12-25 15:18:07.432329+00');


INSERT INTO aerie.turns OVERRIDING SYSTEM VALUE VALUES (1, 'reply 1 talk', 'terminal terminal', '{"for": "owner", "chat": "terminal", "actor": {"id": "eagle"}, "thread": "terminal", "message": "6VQZHEBQFH3G5Q3AXFXZS22W4L"}', 'I keep bees.', 'answered', '\x5b7b22726f6c65223a22617373697374616e74222c2274657874223a22546865206f776e6572206b6565707320626565732e227d5d', 'The owner keeps bees.', '', '2027-01-04 09:00:03.824876+00');


INSERT INTO public.corrections_log OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-04', 1, 'proposal', '#2 a change', 'too loud', '{}', 'rejected', '2026-12-25 15:18:05.940143+00');


INSERT INTO public.executor_runs VALUES (1, 'complete', 'app', 'a fix
DO: echo fixed >> a.txt; echo the fix is in', NULL, '0761b5cb815d', '/stored-world/home/runs/1.log', '/stored-world/home/runs/1.patch', NULL, NULL, '2026-12-25 15:18:08.057488+00', '2027-01-04 09:00:03.802942+00');


INSERT INTO public.moods VALUES ('calm');


SELECT pg_catalog.setval('aerie.chat_inbox_id_seq', 2, true);


SELECT pg_catalog.setval('aerie.chat_outbox_id_seq', 15, true);


SELECT pg_catalog.setval('aerie.chat_posts_id_seq', 15, true);


SELECT pg_catalog.setval('aerie.cron_runs_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.follow_ups_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.handoffs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.journal_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_outbox_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.memory_summaries_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.memory_turns_id_seq', 1, true);


SELECT pg_catalog.setval('aerie.migrations_id_seq', 9, true);


SELECT pg_catalog.setval('aerie.model_usage_id_seq', 4, true);


SELECT pg_catalog.setval('aerie.proposals_id_seq', 9, true);


SELECT pg_catalog.setval('aerie.river_job_id_seq', 30, true);


SELECT pg_catalog.setval('aerie.river_notification_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.run_logs_id_seq', 1, false);


SELECT pg_catalog.setval('aerie.turns_id_seq', 1, true);


SELECT pg_catalog.setval('public.corrections_log_id_seq', 1, true);


SELECT pg_catalog.setval('public.executor_runs_id_seq', 1, true);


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


ALTER TABLE ONLY aerie.cron_jobs
    ADD CONSTRAINT cron_jobs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.cron_runs
    ADD CONSTRAINT cron_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY aerie.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);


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


ALTER TABLE ONLY aerie.policy_seen
    ADD CONSTRAINT policy_seen_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY aerie.proposal_bodies
    ADD CONSTRAINT proposal_bodies_pkey PRIMARY KEY (proposal_id);


ALTER TABLE ONLY aerie.proposal_files
    ADD CONSTRAINT proposal_files_pkey PRIMARY KEY (file, proposal_id);


ALTER TABLE ONLY aerie.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);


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


CREATE INDEX chat_outbox_waiting ON aerie.chat_outbox USING btree (transport) WHERE waiting;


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


CREATE UNIQUE INDEX proposals_open_digest ON aerie.proposals USING btree (digest) WHERE (state = ANY (ARRAY['pending'::text, 'applying'::text]));


CREATE INDEX proposals_retries ON aerie.proposals USING btree (retries) WHERE (retries <> 0);


CREATE INDEX proposals_state ON aerie.proposals USING btree (state, id);


CREATE INDEX proposals_undoes ON aerie.proposals USING btree (undoes) WHERE (undoes <> 0);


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


GRANT USAGE ON SCHEMA public TO stored_database_read;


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


