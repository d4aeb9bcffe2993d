"""Measuring matching on people whose identity is known."""
