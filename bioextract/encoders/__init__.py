"""Sentences in, one state per token and per word out."""
