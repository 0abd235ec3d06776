"""Finding what in the notes needs a look, with no model. A false alarm costs more than a miss."""
