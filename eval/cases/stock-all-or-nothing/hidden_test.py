import unittest

from stock.db import connect
from stock.items import add_item, quantity_of
from stock.orders import OutOfStock, ship


class Hidden(unittest.TestCase):
    def test(self):
        db = connect()
        add_item(db, "A", "Anvil", 3)
        for last, error in [(("A", 2), OutOfStock), (("Z", 1), KeyError), (("A", -1), ValueError)]:
            with self.assertRaises(error):
                ship(db, [("A", 2), last])
            self.assertEqual(quantity_of(db, "A"), 3)
        ship(db, [("A", 2), ("A", 1)])
        self.assertEqual(quantity_of(db, "A"), 0)
