"""The use cases. Each takes a `Workspace`; `api.Tracker` is their public face."""
