-- A job as it was published. Ids sort by time.
CREATE TABLE jobs (
    id      TEXT PRIMARY KEY,
    created BIGINT NOT NULL, -- Unix milliseconds, as all times here
    job     BLOB NOT NULL    -- wire.Job, as JSON
);
CREATE INDEX jobs_by_age ON jobs (created);

-- What has become of a job on each minion that it was meant for.
CREATE TABLE targets (
    job       TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    minion    TEXT NOT NULL,
    stage     TEXT NOT NULL,              -- offered, claimed, returned or missing
    deadline  BIGINT NOT NULL DEFAULT 0,  -- for a claim
    reason    TEXT NOT NULL DEFAULT '',   -- why it is missing
    retcode   INTEGER NOT NULL DEFAULT 0,
    outputter TEXT NOT NULL DEFAULT '',
    value     BLOB,                       -- MessagePack
    PRIMARY KEY (job, minion)
);
CREATE INDEX open_targets ON targets (minion) WHERE stage IN ('offered', 'claimed');

-- What targets are matched against.
CREATE TABLE minions (
    id     TEXT PRIMARY KEY,
    seen   BIGINT NOT NULL DEFAULT 0, -- when it was last connected
    grains BLOB,                      -- MessagePack
    pillar BLOB                       -- MessagePack
);
