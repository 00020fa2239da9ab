"""The store's schema. A released migration never changes: add another."""

MIGRATIONS = [
    """
    CREATE TABLE conversations (
        id TEXT PRIMARY KEY,
        channel TEXT NOT NULL,
        updated REAL NOT NULL,
        background TEXT,
        summary TEXT NOT NULL DEFAULT '',
        summed_to INTEGER NOT NULL DEFAULT 0,
        seen_to INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX conversations_by_channel ON conversations (channel, updated);
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        turn TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX entries_by_conversation ON entries (conversation);
    CREATE VIRTUAL TABLE said USING fts5 (
        text, speaker UNINDEXED, conversation UNINDEXED, time UNINDEXED, tokenize = 'porter unicode61'
    );
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY,
        call TEXT NOT NULL,
        turn TEXT NOT NULL,
        conversation TEXT NOT NULL,
        time REAL NOT NULL,
        tool TEXT NOT NULL,
        state TEXT NOT NULL,
        summary TEXT NOT NULL,
        changes TEXT
    );
    CREATE INDEX journal_by_conversation ON journal (conversation);
    CREATE INDEX journal_by_call ON journal (call);
    CREATE INDEX journal_by_turn ON journal (turn);
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE lists (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);
    CREATE TABLE list_items (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        list INTEGER NOT NULL REFERENCES lists,
        text TEXT NOT NULL,
        key TEXT NOT NULL,
        ticked INTEGER NOT NULL DEFAULT 0,
        UNIQUE (list, key)
    );
    CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, time REAL NOT NULL);
    CREATE TABLE alarms (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        label TEXT NOT NULL,
        due REAL,
        length REAL,
        remaining REAL,
        rule TEXT,
        start TEXT
    );
    CREATE INDEX alarms_by_due ON alarms (due);
    CREATE TABLE rung (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, label TEXT NOT NULL, length REAL, time REAL NOT NULL
    );
    CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, ics TEXT NOT NULL, first REAL, last REAL);
    CREATE INDEX events_by_time ON events (first, last);
    CREATE TABLE lessons (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        request TEXT NOT NULL UNIQUE,
        text TEXT NOT NULL,
        lesson TEXT NOT NULL,
        calls TEXT,
        rule TEXT,
        turn TEXT NOT NULL,
        conversation TEXT REFERENCES conversations ON DELETE CASCADE,
        tried TEXT NOT NULL,
        agreed INTEGER,
        ms REAL NOT NULL,
        tokens INTEGER NOT NULL,
        time REAL NOT NULL
    );
    CREATE INDEX lessons_by_turn ON lessons (turn);
    CREATE INDEX lessons_by_conversation ON lessons (conversation);
    CREATE TABLE retired (id TEXT PRIMARY KEY, says TEXT NOT NULL, does TEXT NOT NULL, time REAL NOT NULL);
    CREATE TABLE hits (turn TEXT PRIMARY KEY, kind TEXT NOT NULL, rule TEXT NOT NULL, time REAL NOT NULL);
    CREATE TABLE answers (
        id TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        answer TEXT NOT NULL,
        turn TEXT NOT NULL,
        expires REAL NOT NULL,
        ms REAL NOT NULL,
        tokens INTEGER NOT NULL
    );
    CREATE TABLE routines (
        id INTEGER PRIMARY KEY AUTOINCREMENT, request TEXT NOT NULL UNIQUE, phrase TEXT NOT NULL, calls TEXT NOT NULL
    );
    CREATE TABLE teammates (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        team TEXT NOT NULL,
        name TEXT NOT NULL,
        role TEXT NOT NULL,
        brief TEXT NOT NULL,
        tools TEXT NOT NULL,
        conversation TEXT NOT NULL UNIQUE REFERENCES conversations ON DELETE CASCADE,
        lead TEXT NOT NULL DEFAULT '',
        turn TEXT NOT NULL DEFAULT '',
        state TEXT NOT NULL DEFAULT 'waiting',
        text TEXT NOT NULL DEFAULT '',
        run TEXT NOT NULL DEFAULT '',
        steps INTEGER NOT NULL DEFAULT 0,
        tokens INTEGER NOT NULL DEFAULT 0,
        sent INTEGER NOT NULL DEFAULT 0,
        updated REAL NOT NULL DEFAULT 0,
        UNIQUE (team, name)
    );
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        team TEXT NOT NULL,
        sender TEXT NOT NULL,
        recipient TEXT NOT NULL,
        conversation TEXT REFERENCES conversations ON DELETE CASCADE,
        text TEXT NOT NULL,
        time REAL NOT NULL,
        is_read INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX messages_by_conversation ON messages (conversation, is_read);
    CREATE TABLE tasks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        team TEXT NOT NULL,
        title TEXT NOT NULL,
        detail TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'pending',
        owner TEXT NOT NULL,
        assigned_in TEXT NOT NULL,
        after TEXT NOT NULL,
        result TEXT NOT NULL DEFAULT '',
        offered TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX tasks_by_team ON tasks (team);
    CREATE TABLE rules (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, label TEXT NOT NULL, time REAL NOT NULL
    )
    """
]
