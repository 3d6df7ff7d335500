-- name: LogIn :exec
WITH expired AS (DELETE FROM aerie.page_logins old WHERE old.expires_at <= @now)
INSERT INTO aerie.page_logins (login, browser, expires_at) VALUES (@login, @browser, @expires_at);

-- name: BrowserOf :one
SELECT browser FROM aerie.page_logins WHERE login = ANY (@logins::bytea[]) AND expires_at > @now;

-- name: LogOut :exec
DELETE FROM aerie.page_logins WHERE browser = @browser;
