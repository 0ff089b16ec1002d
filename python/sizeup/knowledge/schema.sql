-- A knowledge base, format 1. docs/knowledge-base.md explains it.

CREATE TABLE datasets (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    family TEXT NOT NULL,
    collection TEXT NOT NULL,
    source TEXT NOT NULL,
    credit TEXT NOT NULL,
    n_rows INTEGER NOT NULL,
    n_features INTEGER NOT NULL,
    n_classes INTEGER NOT NULL,
    fingerprint TEXT NOT NULL
);

-- The rows of a dataset that were used, and how they were split. The current one, which was last
-- requested, represents the dataset.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    n_rows INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    target_std REAL,
    is_current INTEGER NOT NULL DEFAULT 1,
    UNIQUE (dataset, fingerprint)
);

-- Exactly one of value and undefined is set.
CREATE TABLE measures (
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    value REAL,
    undefined TEXT,
    PRIMARY KEY (sample, name)
) WITHOUT ROWID;

CREATE TABLE column_summaries (
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    value REAL,
    PRIMARY KEY (sample, position, name)
) WITHOUT ROWID;

-- A run has scores or a failure.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    algorithm TEXT NOT NULL,
    version TEXT NOT NULL,
    failure TEXT,
    UNIQUE (sample, algorithm)
);

-- Times are metrics too. A clusterer has no folds, and its scores have fold 0.
CREATE TABLE scores (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    fold INTEGER NOT NULL,
    metric TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (run, fold, metric)
) WITHOUT ROWID;

-- The user's own metrics. One has scores in a run, or a failure.
CREATE TABLE metrics (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    failure TEXT,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;

-- Fitted meta-models as NumPy archives. The digest covers how they were fitted, and any change to
-- the tables above deletes them.
CREATE TABLE models (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    arrays BLOB NOT NULL
);
