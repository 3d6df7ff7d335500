CREATE TABLE IF NOT EXISTS public.corrections_log (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    date          date NOT NULL,
    week_number   int NOT NULL,
    source        text,
    original_plan text,
    correction    text,
    deferred_gids text[],
    reason_tag    text,
    created_at    timestamptz NOT NULL DEFAULT now()
);
