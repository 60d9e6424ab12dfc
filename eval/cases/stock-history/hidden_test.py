import sqlite3
import subprocess
import sys
import unittest

from stock.db import connect
from stock.items import add_item, quantity_of, receive
from stock.movements import history
from stock.orders import OutOfStock, ship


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

        add_item(db, "B", "Bolt", 7)
        receive(db, "A", 4)
        ship(db, [("A", 5)])
        self.assertRaises(OutOfStock, ship, db, [("B", 8)])
        self.assertRaises(KeyError, receive, db, "Z", 1)
        self.assertEqual((quantity_of(db, "A"), list(history(db, "B"))), (2, [(7, "opening")]))
        printed = subprocess.check_output([sys.executable, "-m", "stock", "old.db", "history", "A"], text=True)
        self.assertEqual(printed.split(), ["change,reason", "3,opening", "4,received", "-5,shipped"])
