WITH added AS (
    INSERT INTO tasks (gid, name, due_on, completed, projects, tags)
    SELECT 'sample-' || n, 'Sample: ' || name, $1::date + days, done, ARRAY['Sample: ' || project], ARRAY['sample']
    FROM (VALUES
        (1, 'Send the quarterly invoice', -3, false, 'Admin'),
        (2, 'Renew the domain', -1, false, 'Website'),
        (3, 'Finish the launch post', 0, false, 'Writing'),
        (4, 'Fix the signup form', 1, false, 'Website'),
        (5, 'Publish the new site', 4, false, 'Website'),
        (6, 'Send the newsletter', 9, false, 'Writing'),
        (7, 'Outline the launch post', -2, true, 'Writing')
    ) AS t (n, name, days, done, project)
    WHERE NOT EXISTS (SELECT FROM tasks)
    RETURNING gid
), edges AS (
    INSERT INTO task_edges (task_gid, depends_on_gid)
    SELECT 'sample-' || task, 'sample-' || needs
    FROM (VALUES (5, 2), (5, 4), (6, 3), (3, 7)) AS e (task, needs)
    WHERE EXISTS (SELECT FROM added)
    ON CONFLICT DO NOTHING
)
INSERT INTO activity_daily (bucket_day, project, seconds)
SELECT $1::date - ago, 'Sample: ' || project, 60 * (minutes + (ago * 37) % minutes)
FROM generate_series(0, 6) AS ago, (VALUES ('Website', 110), ('Writing', 65), ('Admin', 20)) AS p (project, minutes)
WHERE EXISTS (SELECT FROM added)
ON CONFLICT DO NOTHING
