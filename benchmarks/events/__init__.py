"""The experiments of docs/events.md."""
