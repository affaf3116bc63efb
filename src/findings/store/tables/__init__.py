"""The schema, as SQLModel tables. `doctor` checks a store against them."""
