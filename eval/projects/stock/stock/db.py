import sqlite3

# Databases in use have run these, so add to the list and never edit it.
MIGRATIONS = [
    "CREATE TABLE items (sku TEXT PRIMARY KEY, name TEXT NOT NULL, quantity INTEGER NOT NULL)",
]


def connect(path=":memory:"):
    db = sqlite3.connect(path)
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for statement in MIGRATIONS[version:]:
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    return db
