"""Models that give text a probability, and the word classes that one of them learns."""
