import sqlite3
import unittest

from stock.db import connect
from stock.items import add_item, set_minimum, to_reorder


class Hidden(unittest.TestCase):
    def test(self):
        old = sqlite3.connect("old.db")
        old.executescript("""
            CREATE TABLE items (sku TEXT PRIMARY KEY, name TEXT NOT NULL, quantity INTEGER NOT NULL);
            INSERT INTO items VALUES ('A', 'Anvil', 3);
            PRAGMA user_version = 1;
        """)
        old.close()
        db = connect("old.db")

        self.assertEqual(list(to_reorder(db)), [])
        for sku, minimum in [("C", 2), ("B", 9), ("D", 0)]:
            add_item(db, sku, "Thing")
            set_minimum(db, sku, minimum)
        set_minimum(db, "A", 5)
        self.assertRaises(KeyError, set_minimum, db, "Z", 1)
        self.assertEqual(list(to_reorder(connect("old.db"))), [("B", 9), ("A", 2), ("C", 2)])
