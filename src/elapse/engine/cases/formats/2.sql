-- From format 1 to 2. docs/case-format.md explains the tables.
CREATE TABLE corrections (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    corrections TEXT NOT NULL
);
CREATE TABLE codes (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    coder TEXT NOT NULL,
    models TEXT NOT NULL,
    code BLOB NOT NULL,
    UNIQUE (face, coder)
);
CREATE INDEX encodings_by_models ON encodings (models);
