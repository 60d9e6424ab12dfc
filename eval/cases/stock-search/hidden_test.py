import unittest

from stock.db import connect
from stock.items import add_item, search


class Hidden(unittest.TestCase):
    def test(self):
        db = connect()
        for sku, name in zip("ABCDE", ["O'Neil hat", "100% wool", "1000 nails", "a_b", "c\\d"]):
            add_item(db, sku, name)
        for text, found in [("o'neil", "A"), ("100%", "B"), ("100", "BC"), ("_", "D"), ("\\", "E")]:
            self.assertEqual(search(db, text), list(found))
