-- What minions publish for each other.
CREATE TABLE mine (
    name         TEXT NOT NULL,
    minion       TEXT NOT NULL,
    value        BLOB,                     -- MessagePack
    readers      BLOB,                     -- a target, as MessagePack; empty for everyone
    readers_type TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (name, minion)
);
CREATE INDEX mine_by_minion ON mine (minion);

-- The queues of the queue runner. Items leave in the order of their positions.
CREATE TABLE queue_items (
    queue    TEXT NOT NULL,
    item     TEXT NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (queue, item)
);
CREATE INDEX queue_order ON queue_items (queue, position);

-- What the cache runner stores.
CREATE TABLE banks (
    bank  TEXT NOT NULL,
    name  TEXT NOT NULL,
    value BLOB, -- MessagePack
    PRIMARY KEY (bank, name)
);
