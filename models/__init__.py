"""The shipped models and their recipes, installed as `bioextract.models`."""
