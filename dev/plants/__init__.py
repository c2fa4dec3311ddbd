"""Chooses places for hazards by its own reading of the source, and never by sharecheck's."""
