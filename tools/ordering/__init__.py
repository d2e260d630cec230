"""The first release's path for taking an order."""
