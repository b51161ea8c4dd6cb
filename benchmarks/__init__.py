"""Accuracy and speed, measured through the command line. Run them from the checkout."""
