"""The manual proof: a question that a review answers."""
