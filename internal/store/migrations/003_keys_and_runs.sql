-- Minions' public keys, for masters that share a store. One by itself keeps them in pki_dir.
CREATE TABLE minion_keys (
    status  TEXT NOT NULL,
    minion  TEXT NOT NULL,
    pem     TEXT NOT NULL,
    changed BIGINT NOT NULL,
    PRIMARY KEY (status, minion)
);

-- When each thing that masters do by the clock was last done, so that only one of them does it.
CREATE TABLE runs (
    name    TEXT PRIMARY KEY,
    planned BIGINT NOT NULL
);
