"""Measures the accuracy and speed of sharecheck. See docs/development.md."""
