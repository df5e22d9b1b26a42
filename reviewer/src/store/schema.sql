-- Times are microseconds since the Unix epoch. Columns marked JSON hold a serialised Rust type.
-- Reviews, intents and ledger entries hang on a turn's key, never on a session, so a branch or a
-- resume shares them and a rewind hides them.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    agent TEXT NOT NULL, -- JSON
    repository TEXT,
    file TEXT,
    active INTEGER NOT NULL,
    reminders TEXT -- JSON
) STRICT;
CREATE INDEX sessions_by_repository ON sessions (repository, active);

CREATE TABLE session_turns (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn TEXT NOT NULL,
    position INTEGER, -- NULL once a rewind has undone the turn
    PRIMARY KEY (session, turn)
) STRICT, WITHOUT ROWID;

-- What a transcript held when it had this stamp, so that a rerun need not read it.
CREATE TABLE listings (
    file TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    listing TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX listings_by_session ON listings (session);

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    turn TEXT NOT NULL,
    outcome TEXT NOT NULL, -- JSON
    call TEXT, -- JSON; NULL where no model was asked
    finished INTEGER NOT NULL
) STRICT;
CREATE INDEX reviews_by_key ON reviews (key);
CREATE INDEX reviews_by_turn ON reviews (turn);

-- One for each review that wrote a note, shown or withheld. The text is in the review's outcome.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL UNIQUE REFERENCES reviews ON DELETE CASCADE,
    repository TEXT,
    action TEXT, -- JSON; NULL until the user acts
    evidence TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX notes_acted_on ON notes (repository) WHERE action IS NOT NULL;

-- A later review that superseded or resolved a note. It counts on the branches that hold both.
CREATE TABLE settlements (
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    PRIMARY KEY (note, review)
) STRICT, WITHOUT ROWID;
CREATE INDEX settlements_by_review ON settlements (review);

CREATE TABLE jobs (
    lease INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    holder TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE TABLE spending (
    account TEXT PRIMARY KEY,
    reviews INTEGER NOT NULL,
    tokens INTEGER NOT NULL
) STRICT;

CREATE TABLE intents (
    id INTEGER PRIMARY KEY,
    turn TEXT NOT NULL,
    intent TEXT, -- JSON; NULL once removed, so that reading the transcript cannot bring it back
    written INTEGER NOT NULL
) STRICT;
CREATE INDEX intents_by_turn ON intents (turn);

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn TEXT NOT NULL,
    entry TEXT NOT NULL, -- JSON
    state TEXT NOT NULL, -- JSON
    written INTEGER NOT NULL,
    UNIQUE (turn, entry)
) STRICT;

CREATE TABLE switched_off (name TEXT PRIMARY KEY) STRICT;

-- Questions sent through a provider's batch service, until their replies are reviewed.
CREATE TABLE bulk_questions (
    id TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    batch TEXT -- NULL from just before the request until the provider confirms it
) STRICT;

-- The session that each `syk serve` process reviews, for as long as that process lives.
CREATE TABLE attendance (holder TEXT PRIMARY KEY, session TEXT NOT NULL) STRICT;

-- Turns whose end a hook has reported, until a worker has reviewed them.
CREATE TABLE queued_turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn TEXT NOT NULL
) STRICT;

-- The reviews that a hook has already had its one chance to show.
CREATE TABLE told_reviews (review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE) STRICT;
