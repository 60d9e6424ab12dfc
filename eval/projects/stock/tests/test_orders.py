import unittest

from stock.db import connect
from stock.items import add_item, quantity_of
from stock.orders import ship


class Orders(unittest.TestCase):
    def test_shipping_lowers_the_stock(self):
        db = connect()
        add_item(db, "A", "Anvil", 3)
        ship(db, [("A", 2)])
        self.assertEqual(quantity_of(db, "A"), 1)
