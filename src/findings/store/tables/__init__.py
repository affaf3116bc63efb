"""The schema, as SQLModel tables. Imported only to create or migrate a store."""
