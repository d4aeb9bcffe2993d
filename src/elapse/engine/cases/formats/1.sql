-- Case format 1. It is released, so it never changes: a change is the next numbered file.
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
CREATE TABLE examiners (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE
);
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL UNIQUE,
    suffix TEXT NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    added TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    faces_found INTEGER NOT NULL,
    taken TEXT NOT NULL DEFAULT '',
    notes TEXT NOT NULL DEFAULT '',
    claimed_name TEXT NOT NULL DEFAULT '',
    claimed_born TEXT NOT NULL DEFAULT ''
);
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    named INTEGER NOT NULL,
    born TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT '',
    notes TEXT NOT NULL DEFAULT ''
);
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    number INTEGER NOT NULL,
    frame BLOB NOT NULL,
    person INTEGER REFERENCES people DEFERRABLE INITIALLY DEFERRED,
    removed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (photo, number)
);
CREATE INDEX faces_by_person ON faces (person);
CREATE TABLE encodings (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    models TEXT NOT NULL,
    code BLOB NOT NULL,
    age REAL NOT NULL,
    hard INTEGER NOT NULL,
    warnings TEXT NOT NULL
);
CREATE TABLE thumbnails (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);
CREATE TABLE searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    made TEXT NOT NULL,
    examiner INTEGER NOT NULL REFERENCES examiners,
    models TEXT NOT NULL,
    filters TEXT NOT NULL,
    people_searched INTEGER NOT NULL,
    saved INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE probes (
    search INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    PRIMARY KEY (search, face)
);
CREATE INDEX probes_by_face ON probes (face);
CREATE TABLE candidates (
    search INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    models TEXT NOT NULL,
    score REAL NOT NULL,
    false_match_rate REAL NOT NULL,
    rarer INTEGER NOT NULL,
    age_gap REAL NOT NULL,
    miss_rate REAL NOT NULL,
    flagged INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (search, face)
);
CREATE INDEX candidates_by_face ON candidates (face);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    search INTEGER NOT NULL,
    face INTEGER NOT NULL,
    made TEXT NOT NULL,
    examiner INTEGER NOT NULL REFERENCES examiners,
    verdict TEXT NOT NULL CHECK (verdict IN ('lead', 'excluded', 'inconclusive')),
    notes TEXT NOT NULL,
    features TEXT NOT NULL,
    FOREIGN KEY (search, face) REFERENCES candidates ON DELETE CASCADE
);
CREATE INDEX decisions_by_candidate ON decisions (search, face);
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    made TEXT NOT NULL,
    examiner INTEGER NOT NULL REFERENCES examiners,
    action TEXT NOT NULL,
    details TEXT NOT NULL,
    hash TEXT NOT NULL
);
