-- +goose Up

-- The logins to the review page. Both values are keyed hashes of cookies, so a row lets nobody in.
CREATE TABLE aerie.page_logins (
    login      bytea PRIMARY KEY,
    browser    bytea NOT NULL,
    expires_at timestamptz NOT NULL
);
