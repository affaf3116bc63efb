"""The scanner proof: a result that holds for as long as the scanner reports it."""
