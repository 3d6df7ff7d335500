-- name: InsertCorrection :exec
INSERT INTO public.corrections_log (date, week_number, source, original_plan, correction, deferred_gids, reason_tag)
VALUES (@date, @week_number, @source::text, @original_plan::text, @correction::text, @deferred_gids::text[], @reason_tag::text);

-- name: Logged :one
SELECT EXISTS (
    SELECT 1 FROM public.corrections_log
    WHERE date = @date AND source = @source::text AND original_plan = @original_plan::text AND reason_tag = @reason_tag::text
);

-- name: CountByWeek :many
SELECT date_trunc('week', date::timestamp)::date AS monday, coalesce(reason_tag::text, '')::text AS reason, count(*)
FROM public.corrections_log WHERE date >= @since GROUP BY 1, 2;
